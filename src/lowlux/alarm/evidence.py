"""AAIM's fall rules: whether the way that someone went down makes it a fall."""

import math
from dataclasses import dataclass, replace

from lowlux.alarm.body import CLEAR_SCORE, Body
from lowlux.alarm.descent import Descent, latest_descent, seen_for_s
from lowlux.alarm.history import History, is_in_exit
from lowlux.alarm.posture import Posture
from lowlux.alarm.zones import ZoneMap

# The less clearly someone lies on the floor, the faster and further they must have dropped.
# Torsos a second, and torsos.
TO_POSTURE = {
    Posture.LYING: (1.15, 0.8),
    Posture.COLLAPSED: (1.6, 1.2),
    Posture.SPRAWLED: (2.4, 1.3),
    Posture.SEATED: (2.4, 1.35),
}
UNCLEAR_POSTURES = (Posture.SPRAWLED, Posture.SEATED)
TO_FURNITURE = (2.2, 1.2)
OUT_OF_SIGHT = (2.0, 1.1)
PAST_THE_EDGE = (2.6, 2.0)

# People who lie down on purpose go in stages. Each second past this asks for that much more speed.
ONE_MOVEMENT_S, SPEED_PER_SECOND, MOST_EXTRA_SPEED = 1.4, 1.2, 1.6
TOPPLE_S, TOPPLE_HIPS, MIN_STANDING_SIGHTINGS = 1.0, 0.8, 3
CLEAR_SIGHTINGS = 3
MIN_SINK = 0.5
MIN_HIP_DROP = 0.25  # someone who lies back on a sofa leaves their hips where they were
# The box must sink too, or the joints were only read the other way up.
MIN_OUTLINE_DROP, OUTLINE_SHARE = 0.5, 0.65
RAISED_BY = 0.5  # a body this far above where its feet stood is on a bed or sofa
RAISED_SHARE = 2 / 3  # of the sightings
OFF_THE_BED = 0.5


@dataclass(frozen=True)
class Drop:
    """Evidence that a fall began.

    Attributes:
        strength: 1 is just enough for the rules, and 0 is a drop that only the recogniser saw.
        too_gentle_for: Postures that people take on purpose at this speed.
        stood: The person before it, if it is too gentle for a fall onto a bed or sofa.
    """

    start_s: float
    words: str
    strength: float
    too_gentle_for: frozenset[Posture] = frozenset()
    stood: Body | None = None
    from_rest_zone: bool = False


def _judge(descent: Descent, end: Body, needed: tuple[float, float]) -> Drop | None:
    extra = min(SPEED_PER_SECOND * max(descent.took_s - ONE_MOVEMENT_S, 0), MOST_EXTRA_SPEED)
    speed = max(needed[0], TO_POSTURE[Posture.LYING][0] + extra)
    strength = min(descent.speed / speed, descent.drop / needed[1])
    highest = descent.highest.body
    if strength < 1 or end.top - highest.top < OUTLINE_SHARE * needed[1] * highest.torso:
        return None
    too_gentle = {low for low in UNCLEAR_POSTURES if descent.speed < TO_POSTURE[low][0]}
    return Drop(descent.start.time_s, descent.words, strength, frozenset(too_gentle))


def _off_the_bed(history: History) -> Drop | None:
    """Leaving a rest zone downwards is a fall at any speed."""
    rested, body = history.rested, history.latest.body
    if rested is None or history.latest.rest_zone:
        return None
    # The zone's edge is crossed part of the way down, so look a little further back.
    before = [m for m in history.moments if m.rest_zone and m.time_s <= rested.time_s]
    highest = min(moment.body.middle[1] for moment in [rested, *before])
    drop = (body.middle[1] - highest) / rested.body.torso
    if drop < OFF_THE_BED:
        return None
    words = f"dropped {drop:.1f} torso lengths out of the rest zone {rested.rest_zone}"
    too_gentle_for = frozenset({Posture.SPRAWLED})
    return Drop(rested.time_s, words, drop / OFF_THE_BED, too_gentle_for, from_rest_zone=True)


def recognised_drop(history: History) -> Drop | None:
    """For someone whom the recogniser takes to have fallen, whatever the rules can measure."""
    if not history.seems_fallen:
        return None
    descent = latest_descent(history.moments)
    start = descent.start if descent else history.latest
    return Drop(start.time_s, "moved as in a fall", strength=0, stood=history.stood)


def drop_to_floor(history: History) -> Drop | None:
    """For someone who is now seen on the floor."""
    if history.latest.overruled:
        return None  # the recogniser's word must not count a second time
    return _off_the_bed(history) or _dropped(history) or _toppled(history)


