"""From a depth camera's stored levels to metres."""

from typing import Any

import cv2
import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from lowlux.config.schema import Camera
from lowlux.core.depth_frame import DepthFrame
from lowlux.core.errors import InputError

BYTE_UNIT_MM = 25.0  # so that 8 bits reach across a room
MOST_METRES = 100  # floats beyond this are millimetres
WORKING_SIDE = 1280
COLOUR_LEVELS, COLOURED_SHARE = 12, 0.1
SAMPLE = 64, 48


class NotDepthError(InputError):
    """Its message does not name the source."""


def depth_frame(time_s: float, levels: NDArray[Any], camera: Camera) -> DepthFrame:
    """Upright. It is never interpolated, which would invent surfaces between near and far."""
    step = -(-max(levels.shape) // WORKING_SIDE)
    metres = np.rot90(levels[::step, ::step], -camera.rotate // 90).astype(np.float32, order="C")
    if levels.dtype.kind != "u":
        metres[~np.isfinite(metres) | (metres < 0)] = 0
    unit_mm = BYTE_UNIT_MM if levels.itemsize == 1 else 1
    if levels.dtype.kind == "f" and 2 * (metres > MOST_METRES).sum() < np.count_nonzero(metres):
        unit_mm = 1000
    metres *= (camera.unit_mm or unit_mm) / 1000
    if camera.aspect:
        size = [max(round(len(levels) * each / step), 1) for each in (camera.aspect, 1)]
        size = size[::-1] if camera.rotate % 180 else size
        metres = np.asarray(cv2.resize(metres, size, interpolation=cv2.INTER_NEAREST), np.float32)
    return DepthFrame(time_s, metres)


def mixed_sizes(first: tuple[int, ...], later: tuple[int, ...]) -> str:
    return f"frames of mixed sizes: {first[1]}x{first[0]}, and then {later[1]}x{later[0]}"


def levels_of(frame: VideoFrame) -> NDArray[Any]:
    """Grey formats keep their numbers. Any other is taken as 8 or 16 bits, if it has no colour."""
    if frame.format.name.startswith("gray"):
        return frame.to_ndarray()
    _refuse_colour(frame.to_ndarray(format="rgb24"))
    return frame.to_ndarray(format="gray16le" if frame.format.components[0].bits > 12 else "gray")


def _refuse_colour(rgb: NDArray[Any]) -> None:
    sample = cv2.resize(rgb, SAMPLE, interpolation=cv2.INTER_NEAREST)
    if (np.ptp(sample, axis=2) > COLOUR_LEVELS).mean() > COLOURED_SHARE:
        raise NotDepthError(
            "in colour, so it is no depth; give the sensor's grey picture, not a coloured view"
        )
