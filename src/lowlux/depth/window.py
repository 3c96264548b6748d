"""A few seconds of one person, as I2I gets them in training and in use.

The length, the steps and the crop are part of the model folder's format.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from lowlux.core.arrays import Floats
from lowlux.depth.hod import SIDE, hod

WINDOW_S, STEPS = 2.5, 16
MARGIN = 1.1
RANGE_M, LEAST_LEVEL = 2.0, 0.05  # around the person, from 0 to 1; above the removed room
HOLE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Cutout:
    """One person's readings in metres, with zero all around. `corner` is its column and row."""

    time_s: float
    corner: tuple[int, int]
    metres: Floats

    @classmethod
    def filled(cls, time_s: float, corner: tuple[int, int], metres: Floats) -> "Cutout":
        """Without small holes."""
        closed = cv2.morphologyEx(metres, cv2.MORPH_CLOSE, HOLE)
        return cls(time_s, corner, np.where(metres > 0, metres, closed))


@dataclass(frozen=True)
class Crop:
    """One square and one distance for a whole window, so that the movement shows in it.

    Attributes:
        size: Its width and height. A negative width mirrors.
    """

    centre: tuple[float, float]
    size: tuple[float, float]
    distance_m: float

    @classmethod
    def around(cls, cutouts: Sequence[Cutout]) -> "Crop":
        low = np.min([each.corner for each in cutouts], axis=0)
        high = np.max([np.add(each.corner, each.metres.shape[::-1]) for each in cutouts], axis=0)
        (x, y), side = ((low + high) / 2).tolist(), MARGIN * float((high - low).max())
        means = [each.metres.sum() / max(np.count_nonzero(each.metres), 1) for each in cutouts]
        return cls((x, y), (side, side), float(np.mean(means)))

    def picture(self, cutout: Cutout) -> Floats:
        levels = ((cutout.metres - self.distance_m) / RANGE_M + 0.5).clip(LEAST_LEVEL, 1)
        zoom = SIDE / np.array(self.size)
        shift = (np.subtract(cutout.corner, self.centre) + 0.5) * zoom + (SIDE - 1) / 2
        matrix = np.column_stack([np.diag(zoom), shift])
        shown = cv2.warpAffine(
            levels * (cutout.metres > 0), matrix, (SIDE, SIDE), flags=cv2.INTER_NEAREST
        )
        return np.asarray(shown, np.float32)

    def features(self, cutouts: Sequence[Cutout]) -> Floats:
        return np.array([hod(self.picture(cutout)) for cutout in cutouts])


def spread(cutouts: Sequence[Cutout], count: int = STEPS) -> list[Cutout]:
    """Evenly in time."""
    times_s = np.array([cutout.time_s for cutout in cutouts])
    wanted_s = np.linspace(times_s[0], times_s[-1], count)
    return [cutouts[index] for index in np.abs(wanted_s[:, None] - times_s).argmin(axis=1)]


def window_features(cutouts: Sequence[Cutout]) -> Floats:
    """(STEPS, FEATURES)"""
    return Crop.around(cutouts).features(spread(cutouts))
