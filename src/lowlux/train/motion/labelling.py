"""What a take shows at each frame, from its geometry and its kind.

An action stays the answer for a moment after it ends, since only then has it all been seen. Around
its edges several answers are allowed, and the loss accepts any of them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, label

from lowlux.core.actions import ACTIONS, FALL, NONE
from lowlux.core.arrays import Flags, Floats, Indices
from lowlux.train.motion.take import (
    ANKLES,
    ELBOWS,
    FPS,
    HIPS,
    KNEES,
    NOSE,
    SHOULDERS,
    UP,
    WRISTS,
    Take,
    norm,
    unit,
)

DOWN_FOR_S = 2.5  # `fall` and `lie_down` last this long, so that they cover the alarm's wait
RISEN_SHOULDERS_M = 0.85
SITTING_KINDS = {"sit", "stand_up", "sit_and_stand"}
LYING_KINDS = {"lie_down", "get_up_from_floor", "lie_down_and_get_up"}
# In these, the kind names one action but the take holds others that nobody marked.
LOOSE_KINDS = {
    **dict.fromkeys(("chore", "mop_sweep", "pull"), ("pick", "push", "drink", "wave")),
    **dict.fromkeys(("bend", "squat", "kneel", "crawl", "sit_on_floor"), ("pick", "get_up")),
    **dict.fromkeys(("exercise", "yoga", "roll"), ("pick", "jump", "lie_down", "get_up")),
}
UNTEACHABLE = {"acrobatic_fall"}  # neither a fall nor clearly none


@dataclass(frozen=True, eq=False)
class Labels:
    """Per frame, the index in `ACTIONS` of the best answer, and all that are allowed."""

    best: Indices
    allowed: Flags

    def allow(self, frames: Flags, *actions: str) -> None:
        for action in actions:
            self.allowed[frames, ACTIONS.index(action)] = True

    def mark(self, action: str, frames: Flags, before_s: float = 0.4, after_s: float = 1.0) -> None:
        self.allow(_spread(frames, before_s, after_s), action)
        self.allowed[frames] = False
        self.allow(frames, action)
        self.best[frames] = ACTIONS.index(action)


def label_frames(take: Take) -> Labels:
    count = len(take.joints)
    labels = Labels(np.zeros(count, np.intp), np.zeros((count, len(ACTIONS)), bool))
    labels.allow(np.ones(count, bool), NONE)
    _mark_travel(take, labels)
    if take.kind in _GESTURES:
        labels.mark(take.kind, _spread(_GESTURES[take.kind](take), 0, 0.7), 0.8, 1.2)
    if take.kind in SITTING_KINDS or take.bed_m:
        _mark_sitting(take, labels)
    if take.kind in LYING_KINDS:
        _mark_lying(take, labels)
    labels.allow(np.ones(count, bool), *LOOSE_KINDS.get(take.kind, ()))
    if take.kind == FALL:
        halfway, landed = fall_frames(take)
        is_up = take.height(SHOULDERS) - take.bed_m > RISEN_SHOULDERS_M
        risen = np.logical_or.accumulate(is_up & _between(take, landed, np.inf))
        labels.mark(FALL, _between(take, halfway, landed + DOWN_FOR_S * FPS) & ~risen, 0.6, 2)
        labels.allowed[risen, ACTIONS.index(FALL)] = False
        labels.allow(risen, "get_up")
    return labels


def fall_frames(take: Take) -> tuple[int, int]:
    """When the shoulders are most of the way down, and when they have landed."""
    shoulders = take.height(SHOULDERS)[take.falls_from :]
    left = (shoulders - shoulders.min()) / (shoulders[0] - shoulders.min())
    return take.falls_from + int((left < 0.3).argmax()), take.falls_from + int(
        (left < 0.15).argmax()
    )


def _between(take: Take, first: float, last: float) -> Flags:
    frames = np.arange(len(take.joints))
    return (frames >= first) & (frames <= last)


def _spread(frames: Flags, before_s: float, after_s: float) -> Flags:
    before, after = round(before_s * FPS), round(after_s * FPS)
    return np.convolve(frames, np.ones(before + after + 1))[before : before + len(frames)] > 0


def _smooth(values: Floats, seconds: float = 0.2) -> Floats:
    return np.asarray(gaussian_filter1d(values, seconds * FPS, axis=0, mode="nearest"))


def _speed(points: Floats) -> Floats:
    return norm(np.gradient(points, axis=0)) * FPS


def _trunk_rise(take: Take) -> Floats:
    """1 upright, 0 level."""
    return unit(take.middle(SHOULDERS) - take.middle(HIPS))[:, 1]


def _is_standing(take: Take) -> Flags:
    thigh = unit(take.middle(HIPS) - take.middle(KNEES))[:, 1]
    return (take.height(HIPS) > 0.72) & (thigh > 0.85) & (_trunk_rise(take) > 0.8)


def _mark_travel(take: Take, labels: Labels) -> None:
    speed = _speed(_smooth(take.middle(HIPS) * (1 - UP), 0.3))
    afoot = take.height(HIPS) > 0.65
    across = take.joints[:, HIPS[0]] - take.joints[:, HIPS[1]]
    heading = _smooth(np.unwrap(np.arctan2(across[:, 0], across[:, 2])))
    turned = np.abs(heading - np.pad(heading, (FPS, 0), mode="edge")[:-FPS])
    labels.mark("walk", afoot & (speed > 0.5), 0.6)
    labels.allow(afoot & (speed > 0.2), "walk")
    labels.mark("run", afoot & (speed > (1.6 if take.kind == "run" else 2.4)), 0.5, 0.8)
    labels.mark("turn", _is_standing(take) & (turned > np.radians(70)) & (speed < 0.6))
    labels.allow(afoot & (speed > 0.3) & (speed < 0.6), "walk")
    labels.allow(_spread(afoot & (turned > np.radians(40)), 0, 0.7), "turn")


def _arrivals(start: Flags, end: Flags) -> list[tuple[int, int]]:
    """The last frame of each spell of `start`, and the first frame of `end` that follows it."""
    frames = np.flatnonzero(start | end)
    changes = np.flatnonzero(start[frames[:-1]] & end[frames[1:]])
    return [(int(frames[change]), int(frames[change + 1])) for change in changes]


def _mark_sitting(take: Take, labels: Labels) -> None:
    hips, thigh = _smooth(take.height(HIPS)), unit(take.middle(HIPS) - take.middle(KNEES))[:, 1]
    seated = (thigh < 0.65) & (hips < hips.min() + 0.15) & (np.abs(np.gradient(hips)) * FPS < 0.2)
    for action, start, end in (
        ("sit", _is_standing(take), seated),
        ("stand_up", seated, _is_standing(take)),
    ):
        for left, arrived in _arrivals(start & ~end, end & ~start):
            most = max((left + 2 * arrived) / 3, arrived - 0.5 * FPS)
            labels.mark(action, _between(take, most, arrived + FPS), 1.2, 1.5)


def _mark_lying(take: Take, labels: Labels) -> None:
    shoulders = take.height(SHOULDERS) - take.bed_m
    low = (shoulders < 0.45) & (take.height(HIPS) - take.bed_m < 0.3) & (_trunk_rise(take) < 0.55)
    risen = shoulders > min(0.8 * shoulders.max(), 1.0)
    for _, arrived in _arrivals(risen & ~low, low):
        frames = _between(take, arrived - 0.5 * FPS, arrived + DOWN_FOR_S * FPS)
        labels.mark("lie_down", frames & _spread(low, 0.5, 0), 3.5, 2)
    for left, arrived in _arrivals(low, risen & ~low):
        halfway = max((left + arrived) / 2, arrived - FPS)
        labels.mark("get_up", _between(take, halfway, arrived + 0.8 * FPS), 3, 1.5)


def _drinks(take: Take) -> Flags:
    near: Flags = norm(take.joints[:, WRISTS] - take.joints[:, [NOSE]]).min(axis=1) < 0.24
    return near


def _jumps(take: Take) -> Flags:
    feet = take.joints[:, ANKLES, 1].min(axis=1)
    flight: Flags = feet > np.median(feet) + 0.12
    spells, _ = label(flight)
    brief: Flags = np.bincount(spells)[spells] < FPS  # else they stand on something
    return flight & brief


def _picks(take: Take) -> Flags:
    hands_low: Flags = take.joints[:, WRISTS, 1].min(axis=1) < 0.6
    return hands_low & ((_trunk_rise(take) < 0.75) | (take.height(HIPS) < 0.65))


def _pushes(take: Take) -> Flags:
    ahead = (take.middle(WRISTS) - take.middle(HIPS)) * (1 - UP)
    return (norm(ahead) > 0.38) & (take.height(WRISTS) > 0.6)


def _waves(take: Take) -> Flags:
    wrists, elbows = take.joints[:, WRISTS], take.joints[:, ELBOWS]
    raised = (wrists[..., 1] > take.height(SHOULDERS)[:, None] - 0.05) & (wrists > elbows)[..., 1]
    return np.asarray((raised & (_smooth(_speed(wrists - elbows)) > 0.4)).any(axis=1))


_GESTURES = {"drink": _drinks, "jump": _jumps, "pick": _picks, "push": _pushes, "wave": _waves}
