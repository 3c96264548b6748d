"""How far and how fast someone has just gone down."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lowlux.alarm.body import CLEAR_SCORE, Body
from lowlux.alarm.history import Moment
from lowlux.core.arrays import Floats

SPAN_S = 0.5  # speeds are averages over at least this long, so one bad frame is no fall
LOOK_BACK_S = 2.5  # from the end of the fastest part to now
LEAD_IN_S = 2.5
FEET_WEIGHT = 2  # right under a camera, a walker's head moves faster than their feet
STRIDE_S, STAYED_WITHIN = 0.95, 1.0
NEAR_TOP, NEAR_TOP_SHARE = 0.25, 0.22  # torsos, and of the whole drop
UNSEEN_COUNTS_S = 0.3
HEAD_HEIGHT = 0.5  # torsos above the shoulders


@dataclass(frozen=True)
class Descent:
    """Of the shoulders, in torsos and torsos a second.

    Attributes:
        start: The last moment at which they were about as high as at `highest`.
        took_s: From the start until they were first seen down.
        sank: How much of the drop the feet are seen not to share. Someone who walks towards a
            high camera, or down stairs, drops just as fast, but all of them does.
    """

    highest: Moment
    start: Moment
    drop: float
    speed: float
    took_s: float
    sank: float

    @property
    def words(self) -> str:
        return f"dropped {self.drop:.1f} torso lengths at up to {self.speed:.1f} a second"


def _level(body: Body) -> float:
    if body.shoulders is None:
        return body.top + min(HEAD_HEIGHT * body.torso, body.height / 2)
    # A faint skeleton's shoulders may be anywhere. Its box is steadier.
    lowest = body.top + body.torso if body.score < CLEAR_SCORE else np.inf
    return min(float(body.shoulders[1]), lowest)


def _without_spikes(values: Floats) -> Floats:
    padded = np.pad(values, 1, mode="edge")
    steady: Floats = np.median([padded[:-2], values, padded[2:]], axis=0)
    return steady


def seen_for_s(moments: Sequence[Moment], *, until_down: bool = False) -> float:
    """How long these moments last. A gap counts little: they may have landed as it began."""
    total_s = 0.0
    for earlier, later in itertools.pairwise(moments):
        if until_down and earlier.posture.is_down:
            break
        total_s += min(later.time_s - earlier.time_s, UNSEEN_COUNTS_S)
    return total_s


def latest_descent(moments: Sequence[Moment]) -> Descent | None:
    """The fastest recent descent that has left them lower than they were."""
    moments = [moment for moment in moments if not moment.body.is_trailing_legs]
    if len(moments) < 2:
        return None
    times = np.array([moment.time_s for moment in moments])
    levels = _without_spikes(np.array([_level(moment.body) for moment in moments]))
    # Half-way between then and now, for someone who falls towards the camera or away from it.
    torsos = (np.array([moment.body.torso for moment in moments]) + moments[-1].body.torso) / 2

    # Rows are earlier moments and columns later ones. What they have since regained is no drop.
    spans = times - times[:, None]
    drops = (np.minimum(levels, levels[-1]) - levels[:, None]) / torsos[:, None]
    eligible = (spans > 0) & (times >= times[-1] - LOOK_BACK_S)
    speeds = np.where(eligible, drops / np.maximum(spans, SPAN_S), 0)
    first, last = np.unravel_index(speeds.argmax(), speeds.shape)
    if speeds[first, last] <= 0:
        return None

    # It began where they were last near their highest, at most a pause or two before.
    lead_in = np.flatnonzero((times <= times[first]) & (times >= times[first] - LEAD_IN_S))
    top = levels[lead_in].min()
    near_top = top + max(NEAR_TOP * torsos[first], NEAR_TOP_SHARE * (levels[-1] - top))
    start = lead_in[levels[lead_in] <= near_top][-1]
    return Descent(
        highest=moments[lead_in[levels[lead_in].argmin()]],
        start=moments[start],
        drop=float((levels[-1] - top) / torsos[first]),
        speed=float(speeds[first, last]),
        took_s=seen_for_s(moments[start:], until_down=True),
        sank=_sank([moment.body for moment in moments], moments[first].time_s - SPAN_S),
    )


def _sank(bodies: Sequence[Body], start_s: float) -> float:
    """The most that the head came down, within a stride, on feet that stayed where they were."""
    in_view = [body for body in bodies if body.ankles is not None or not body.cut_below]
    most = 0.0
    for after in (body for body in in_view if body.time_s > start_s):
        # Within one step a walker's foot is planted too.
        earlier = [body for body in in_view if body.time_s <= after.time_s - STRIDE_S]
        before = earlier[-1] if earlier else in_view[0]
        stepped = max(after.bottom - before.bottom, after.ground[1] - before.ground[1], 0)
        if stepped < STAYED_WITHIN * before.torso:
            most = max(most, (after.top - before.top - FEET_WEIGHT * stepped) / before.torso)
    return most
