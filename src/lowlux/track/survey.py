"""The looks that are started a few frames early, to keep the cores busy."""

import itertools
import math
from collections import deque

import numpy as np

from lowlux.core.frame import Frame
from lowlux.pose.look import Look
from lowlux.track.closeups import closeup

VIDEO_SIDE = 384
FRAMES_AHEAD = 4  # how far surveys may run ahead of the frame being judged
SETTLED_EVERY_S = 0.35
SWEEP_EVERY_S = 0.95
TILE_ZOOM = 5 / 3  # as if the whole picture were analysed at 640


def sweep_looks(picture: tuple[int, int]) -> list[Look]:
    """Views that find what the plain one misses: people lying still, and small ones."""
    whole = Look.whole(picture, VIDEO_SIDE)
    near, far = 0.5 / TILE_ZOOM, 1 - 0.5 / TILE_ZOOM
    tiles = [
        Look((x * picture[0], y * picture[1]), whole.zoom * TILE_ZOOM, whole.size)
        for y, x in itertools.product((near, far), repeat=2)
    ]
    # Squares along the longer side, so that a turned view needs no input size of its own.
    side, middle = min(picture), np.array(picture) / 2
    offsets = (0, -1, 1) if max(picture) > 1.1 * side else (0,)
    squares = [middle + offset * (middle - side / 2) for offset in offsets]
    return [*(closeup(square, side, turns) for square in squares for turns in (1, 3, 2)), *tiles]


class Survey:
    """Every frame is seen whole, and now and then the next view of the sweep is added.

    The exception is when everyone in view keeps still, or is being followed by close-ups anyway.
    The whole picture is then only needed to notice others.
    """

    def __init__(self) -> None:
        self._whole_s = self._swept_s = -math.inf
        self._sweeps = itertools.count()
        self._advice = deque([False] * (FRAMES_AHEAD + 1))

    def advise(self, *, settled: bool) -> None:
        """Once per frame. It takes effect a fixed number of frames on, however far ahead we are."""
        self._advice.append(settled)

    def looks(self, frame: Frame) -> list[Look]:
        looks = []
        if not self._advice.popleft() or frame.time_s - self._whole_s >= SETTLED_EVERY_S:
            self._whole_s = frame.time_s
            looks.append(Look.whole(frame.size, VIDEO_SIDE))
        if frame.time_s - self._swept_s >= SWEEP_EVERY_S:
            self._swept_s = frame.time_s
            sweep = sweep_looks(frame.size)
            looks.append(sweep[next(self._sweeps) % len(sweep)])
        return looks
