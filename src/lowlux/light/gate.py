"""LPAC-Net's brightness gate: whether a picture needs the light stage."""

import math

import numpy as np

from lowlux.core.frame import Frame
from lowlux.core.ranks import median

DARK_BELOW = 40.0  # the median grey level, which a lamp or a window does not move
GRAINY_ABOVE = 0.12  # cameras turn up their own gain at night: bright, but no less noisy
SMOOTHED_BELOW = 0.02
HYSTERESIS = 1.25
SMOOTHING_S = 1.0
SWITCHED = 2.0  # a level that changes by this factor is a light switch, and is followed at once
CODING_NOISE = 1.5  # grey levels that an encoder gets wrong, although it leaves no grain
SAMPLES_ACROSS = 48


def brightness(frame: Frame) -> float:
    return median(frame.thumbnail[::6, ::6])


def grain(frame: Frame) -> float:
    """The spread of single pixels' noise, in grey levels.

    A checkerboard difference cancels flat areas and straight edges, and the median ignores texture.
    """
    green, step = frame.pixels[..., 1], max(max(frame.size) // SAMPLES_ACROSS, 1)
    height, width = green.shape
    corners = [
        green[y : height - 1 + y : step, x : width - 1 + x : step].astype(np.float32)
        for y, x in ((0, 0), (1, 1), (0, 1), (1, 0))
    ]
    checker = np.abs(corners[0] + corners[1] - corners[2] - corners[3])
    return median(checker) / (2 * 0.6745) if checker.size else 0.0


class Gate:
    """`grain` is the noise as a share of the brightness."""

    def __init__(self) -> None:
        self.is_open = False
        self.grain = 0.0
        self._level = -1.0
        self._time_s = self._left = 0.0

    @property
    def is_smoothed(self) -> bool:
        """Whether the camera has removed the grain itself, and faint detail with it."""
        return self._left < SMOOTHED_BELOW

    def update(self, frame: Frame) -> bool:
        level = brightness(frame) + 1
        steady = 1 / SWITCHED < self._level / level < SWITCHED
        weight = min((frame.time_s - self._time_s) / SMOOTHING_S, 1) if steady else 1
        self._time_s = frame.time_s
        self._level += weight * (level - self._level)
        measured = grain(frame)
        self.grain += weight * (math.hypot(measured, CODING_NOISE) / level - self.grain)
        self._left += weight * (measured / level - self._left)
        margin = HYSTERESIS if self.is_open else 1
        self.is_open = self._level < DARK_BELOW * margin or self.grain > GRAINY_ABOVE / margin
        return self.is_open
