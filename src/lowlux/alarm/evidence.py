"""AAIM's fall rules: whether the way that someone went down makes it a fall."""

from dataclasses import dataclass

from lowlux.alarm.body import Body
from lowlux.alarm.descent import Descent, latest_descent
from lowlux.alarm.history import History
from lowlux.alarm.posture import Posture
from lowlux.alarm.zones import ZoneMap

# The less clearly someone lies on the floor, the faster and further they must have dropped.
# Torsos a second, and torsos.
TO_POSTURE = {
    Posture.LYING: (1.15, 0.8),
    Posture.COLLAPSED: (1.6, 1.2),
    Posture.SPRAWLED: (2.4, 1.3),
    Posture.SEATED: (2.6, 1.4),
}
UNCLEAR_POSTURES = (Posture.SPRAWLED, Posture.SEATED)
TO_FURNITURE = (2.2, 1.2)
OUT_OF_SIGHT = (2.0, 1.1)
OUT_OF_PICTURE = (2.6, 1.5)

# People who lie down on purpose go in stages. Each second past this asks for that much more speed.
ONE_MOVEMENT_S, SPEED_PER_SECOND, MOST_EXTRA_SPEED = 1.4, 1.2, 1.6
MIN_HIP_DROP = 0.25  # someone who lies back on a sofa leaves their hips where they were
MIN_OUTLINE_DROP = 0.5  # the box must sink too, or the joints were only read the other way up
RAISED_BY = 0.6  # a body this far above where its feet stood is on a bed or sofa
OFF_THE_BED = 0.5


@dataclass(frozen=True)
class Drop:
    """Evidence that a fall began.

    Attributes:
        strength: 1 is just enough.
        too_gentle_for: Postures that people take on purpose at this speed.
    """

    start_s: float
    words: str
    strength: float
    too_gentle_for: frozenset[Posture] = frozenset()


def _judge(descent: Descent, end: Body, needed: tuple[float, float], walk: float) -> Drop | None:
    extra = min(SPEED_PER_SECOND * max(descent.took_s - ONE_MOVEMENT_S, 0), MOST_EXTRA_SPEED)
    speed = max(needed[0], TO_POSTURE[Posture.LYING][0] + extra)
    strength = min((descent.speed - walk) / speed, (descent.drop - walk / 2) / needed[1])
    highest = descent.highest.body
    if strength < 1 or end.top - highest.top < MIN_OUTLINE_DROP * highest.torso:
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
    return Drop(rested.time_s, words, drop / OFF_THE_BED)


def drop_to_floor(history: History) -> Drop | None:
    """For someone who is now seen on the floor."""
    if drop := _off_the_bed(history):
        return drop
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
    if _stays_raised(start.body, body):
        needed = max(needed, TO_FURNITURE)
    return _judge(descent, body, needed, 0 if latest.posture is Posture.LYING else descent.walk)


def _stays_raised(before: Body, after: Body) -> bool:
    if before.bottom - after.bottom > RAISED_BY * before.torso:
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
    descent = latest_descent(history.moments)
    if descent is None or _walked_off(history):
        return None
    needed = OUT_OF_PICTURE if latest.body.at_edge else OUT_OF_SIGHT
    return _judge(descent, latest.body, needed, descent.walk)


def is_in_exit(body: Body, zones: ZoneMap) -> bool:
    return any(zones.find("exit", point) for point in (body.ground, body.middle))


def _walked_off(history: History) -> bool:
    """Whether they were still on their feet, or at the picture's edge still upright."""
    if not history.latest.body.at_edge:
        return all(moment.posture is Posture.STANDING for moment in list(history.moments)[-3:])
    with_trunk = [moment for moment in history.moments if moment.body.trunk_deg is not None]
    return all(moment.posture.is_up for moment in with_trunk[-2:])
