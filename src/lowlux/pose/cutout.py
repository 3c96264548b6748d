"""Cuts a scaled, turned region out of a picture, and maps points in it back."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels


@dataclass(frozen=True, eq=False)
class Cutout:
    """A network's input. Coordinates count from a picture's corner, not its first pixel centre."""

    pixels: Pixels
    _axes: Floats
    _origin: Floats

    def to_picture(self, points: Floats) -> Floats:
        return points @ self._axes.T + self._origin


def cut_out(
    picture: Pixels,
    centre: tuple[float, float],
    zoom: float,
    size: tuple[int, int],
    clockwise_rad: float,
    fill: int,
) -> Cutout:
    cos, sin = math.cos(clockwise_rad), math.sin(clockwise_rad)
    axes = np.array([[cos, sin], [-sin, cos]]) / zoom
    origin = np.array(centre) - axes @ size / 2

    # Interpolation reads only 2x2 pixels. To shrink further it would alias and keep all of the
    # sensor's noise, so the region is first averaged in blocks.
    block = max(1, min(int(1 / zoom + 0.25), *picture.shape[:2]))
    reach = np.abs(axes) @ size / 2 + 2 * block
    limit = np.array(picture.shape[1::-1])
    corner = np.clip(centre - reach, 0, limit - block).astype(int)
    blocks = np.maximum((np.minimum(centre + reach, limit) - corner) // block, 1).astype(int)
    (left, top), (right, bottom) = corner, corner + blocks * block
    region = picture[top:bottom, left:right]
    source = cv2.resize(region, blocks.tolist(), interpolation=cv2.INTER_AREA)

    # OpenCV counts from pixel centres, hence the halves.
    shift = (origin + axes @ (0.5, 0.5) - corner) / block - 0.5
    pixels = cv2.warpAffine(
        source,
        np.column_stack([axes / block, shift]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=(fill, fill, fill),
    )
    return Cutout(np.asarray(pixels, np.uint8), axes, origin)
