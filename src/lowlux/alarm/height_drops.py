"""Whether the way that someone went down before a depth camera makes it a fall.

Heights are shares of the person's stature, and speeds are statures a second.
"""

import itertools
import math

import numpy as np

from lowlux.alarm.evidence import Drop
from lowlux.alarm.heights import RAISED_BOTTOM
from lowlux.alarm.history import History, Moment, is_in_exit
from lowlux.alarm.posture import Posture
from lowlux.alarm.zones import ZoneMap
from lowlux.core.track import Heights

# The less clearly someone is down, the faster they must have got there.
NEEDED_SPEEDS = {
    Posture.LYING: 0.5,
    Posture.SEATED: 0.8,
    Posture.SPRAWLED: 0.9,
    Posture.COLLAPSED: 1.1,
}
OUT_OF_SIGHT_SPEED, LEAST_DROP, OFF_THE_BED, HIDDEN_BELOW = 0.9, 0.2, 0.12, 0.2
SPAN_S, VANISHING_S, LOOK_BACK_S, NEAR_TOP = 0.5, 0.2, 3.0, 0.12
LAY_S, LANDS_S, ROLLED_M, SANK_M = 1.0, 1.5, 0.3, 0.08
ONE_MOVEMENT_S, SPEED_PER_SECOND = 1.3, 0.45  # people who lie down on purpose go in stages


def heights_of(moment: Moment) -> Heights:
    assert moment.body.heights is not None
    return moment.body.heights


def is_hidden_below(moment: Moment) -> bool:
    """By furniture, or by the picture's lower edge."""
    heights, body = heights_of(moment), moment.body
    return not body.cut_aside and (
        body.cut_below or heights.bottom_m > HIDDEN_BELOW * heights.stature_m
    )


def drop_in_view(history: History) -> Drop | None:
    """For someone who is now seen on the floor. A gentle one has a strength under 1."""
    return _off_the_bed(history) or _descent(history, NEEDED_SPEEDS[history.latest.posture], SPAN_S)


def drop_from_view(history: History, zones: ZoneMap) -> Drop | None:
    """For someone who has vanished. Only the start of it was seen, so a briefer speed counts."""
    latest = history.latest
    if is_in_exit(latest.body, zones):
        return None
    if drop := _over_the_far_side(history):
        return drop
    if latest.rest_zone or latest.posture is Posture.RESTING:
        return None
    return _descent(history, OUT_OF_SIGHT_SPEED, VANISHING_S) if is_hidden_below(latest) else None


def _lately(history: History) -> list[Moment]:
    return [m for m in history.moments if m.time_s >= history.latest.time_s - LOOK_BACK_S]


def _is_raised(moment: Moment) -> bool:
    """On a bed or sofa, stretched out or curled up."""
    heights = heights_of(moment)
    is_curled = moment.posture is Posture.STOOPED and not moment.body.cut_below
    is_curled &= heights.bottom_m > RAISED_BOTTOM * heights.stature_m
    return is_curled or moment.posture is Posture.RESTING or bool(moment.rest_zone)


def _over_the_far_side(history: History) -> Drop | None:
    """They lay there for a while, and then rolled away and down."""
    moments, latest = _lately(history), history.latest
    lay = [moment for moment in moments if moment.time_s <= latest.time_s - LANDS_S]
    if not lay or latest.body.cut_aside or any(m.posture.is_up for m in moments):
        return None
    was, now = heights_of(lay[0]), heights_of(latest)
    has_rolled = math.dist(was.place, now.place) > ROLLED_M and was.top_m - now.top_m > SANK_M
    if not has_rolled or not all(moment.posture is Posture.RESTING for moment in lay):
        return None
    return Drop(lay[-1].time_s, "rolled over the edge of where they lay", 1.5)


def _off_the_bed(history: History) -> Drop | None:
    """From lying on something to the floor, without sitting up, is a fall at any speed."""
    since_up = itertools.takewhile(lambda moment: not moment.posture.is_up, _lately(history)[::-1])
    raised, now = list(filter(_is_raised, since_up)), heights_of(history.latest)
    # A body on its way down is off the floor for a moment too.
    if not raised or (
        raised[0].time_s - raised[-1].time_s < LAY_S and raised[-1] is not history.moments[0]
    ):
        return None
    metres = max(heights_of(moment).middle_m for moment in raised) - now.middle_m
    words = f"dropped {metres:.1f} m from where they lay"
    return Drop(raised[0].time_s, words, 2) if metres > OFF_THE_BED * now.stature_m else None


def _descent(history: History, needed_speed: float, span_s: float) -> Drop | None:
    moments, stature_m = _lately(history), heights_of(history.latest).stature_m
    times = np.array([moment.time_s for moment in moments])
    tops = np.array([heights_of(moment).top_m for moment in moments]) / stature_m
    drop = float(tops.max() - tops[-1])
    if drop < LEAST_DROP:
        return None
    start = int(np.flatnonzero(tops >= tops.max() - NEAR_TOP)[-1])
    times, tops = times[max(start - 2, 0) :], np.maximum(tops[max(start - 2, 0) :], tops[-1])
    spans = times - times[:, None]
    speed = float(((tops[:, None] - tops) / np.maximum(spans, span_s) * (spans > 0)).max())
    landed_s = next((m.time_s for m in moments[start:] if m.posture.is_down), times[-1])
    late_s = max(landed_s - moments[start].time_s - ONE_MOVEMENT_S, 0)
    needed = max(needed_speed, NEEDED_SPEEDS[Posture.LYING] + SPEED_PER_SECOND * late_s)
    words = f"dropped {drop * stature_m:.1f} m at up to {speed * stature_m:.1f} m a second"
    return Drop(moments[start].time_s, words, speed / needed)
