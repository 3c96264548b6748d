"""The motion gate: whether anything moves that is not noise, a clock or a keyframe.

`Motion` is fine enough to show a hand, and so sees some noise in every dark frame.
"""

import cv2
import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame

CELL = 8  # thumbnail pixels across, over which noise averages out
LEAST_SHARE = 0.025  # of the cell's brightness
# An encoder's blocks flicker by a grey level. In the deepest dark, a body hardly differs by more.
FLICKER_SHARE, FLICKER_LEVELS = 0.08, (0.3, 1.0)
USUAL_MARGIN, MEMORY_S = 6.0, 10.0
MANY_CELLS = 8


class Stir:
    """
    Attributes:
        has_changed: Something did in the latest frame.
        moved_s: When much last changed at once, or anything twice in a row. A clock ticks once.
    """

    def __init__(self) -> None:
        self.has_changed, self.moved_s = True, 0.0
        self._cells: Floats = np.zeros((0, 0), np.float32)
        self._usual: Floats = self._cells
        self._time_s = 0.0

    def update(self, frame: Frame, *, is_empty: bool) -> None:
        """While the room `is_empty`, what keeps changing in one place stops counting."""
        size = [max(length // CELL, 1) for length in frame.thumbnail.shape[::-1]]
        small = cv2.resize(frame.thumbnail.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        before, self._cells = self._cells, np.asarray(small, np.float32)
        step_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        if before.shape != self._cells.shape:
            self._usual, self.moved_s = np.zeros_like(self._cells), frame.time_s
            return
        change = np.abs(self._cells - before)
        noise = USUAL_MARGIN * np.maximum(self._usual, np.median(change))
        flicker = np.clip(FLICKER_SHARE * before.mean(), *FLICKER_LEVELS)
        count = np.count_nonzero(change > np.maximum(noise, flicker + LEAST_SHARE * before))
        if count >= MANY_CELLS or (count and self.has_changed):
            self.moved_s = frame.time_s
        self.has_changed = bool(count)
        # One large change, such as a light switch, must not deafen it.
        learned = np.minimum(change, 2 * noise + flicker) * is_empty
        self._usual += (learned - self._usual) * min(step_s / MEMORY_S, 1)
