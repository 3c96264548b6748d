"""Enlarged looks at movement that no known person explains. This is how small people are found."""

import itertools
from collections import deque

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame
from lowlux.core.geometry import centre, sides
from lowlux.pose.look import Look
from lowlux.track.closeups import closeup
from lowlux.track.motion import Motion

EVERY_S, CALM_EVERY_S = 0.25, 0.55
RETRY_S = 1.0  # per place, so that a fan or a screen costs little
MEMORY = 32  # places
MIN_SIDE = 0.12  # of the picture's longer side


class Newcomers:
    def __init__(self) -> None:
        self._tried: deque[tuple[float, Floats, float]] = deque(maxlen=MEMORY)
        self._sideways = itertools.cycle((0, 1, 3))

    def looks(self, frame: Frame, motion: Motion, explained: Floats, *, calm: bool) -> list[Look]:
        """At most one look, at the movement that has waited longest outside these boxes.

        Beside `calm` people most such movement is their shadow.
        """
        every_s = CALM_EVERY_S if calm else EVERY_S
        if self._tried and frame.time_s - self._tried[-1][0] < every_s:
            return []
        patches = motion.boxes(frame.time_s - EVERY_S, explained)
        if not len(patches):
            return []
        tried_s = np.full(len(patches), -np.inf)
        for time_s, middle, side in self._tried:
            tried_s[np.abs(centre(patches) - middle).max(axis=1) < side / 4] = time_s
        chosen = np.lexsort((-sides(patches)[:, 1], tried_s))[0]
        if frame.time_s - tried_s[chosen] < RETRY_S:
            return []
        width, height = sides(patches[chosen])
        side = max(1.8 * width, 1.8 * height, MIN_SIDE * max(frame.size))
        self._tried.append((frame.time_s, centre(patches[chosen]), side))
        turns = next(self._sideways) if width > 1.3 * height else 0
        return [closeup(centre(patches[chosen]), side, turns)]
