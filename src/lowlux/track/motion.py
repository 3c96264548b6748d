"""Where, and how lately, the picture has changed.

Movement steers where to look, whom to believe, and which shape is whose. Alone it raises no alarm.
"""

from collections import deque

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats, Pixels
from lowlux.core.geometry import sides
from lowlux.core.ranks import median
from lowlux.light.view import View

# In thumbnail pixels and grey levels.
MIN_CHANGE = 8
FLICKER = 0.6  # of the camera's own levels, by which encoded blocks jump
NOISE_MARGIN = 6  # times the median change
MIN_MOVING_PIXELS = 5
JOIN_ACROSS = 5
LIGHT_SWITCH_SHARE = 0.5
LATELY_S, KEEP_EVERY_S = 3.0, 0.5


class Motion:
    """Takes and gives boxes and points in picture pixels. `changed_s` is per thumbnail pixel."""

    def __init__(self) -> None:
        self._previous: Pixels = np.zeros((0, 0), np.uint8)
        self.changed_s: Floats = np.zeros((0, 0))
        self._block, self._least = 1, float(MIN_CHANGE)
        self._new: Flags | None = None
        self._earlier: deque[tuple[float, Pixels]] = deque(
            maxlen=round(LATELY_S / KEEP_EVERY_S) + 1
        )

    def update(self, view: View) -> None:
        previous, self._previous, self._new = self._previous, view.thumbnail, None
        self._least = max(MIN_CHANGE, FLICKER * view.rounding)
        if previous.shape != view.thumbnail.shape:
            self.changed_s = np.full(view.thumbnail.shape, -np.inf)
            self._block = view.frame.thumbnail_block
            self._earlier.clear()
        else:
            self.changed_s[self._differences(previous, view.thumbnail)] = view.time_s
        if not self._earlier or view.time_s - self._earlier[-1][0] >= KEEP_EVERY_S:
            self._earlier.append((view.time_s, view.thumbnail))

    def share_in(self, box: Floats, after_s: float) -> float:
        """How much of a box has changed after that time."""
        inside = self.changed_s[self.cells(box)]
        return float((inside > after_s).mean()) if inside.size else 0.0

    def share_changing(self, thumbnail: Pixels, box: Floats) -> float:
        """How much of a box differs in a lit picture that `update` has not had."""
        if thumbnail.shape != self._previous.shape:
            return 1.0
        before, after = self._previous[self.cells(box)], thumbnail[self.cells(box)]
        return float((cv2.absdiff(before, after) > self._least).mean()) if before.size else 0.0

    def share_new(self, points: Floats, reach: float) -> float:
        """How many of the points have something within reach that was not there a while ago."""
        if self._new is None:
            self._new = self._differences(self._earlier[0][1], self._previous)
        new = self._new
        boxes = np.hstack([points - reach, points + reach])
        return float(np.mean([new[self.cells(box)].any() for box in boxes]))

    def boxes(self, after_s: float, explained: Floats) -> Floats:
        """A box around each patch that has changed after that time, outside `explained` boxes."""
        moving = (self.changed_s > after_s).astype(np.uint8)
        for box in explained:
            moving[self.cells(box + 0.12 * sides(box).max() * np.array([-1, -1, 1, 1]))] = 0
        if np.count_nonzero(moving) < MIN_MOVING_PIXELS:
            return np.zeros((0, 4))
        joined = cv2.dilate(moving, np.ones((JOIN_ACROSS, JOIN_ACROSS), np.uint8))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
        pixels = np.bincount(np.asarray(labels)[moving > 0].astype(np.intp), minlength=count)
        patches = stats[pixels >= MIN_MOVING_PIXELS, :4].astype(float) * self._block
        return np.hstack([patches[:, :2], patches[:, :2] + patches[:, 2:]])

    def cells(self, box: Floats) -> tuple[slice, slice]:
        left, top, right, bottom = (max(int(edge / self._block), 0) for edge in box.tolist())
        return slice(top, bottom + 1), slice(left, right + 1)

    def _differences(self, before: Pixels, after: Pixels) -> Flags:
        change = cv2.absdiff(before, after)
        changed: Flags = change > max(self._least, NOISE_MARGIN * median(change[::4, ::4]))
        is_switched = np.count_nonzero(changed) >= LIGHT_SWITCH_SHARE * changed.size
        return np.zeros_like(changed) if is_switched else changed
