"""Tells a frozen picture from a still room.

A still room brings fresh sensor noise with each keyframe, however hard it is denoised and
compressed. A frozen picture that is encoded again changes too, but only back to what it has been.
"""

import statistics
from collections import deque

import cv2
import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame, without_border
from lowlux.core.ranks import median
from lowlux.health.fault import Fault

MEMORY_S = 16.0
LONG_AGO_S = 7.0  # longer than most cameras leave between keyframes
# Mean differences of the thumbnails' fine grain, in grey levels.
SAME_BELOW, FRESH_ABOVE = 0.03, 0.15
RETURN_SHARE = 0.55  # of the usual difference: this much nearer is no coincidence
# Coarse differences, which an encoder does not make: in grey levels, and of the brightness.
MOVEMENT_LEVELS, MOVEMENT_SHARE, FLICKER_LEVELS = 1.5, 0.06, 0.3
COARSE = (5, 5)
TEXT_SHARE = 0.18  # of the rows: a clock that stands further in than the border
LONGEST_WAIT_S, PATIENCE = 65.0, 1.5
LIVELY_S = 30.0  # of fresh noise in a still room: this camera needs no patience


class Life:
    def __init__(self) -> None:
        self._grains: deque[tuple[float, Floats]] = deque()
        self._coarse: Floats = np.zeros((0, 0), np.float32)
        self._was_same = False
        self._patience_s = self._lively_s = 0.0
        self._returned_s = self._since_s = -np.inf

    def update(self, frame: Frame) -> Fault | None:
        time_s, picture = frame.time_s, without_border(frame.thumbnail).astype(np.float32)
        coarse = np.asarray(cv2.blur(picture, COARSE), np.float32)
        grain, grains = picture - coarse, self._grains
        # A gap in the frames shows nothing either way.
        if not grains or time_s - grains[-1][0] >= LONG_AGO_S or _moved(self._coarse, coarse):
            self._restart(coarse)
        while grains and grains[0][0] < time_s - MEMORY_S:
            grains.popleft()
        gaps = [_difference(grain, old) for _, old in grains]
        if gaps and self._was_same and min(gaps) > FRESH_ABOVE:
            # A keyframe at last. Some cameras leave that long between them while nothing moves.
            if time_s - self._returned_s < LONG_AGO_S and time_s - self._since_s < LONGEST_WAIT_S:
                wait_s = min(PATIENCE * (time_s - self._since_s), LONGEST_WAIT_S)
                self._patience_s = max(self._patience_s, wait_s)
            self._restart(coarse)
        elif gaps:
            self._note_returns(time_s, gaps)
        self._was_same = bool(gaps) and gaps[-1] < SAME_BELOW
        if grains:
            self._lively_s = 0 if self._was_same else self._lively_s + time_s - grains[-1][0]
            self._patience_s *= self._lively_s < LIVELY_S
        grains.append((time_s, grain))
        if time_s - self._returned_s < LONG_AGO_S and time_s - self._since_s >= self._patience_s:
            return Fault("frozen", "frozen: the same picture keeps arriving", self._since_s)
        return None

    def forget(self) -> None:
        self._grains.clear()

    def _restart(self, coarse: Floats) -> None:
        self._grains.clear()
        self._coarse, self._returned_s = coarse, -np.inf

    def _note_returns(self, time_s: float, gaps: list[float]) -> None:
        near = max(SAME_BELOW, RETURN_SHARE * statistics.median(gaps))
        for (then_s, _), gap in zip(self._grains, gaps, strict=True):
            if gap < near and time_s - then_s >= LONG_AGO_S:
                if time_s - self._returned_s >= LONG_AGO_S:
                    self._since_s = then_s
                self._returned_s = time_s
                return


def _difference(first: Floats, second: Floats) -> float:
    by_row = np.sort(cv2.reduce(cv2.absdiff(first, second), 1, cv2.REDUCE_AVG), axis=None)
    return cv2.mean(by_row[: len(by_row) - int(TEXT_SHARE * len(by_row))])[0]


def _moved(before: Floats, after: Floats) -> bool:
    if before.shape != after.shape:
        return True
    change = after - before
    most = MOVEMENT_LEVELS + MOVEMENT_SHARE * after.mean()
    rows = np.flatnonzero(np.abs(change).max(axis=1) > most)
    beyond_text = len(rows) > 0 and np.ptp(rows) > TEXT_SHARE * len(change)
    return bool(beyond_text or abs(median(change.mean(axis=1))) > FLICKER_LEVELS)
