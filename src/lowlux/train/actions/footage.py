"""Which windows of real clips show which of the shipped model's actions."""

import numpy as np

from lowlux.action.clips import telling_span
from lowlux.action.trail import RATE, Trail
from lowlux.core.actions import ACTIONS, FALL, LIE_DOWN, NONE
from lowlux.core.arrays import Flags
from lowlux.evaluate.action_labels import SHIPPED_NAMES
from lowlux.evaluate.falls import Clip
from lowlux.train.actions.examples import Stretch
from lowlux.train.motion.labelling import DOWN_FOR_S

SHORTEST_S = 0.5
FALL_TEMPOS, SLOW_MOTION = (0.85, 1.3), (0.28, 0.42)
SHARES = {FALL: 3, "slowed": 1.5, "before": 0.7, "other": 3}
ANY_TIME = (NONE, "walk", "turn")
# A fall table says what a clip is about, but not when. These words allow those answers throughout.
ACTIVITIES = {
    "hop": ("jump",),
    "pick": ("pick",),
    "bend": ("pick",),
    "sit": ("sit", "stand_up"),
    "lie": ("sit", "stand_up", "lie_down", "get_up"),
    **dict.fromkeys(("kneel", "squat", "crouch"), ("pick", "sit", "stand_up", "get_up")),
}


def one_of(*actions: str) -> Flags:
    return np.isin(ACTIONS, actions)


def fall_stretches(clip: Clip, trail: Trail) -> list[Stretch]:
    if len(trail) < SHORTEST_S * RATE:
        return []
    first_s, trail = trail.times_s[0] + SHORTEST_S, _held(trail)
    named = (ACTIVITIES[word] for word in ACTIVITIES if word in clip.activity.lower())
    besides = one_of(*ANY_TIME, *(action for actions in named for action in actions))
    besides = besides if clip.activity else ~one_of(FALL)
    if not clip.is_fall:
        return [Stretch(trail, (first_s, trail.times_s[-1]), besides, "other")]
    if clip.start_s is None or clip.down_s is None or first_s > clip.down_s:
        return []
    down_s = clip.down_s
    stretches = [Stretch(trail, (down_s, down_s + DOWN_FOR_S), one_of(FALL), FALL, FALL_TEMPOS)]
    # No real clip shows lying down on purpose. Without slow motion, real and low would mean a fall.
    if "sit" not in clip.activity.lower():  # sinking off a chair is a fall however slow
        allowed = one_of(LIE_DOWN, NONE)
        stretches.append(Stretch(trail, (down_s, down_s + 0.8), allowed, "slowed", SLOW_MOTION))
    if first_s < clip.start_s:
        stretches.append(Stretch(trail, (first_s, clip.start_s), besides, "before"))
    return stretches


def action_stretches(label: str, trail: Trail) -> list[Stretch]:
    """An action that the model does not have is at least no fall."""
    action = SHIPPED_NAMES.get(label, label)
    allowed = one_of(action) if action in ACTIONS else ~one_of(FALL)
    return [Stretch(trail, telling_span(trail), allowed, action)] if len(trail) else []


def _held(trail: Trail) -> Trail:
    """Clips stop soon after the action. Else it would seem that people vanish when they fall."""
    later_s = trail.times_s[-1] + np.arange(1, DOWN_FOR_S * RATE) / RATE
    rows = np.pad(trail.rows, ((0, len(later_s)), (0, 0)), mode="edge")
    return Trail(np.concatenate([trail.times_s, later_s]), rows)
