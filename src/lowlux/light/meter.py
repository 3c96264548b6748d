"""Tells from the picture alone whether it is too dark, covered or frozen."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from lowlux.core.arrays import Pixels
from lowlux.core.event import Cause
from lowlux.core.frame import Frame

# In grey levels of 255.
DARK_BELOW = 20.0
FEATURELESS_BELOW = 2.5
RECOVERY_MARGIN = 1.2  # hysteresis
NEW_MEAN_CHANGE, NEW_PEAK_CHANGE = 0.05, 24

GRID, CELL = 8, 6
REMEMBERED_PICTURES = 8
LIVE_PICTURES, LIVE_WINDOW_S = 3, 13.0
STALE_AFTER_S = 7.0  # longer than cameras leave between keyframes


@dataclass(frozen=True)
class Fault:
    """Why nothing can be seen, and since when."""

    cause: Cause
    words: str
    since_s: float


class Meter:
    def __init__(self) -> None:
        self._pictures: deque[Pixels] = deque(maxlen=REMEMBERED_PICTURES)
        self._new_at_s: deque[float] = deque(maxlen=LIVE_PICTURES)
        self._live_s = self._previous_s = 0.0
        self._cause: Cause | None = None

    def update(self, frame: Frame) -> Fault | None:
        if frame.time_s - self._previous_s >= STALE_AFTER_S:  # a gap shows nothing either way
            self._live_s = frame.time_s
        self._previous_s = frame.time_s
        fault = self._judge(frame)
        self._cause = fault.cause if fault else None
        if self._cause in ("dark", "covered"):  # such pictures repeat without being frozen
            self._live_s = frame.time_s
        return fault

    def _judge(self, frame: Frame) -> Fault | None:
        self._note_life(frame)
        small = cv2.resize(frame.thumbnail, (GRID * CELL,) * 2, interpolation=cv2.INTER_AREA)
        # A high percentile: a lit part is enough to see by, but a lamp or a clock is not.
        light = float(np.sort(small, axis=None)[int(0.9 * small.size)])
        if light < DARK_BELOW * self._margin("dark"):
            words = f"too dark: nine tenths of the picture are at or below level {light:.0f} of 255"
            return Fault("dark", words, frame.time_s)
        if (detail := _detail(np.asarray(small))) < FEATURELESS_BELOW * self._margin("covered"):
            words = f"covered: the picture has no edges stronger than {detail:.1f} levels of 255"
            return Fault("covered", words, frame.time_s)
        if frame.time_s - self._live_s >= STALE_AFTER_S:
            return Fault("frozen", "frozen: the same picture keeps arriving", self._live_s)
        return None

    def _margin(self, cause: Cause) -> float:
        return RECOVERY_MARGIN if self._cause == cause else 1.0

    def _note_life(self, frame: Frame) -> None:
        """A still room brings fresh sensor noise with each keyframe, however hard it is compressed.

        A frozen picture that is encoded again also changes at keyframes, but only back to what it
        has been before, and rarely.
        """
        if any(_is_repeat(frame.thumbnail, old) for old in reversed(self._pictures)):
            return
        self._pictures.append(frame.thumbnail)
        self._new_at_s.append(frame.time_s)
        if frame.time_s - self._new_at_s[0] <= LIVE_WINDOW_S:
            self._live_s = frame.time_s


def _is_repeat(picture: Pixels, old: Pixels) -> bool:
    return (
        picture.shape == old.shape
        and cv2.norm(picture, old, cv2.NORM_L1) < NEW_MEAN_CHANGE * picture.size
        and cv2.norm(picture, old, cv2.NORM_INF) < NEW_PEAK_CHANGE
    )


def _detail(small: Pixels) -> float:
    """The edge strength that a sixth of the picture reaches, both across and down.

    Black bars have edges one way only, and a burnt-in clock fills less than a sixth.
    """
    levels = small.astype(np.float32)
    strengths = []
    for kernel in ((5, 1), (1, 5)):
        edges = np.abs(levels - cv2.blur(levels, kernel))
        cells = edges.reshape(GRID, CELL, GRID, CELL).max(axis=(1, 3))
        strengths.append(float(np.sort(cells, axis=None)[-cells.size // 6]))
    return min(strengths)
