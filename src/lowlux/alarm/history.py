"""One person's last few seconds, as the fall rules see them."""

from collections import deque
from dataclasses import dataclass

from lowlux.alarm.body import Body
from lowlux.alarm.posture import Posture, describe, read_posture
from lowlux.alarm.zones import ZoneMap

WINDOW_S = 5.0
TRUSTED_SCORE = 0.5
REST_MARGIN = 0.1  # torsos


@dataclass(frozen=True, eq=False)
class Moment:
    """One sighting, its posture, that posture in words, and the rest zone it was in."""

    body: Body
    posture: Posture
    words: str
    rest_zone: str | None

    @property
    def time_s(self) -> float:
        return self.body.time_s

    @property
    def on_floor(self) -> bool:
        return self.posture.is_down and self.rest_zone is None


class History:
    """Recent moments, and the older ones that they are compared with.

    Attributes:
        origin: The id of the first of the tracks that this person has had.
        stood: How they looked when last seen standing.
        rested: The last time that they lay or sat in a rest zone, unless they stood up since.
    """

    def __init__(self, origin: int) -> None:
        self.origin = origin
        self.moments: deque[Moment] = deque()
        self.stood: Body | None = None
        self.rested: Moment | None = None

    @property
    def latest(self) -> Moment:
        return self.moments[-1]

    def add(self, body: Body, zones: ZoneMap) -> None:
        posture = read_posture(body, self.stood)
        rest_zone = zones.find("rest", body.middle, REST_MARGIN * body.torso)
        moment = Moment(body, posture, describe(posture, body, self.stood), rest_zone)
        self.moments.append(moment)
        while self.moments[0].time_s < body.time_s - WINDOW_S:
            self.moments.popleft()
        if posture is Posture.STANDING and body.score >= TRUSTED_SCORE:
            self.stood, self.rested = self._tallest_lately(), None
        elif rest_zone and _is_settled(moment, zones):
            self.rested = moment

    def continue_from(self, earlier: "History") -> None:
        self.moments.extendleft(reversed(earlier.moments))
        self.origin, self.stood, self.rested = earlier.origin, earlier.stood, earlier.rested

    def _tallest_lately(self) -> Body:
        """The first part of a descent still reads as standing, and must not become the measure."""
        now_s = self.latest.time_s
        standing = [
            moment.body
            for moment in self.moments
            if moment.posture is Posture.STANDING and moment.time_s > now_s - 0.7
        ]
        return min(standing, key=lambda body: body.top)


def _is_settled(moment: Moment, zones: ZoneMap) -> bool:
    """On the bed, rather than bending in front of it."""
    hips = moment.body.pelvis
    sits = moment.posture is Posture.UPRIGHT and hips is not None and zones.find("rest", hips)
    return moment.posture.is_down or bool(sits)
