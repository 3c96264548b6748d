"""The looks that do not depend on who is in view, and so can be started a few frames early."""

import itertools
import math

from lowlux.core.frame import Frame
from lowlux.pose.look import Look

VIDEO_SIDE = 384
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
    return [*(Look.whole(picture, VIDEO_SIDE, turns) for turns in (1, 3, 2)), *tiles]


class Survey:
    """Every frame is seen whole. Now and then the next view of the sweep is added."""

    def __init__(self) -> None:
        self._swept_s = -math.inf
        self._sweeps = itertools.count()

    def looks(self, frame: Frame) -> list[Look]:
        looks = [Look.whole(frame.size, VIDEO_SIDE)]
        if frame.time_s - self._swept_s >= SWEEP_EVERY_S:
            self._swept_s = frame.time_s
            sweep = sweep_looks(frame.size)
            looks.append(sweep[next(self._sweeps) % len(sweep)])
        return looks