def _toppled(history: History) -> Drop | None:
    """From standing to lying in one go. Away from a high camera, that hardly shows as a drop."""
    moments, end = list(history.moments), history.latest
    standing = [i for i, moment in enumerate(moments) if moment.is_surely_standing]
    if end.posture is not Posture.LYING or len(standing) < MIN_STANDING_SIGHTINGS:
        return None
    start = moments[standing[-MIN_STANDING_SIGHTINGS]].body
    took_s = seen_for_s(moments[standing[-1] :])
    if start.pelvis is None or end.body.pelvis is None or took_s > TOPPLE_S:
        return None
    hips_moved = math.dist(start.pelvis, end.body.pelvis) / start.torso
    if hips_moved < TOPPLE_HIPS or end.body.top - start.top < MIN_OUTLINE_DROP * start.torso:
        return None
    words = f"went from standing to lying in {end.time_s - start.time_s:.1f} s"
    return Drop(start.time_s, words, TOPPLE_S / max(took_s, 0.6), frozenset(UNCLEAR_POSTURES))


def _dropped(history: History) -> Drop | None:
    descent, latest = latest_descent(history.moments), history.latest
    if descent is None:
        return None
    start, body = descent.start, latest.body
    if start.posture is Posture.LYING:
        # Sitting up and lying back is no fall. Rolling off something takes the whole body down.
        if body.bottom - descent.highest.body.bottom < MIN_OUTLINE_DROP * start.body.torso:
            return None
    elif start.posture.is_down:
        return None
    needed = TO_POSTURE[latest.posture]
    before = descent.highest.body if start.body.silhouette else start.body
    # One faint reading may take in the sofa under them, so then the majority decides.
    lay = [m.body for m in history.moments if m.on_floor and m.time_s > start.time_s]
    lay = [body] if body.score >= CLEAR_SCORE else lay
    if 2 * sum(_stays_raised(before, after) for after in lay) > len(lay):
        needed = max(needed, TO_FURNITURE)
    if latest.posture is not Posture.LYING and not _is_no_walk(descent, history):
        return None
    drop = _judge(descent, body, needed)
    return replace(drop, stood=before) if drop and not _judge(descent, body, TO_FURNITURE) else drop


def ended_on_furniture(drop: Drop, history: History) -> bool:
    """The first readings after a drop may take in the floor before a sofa. Later ones tell."""
    if drop.stood is None or not drop.strength:
        return False
    lay = [m.body for m in history.moments if m.on_floor and m.time_s > drop.start_s]
    raised = sum(_is_above_feet(drop.stood, body) for body in lay)
    return raised >= CLEAR_SIGHTINGS and raised > RAISED_SHARE * len(lay)


def flopped(drop: Drop, body: Body) -> bool:
    """Whether a drop that only the recogniser saw ended on a bed or sofa, as on any evening.

    Someone who lies away from a high camera is above their feet too, but hardly lower.
    """
    stood = None if drop.strength else drop.stood
    if stood is None or not _is_above_feet(stood, body):
        return False
    return body.top - stood.top > TO_FURNITURE[1] * stood.torso


def _is_above_feet(before: Body, after: Body) -> bool:
    return before.bottom - after.bottom > RAISED_BY * before.torso


def _stays_raised(before: Body, after: Body) -> bool:
    if _is_above_feet(before, after):
        return True
    if before.pelvis is None or after.pelvis is None:
        return False
    return bool(after.pelvis[1] - before.pelvis[1] < MIN_HIP_DROP * before.torso)


def drop_out_of_sight(history: History, zones: ZoneMap) -> Drop | None:
    """For someone who has vanished. The network often loses people as they land."""
    latest = history.latest
    if latest.rest_zone or is_in_exit(latest.body, zones):
        return None
    if not latest.posture.is_up and (drop := _off_the_bed(history)):
        return drop
    if all(moment.posture is Posture.STANDING for moment in list(history.moments)[-3:]):
        return None
    if sum(moment.body.score >= CLEAR_SCORE for moment in history.moments) < CLEAR_SIGHTINGS:
        return None  # losing a figure that was always faint says nothing
    return _dropped_from_view(history, OUT_OF_SIGHT)


def drop_past_edge(history: History, zones: ZoneMap) -> Drop | None:
    """For someone at the picture's lower edge, where too little of them is left to read."""
    latest = history.latest
    if not latest.body.cut_below or latest.posture is Posture.STANDING:
        return None
    if latest.rest_zone or is_in_exit(latest.body, zones):
        return None
    return _dropped_from_view(history, PAST_THE_EDGE)


def _dropped_from_view(history: History, needed: tuple[float, float]) -> Drop | None:
    descent = latest_descent(history.moments)
    if descent is None or not _is_no_walk(descent, history):
        return None
    return _judge(descent, history.latest.body, needed)


def _is_no_walk(descent: Descent, history: History) -> bool:
    """They sank or folded onto their feet, or, with those out of view, were seen to keel over."""
    since = [m.body for m in history.moments if m.time_s > descent.start.time_s]
    return descent.sank >= MIN_SINK or history.buckled or any(body.keels_over for body in since)
