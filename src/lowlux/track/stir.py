"""The motion gate: whether anything moves that is not noise, flicker, a clock or a keyframe.

`Motion` is fine enough to show a hand, and so sees some noise in every dark frame.
"""

from collections import deque

import numpy as np

from lowlux.core.arrays import Flags, Floats
from lowlux.core.frame import BORDER, Frame
from lowlux.core.ranks import median, medians

LEAST_SHARE = 0.025  # of the cell's brightness
# An encoder's blocks flicker by a grey level. In the deepest dark, a body hardly differs by more.
FLICKER_SHARE, FLICKER_LEVELS = 0.08, (0.3, 1.0)
USUAL_MARGIN, MEMORY_S = 6.0, 30.0
DEAF_SHARE = 0.15  # of the brightness: under so much noise, someone could pass unseen
SWITCHED = 1.5  # a factor of brightness that is no flicker, and may bring someone to light
MANY_CELLS = 8
CREEP_S, LONGEST_STEP_S = 3.0, 1.0


class _Change:
    """Between two pictures of cells, beyond what is usual in each."""

    def __init__(self, like: Floats) -> None:
        self._usual = np.zeros_like(like)

    def find(self, before: Floats, after: Floats, weight: float, *, learns: bool) -> Flags:
        # Lamps flicker over the whole picture, or in bands along its rows.
        gain = medians((after + 1) / (before + 1))[:, None]
        change, level = np.abs(after + 1 - gain * (before + 1)), float(before.mean())
        flicker = min(max(FLICKER_SHARE * level, FLICKER_LEVELS[0]), FLICKER_LEVELS[1])
        anywhere = USUAL_MARGIN * median(change)
        least = np.maximum(
            np.maximum(USUAL_MARGIN * self._usual, anywhere), flicker + LEAST_SHARE * before
        )
        # One large change, such as a light switch, must not deafen it.
        self._usual += (np.minimum(change, 2 * least) * learns - self._usual) * weight
        return np.asarray((change > least) | (anywhere > flicker + DEAF_SHARE * level))


class Stir:
    """
    Attributes:
        time_s: Of the latest frame.
        moved_s: When much last changed at once, or anything twice in a row. A clock ticks once.
        crept_s: When the picture last differed from a few seconds before, or the light had changed.
        edged_s: As that, but in the top or bottom rows, where it is most often a clock.
        has_changed: The latest frame differs from the one before, or from those.
    """

    _quick: _Change
    _slow: _Change

    def __init__(self) -> None:
        self.time_s, self.moved_s, self.crept_s, self.edged_s = -np.inf, 0.0, 0.0, 0.0
        self._level = 1.0
        self.has_changed = self._differed = True
        self._earlier: deque[tuple[float, Floats]] = deque()

    def update(self, frame: Frame, *, is_empty: bool) -> None:
        """While the room `is_empty`, what keeps changing in one place stops counting."""
        time_s, cells, earlier = frame.time_s, frame.cells(), self._earlier
        self.time_s = time_s
        if not earlier or earlier[-1][1].shape != cells.shape:
            self._quick, self._slow = _Change(cells), _Change(cells)
            self._level = median(cells) + 1
            self._earlier, self.moved_s = deque([(time_s, cells)]), time_s
            return
        while len(earlier) > 1 and earlier[0][0] < time_s - CREEP_S:
            earlier.popleft()
        weight = min(time_s - earlier[-1][0], LONGEST_STEP_S) / MEMORY_S
        count = self._quick.find(earlier[-1][1], cells, weight, learns=is_empty).sum()
        if count >= MANY_CELLS or (count and self._differed):
            self.moved_s = time_s
        rows = self._slow.find(earlier[0][1], cells, weight, learns=is_empty).sum(axis=1)
        border, level = int(BORDER * len(rows)), median(cells) + 1
        if not 1 / SWITCHED < level / self._level < SWITCHED:
            self.crept_s, self._level = time_s, level
        elif rows[border : len(rows) - border].any():
            self.crept_s = time_s
        elif rows.any():
            self.edged_s = time_s
        self._differed = bool(count)
        self.has_changed = self._differed or self.crept_s == time_s
        earlier.append((time_s, cells))
