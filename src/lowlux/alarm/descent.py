"""How far and how fast someone has just gone down."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lowlux.alarm.body import Body
from lowlux.alarm.history import Moment
from lowlux.core.arrays import Floats

SPAN_S = 0.5  # speeds are averages over at least this long, so one bad frame is no fall
LOOK_BACK_S = 2.5  # from the end of the fastest part to now
LEAD_IN_S = 2.5
NEAR_TOP = 0.25  # torsos
UNSEEN_COUNTS_S = 0.3  # of any gap, towards how long a descent took
HEAD_HEIGHT = 0.5  # torsos above the shoulders


@dataclass(frozen=True)
class Descent:
    """Of the shoulders, in torsos and torsos a second.

    Attributes:
        start: The last moment at which they were about as high as at `highest`.
        took_s: From the start until they were first seen down.
        walk: How fast they were already moving down the picture, upright, just before. Under a
            high camera, walking towards it looks like that.
    """

    highest: Moment
    start: Moment
    drop: float
    speed: float
    took_s: float
    walk: float

    @property
    def words(self) -> str:
        return f"dropped {self.drop:.1f} torso lengths at up to {self.speed:.1f} a second"


def _level(body: Body) -> float:
    if body.shoulders is None:
        return body.top + min(HEAD_HEIGHT * body.torso, body.height / 2)
    return float(body.shoulders[1])


def _without_spikes(values: Floats) -> Floats:
    padded = np.pad(values, 1, mode="edge")
    steady: Floats = np.median([padded[:-2], values, padded[2:]], axis=0)
    return steady


def latest_descent(moments: Sequence[Moment]) -> Descent | None:
    """The fastest recent descent that has left them lower than they were."""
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
    start = lead_in[levels[lead_in] <= levels[lead_in].min() + NEAR_TOP * torsos[first]][-1]
    steps = np.diff(times[start:]).clip(max=UNSEEN_COUNTS_S)
    on_the_way = np.cumprod([not moment.posture.is_down for moment in list(moments)[start:-1]])
    return Descent(
        highest=moments[lead_in[levels[lead_in].argmin()]],
        start=moments[start],
        drop=float((levels[-1] - levels[lead_in].min()) / torsos[first]),
        speed=float(speeds[first, last]),
        took_s=float(steps @ on_the_way),
        walk=_walking_speed(moments, moments[start].time_s),
    )


def _walking_speed(moments: Sequence[Moment], start_s: float) -> float:
    """Head and feet both move down the picture in a walk. In a fall only the head does."""
    upright = [
        moment.body
        for moment in moments
        # Where the feet are out of the picture, the descent itself would pass for walking.
        if moment.posture.is_up
        and start_s - 1 <= moment.time_s <= start_s + (-0.2 if moment.body.cut_below else 0.8)
    ]
    if len(upright) < 2:
        return 0.0
    before, after = upright[0], upright[-1]
    head, feet = after.top - before.top, after.bottom - before.bottom
    moved = head if before.cut_below or after.cut_below else min(head, feet)
    return max(moved, 0) / before.torso / max(after.time_s - before.time_s, SPAN_S)
