"""The looks that are started a few frames early, to keep the cores busy."""

import itertools
import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from lowlux.light.view import View
from lowlux.pose.look import Look
from lowlux.track.closeups import at_night, closeup
from lowlux.track.economy import Ease

VIDEO_SIDE, NIGHT_SIDE = 384, 320
FRAMES_AHEAD = 4  # how far surveys may run ahead of the frame being judged
SETTLED_EVERY_S = 0.35
SWEEP_EVERY_S, SEARCH_EVERY_S = 0.95, 0.15
UNEVEN_OVER = 5  # frames: ten a second of twelve come at uneven steps
TILE_ZOOM = 5 / 3  # as if the whole picture were analysed at 640


def whole_look(view: View) -> Look:
    """A dark picture is reduced, and enlarging it again would show no more."""
    reduced = max(view.night.reduced.shape) if view.night else VIDEO_SIDE
    return Look.whole(view.size, NIGHT_SIDE if reduced <= NIGHT_SIDE else VIDEO_SIDE)


def sweep_looks(view: View) -> list[Look]:
    """Views that find what the plain one misses: people lying still, and small ones."""
    picture, whole = view.size, whole_look(view)
    near, far = 0.5 / TILE_ZOOM, 1 - 0.5 / TILE_ZOOM
    tiles = [
        Look((x * picture[0], y * picture[1]), whole.zoom * TILE_ZOOM, whole.size)
        for y, x in itertools.product((near, far), repeat=2)
    ]
    # Squares along the longer side, so that a turned view needs no input size of its own.
    side, middle = min(picture), np.array(picture) / 2
    offsets = (0, -1, 1) if max(picture) > 1.1 * side else (0,)
    squares = [middle + offset * (middle - side / 2) for offset in offsets]
    turned = [closeup(square, side, turns) for square in squares for turns in (1, 3, 2)]
    return [*(at_night(turned) if view.night else turned), *tiles]


@dataclass(frozen=True)
class Advice:
    """What the frames already judged mean for those to come.

    Attributes:
        settled: Everyone in view keeps still, or is being followed by close-ups anyway. The whole
            picture is then only needed to notice others.
        search: The background is new, and may hold someone who was lying there already.
        ease: Frames can be left out.
        in_step: They have lately been. Surveys do not run ahead then, so that ease ends at once.
    """

    settled: bool = False
    search: bool = False
    ease: Ease | None = None
    in_step: bool = False


class Survey:
    """Each frame is seen whole, and now and then the next view of the sweep is added."""

    def __init__(self) -> None:
        self._whole_s = self._swept_s = self._surveyed_s = self._offered_s = -math.inf
        self._steps_s: deque[float] = deque(maxlen=UNEVEN_OVER)
        self._sweeps = itertools.count()
        self._advice = deque([Advice()] * (FRAMES_AHEAD + 1))

    def advise(self, advice: Advice) -> None:
        """Once per frame. It takes effect a fixed number of frames on, however far ahead we are."""
        self._advice.append(advice)

    @property
    def is_in_step(self) -> bool:
        """Every frame must be judged before the next is offered."""
        return all(advice.in_step for advice in self._advice)

    def wants(self, time_s: float) -> bool:
        """Once per frame. It can be left out if the next will come soon enough."""
        self._steps_s.append(time_s - self._offered_s)
        next_s, self._offered_s = time_s + max(self._steps_s), time_s
        return self._ease is None or next_s - self._surveyed_s > self._ease.frame_s

    @property
    def _ease(self) -> Ease | None:
        return self._advice[-1].ease if self.is_in_step else None

    def looks(self, view: View) -> list[Look]:
        looks, ease, advice = [], self._ease, self._advice.popleft()
        self._surveyed_s = view.time_s
        whole_s = ease.whole_s if ease else SETTLED_EVERY_S * advice.settled
        sweep_s = ease.sweep_s if ease else SEARCH_EVERY_S if advice.search else SWEEP_EVERY_S
        if view.time_s - self._whole_s >= whole_s:
            self._whole_s = view.time_s
            looks.append(whole_look(view))
        if view.time_s - self._swept_s >= sweep_s:
            self._swept_s = view.time_s
            sweep = sweep_looks(view)
            looks.append(sweep[next(self._sweeps) % len(sweep)])
        return looks
