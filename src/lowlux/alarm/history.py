"""One person's last few seconds, as the fall rules see them."""

import copy
import itertools
import math
from collections import deque
from dataclasses import dataclass, replace

from lowlux.action.reading import Reading
from lowlux.alarm.body import TRUSTED_SCORE, Body
from lowlux.alarm.heights import read_heights
from lowlux.alarm.outline import after_buckling, buckles, read_outline, topples
from lowlux.alarm.posture import Posture, describe, read_posture
from lowlux.alarm.zones import ZoneMap
from lowlux.core.geometry import centre

WINDOW_S = 5.0
STANDING_MEMORY_S = 0.7
SETTLED_S = 0.6
WALKED = 0.6  # torsos within that time
RISEN_BY, FULL_HEIGHT = 0.6, 0.85  # torsos, and a share of their greatest height
SURE_SIGHTINGS = 2
LEVEL_THIGH = 0.5  # torsos from hips down to knees
REST_MARGIN, SAME_FOOTING = 0.1, 0.4  # torsos


@dataclass(frozen=True, eq=False)
class Moment:
    """One sighting, its posture, that posture in words, and the rest zone it was in.

    `overruled` is set where the recogniser has them on the floor, and the posture does not.
    """

    body: Body
    posture: Posture
    words: str
    rest_zone: str | None
    overruled: bool = False

    @property
    def time_s(self) -> float:
        return self.body.time_s

    @property
    def is_surely_standing(self) -> bool:
        return self.posture is Posture.STANDING and self.body.score >= TRUSTED_SCORE

    @property
    def on_floor(self) -> bool:
        return (self.posture.is_down or self.overruled) and self.rest_zone is None


class History:
    """Recent moments, and the older ones that they are compared with.

    Attributes:
        origin: The id of the first of the tracks that this person has had.
        stood: How they looked when last seen standing.
        up: The same when last upright, which may be seated, or as a silhouette.
        buckled: They have folded since then.
        rested: The last time that they lay or sat in a rest zone, unless they stood up since.
        reading: The recogniser's latest opinion, if it has one.
        seems_fallen: That alone would be enough for a fall, and nothing seen speaks against it.
    """

    def __init__(self, origin: int) -> None:
        self.origin = origin
        self.moments: deque[Moment] = deque()
        self.stood: Body | None = None
        self.up: Body | None = None
        self.buckled = False
        self.rested: Moment | None = None
        self.reading: Reading | None = None
        self.seems_fallen = False

    @property
    def latest(self) -> Moment:
        return self.moments[-1]

    def add(self, body: Body, zones: ZoneMap) -> None:
        posture = self._read(body)
        rest_zone = _rest_zone(body, zones)
        moment = Moment(body, posture, describe(posture, body, self.stood), rest_zone)
        self.moments.append(moment)
        while self.moments[0].time_s < body.time_s - WINDOW_S:
            self.moments.popleft()
        if moment.is_surely_standing:
            self.stood = _highest(self.stood, body)
            self.rested = None
        elif all(_is_settled(m) for m in self.moments if m.time_s > body.time_s - SETTLED_S):
            self.rested = moment

    def hear(self, time_s: float, reading: Reading | None, needed: float, zones: ZoneMap) -> None:
        """A body that lies along the line of sight can read as upright. How it got there tells."""
        self.reading, latest = reading, self.latest
        self.seems_fallen = bool(reading and reading.fall_odds >= needed and not latest.rest_zone)
        if self.seems_fallen and not latest.posture.is_down:
            self.seems_fallen = not (self._walks or self._rose or is_in_exit(latest.body, zones))
            if self.seems_fallen and latest.time_s == time_s:
                self.moments[-1] = replace(latest, words="staying down", overruled=True)

    @property
    def _rose(self) -> bool:
        """The recogniser's opinion lags behind someone who gets straight up again.

        A body that rolls away from the camera also moves up the picture, but less, or is short.
        """
        bodies, now = [moment.body for moment in self.moments], self.latest.body
        top, height = min(body.top for body in bodies), max(body.height for body in bodies)
        for body in bodies[-SURE_SIGHTINGS:]:
            if body.top - top >= RISEN_BY * body.torso or body.height < FULL_HEIGHT * height:
                return False
        lower = (m for m in self.moments if m.body.top - now.top >= RISEN_BY * now.torso)
        return sum(moment.posture.is_down for moment in lower) >= SURE_SIGHTINGS

    @property
    def _walks(self) -> bool:
        now = self.latest
        lately = [m for m in self.moments if m.time_s >= now.time_s - SETTLED_S]
        way = math.dist(centre(lately[0].body.box), centre(now.body.box))
        return all(m.posture.is_up for m in lately) and way > WALKED * now.body.torso

    def continue_from(self, earlier: "History") -> None:
        self.moments.extendleft(reversed(earlier.moments))
        self.origin, self.stood, self.rested = earlier.origin, earlier.stood, earlier.rested
        self.up, self.buckled = earlier.up, earlier.buckled

    @property
    def may_end_in_shadow(self) -> bool:
        """Whether the latest silhouettes, should they fade, were only what someone left behind."""
        bodies = [moment.body for moment in self.moments]
        count = sum(1 for _ in itertools.takewhile(lambda body: body.silhouette, reversed(bodies)))
        return self.latest.body.may_be_shadow and not topples(bodies[-count - 1 :])

    def without_shadows(self) -> "History":
        """As it was before such silhouettes, for someone who has since vanished."""
        if not self.may_end_in_shadow:
            return self
        earlier = copy.copy(self)
        earlier.moments = self.moments.copy()
        while len(earlier.moments) > 1 and earlier.latest.body.may_be_shadow:
            earlier.moments.pop()
            earlier.buckled = False
        return earlier

    def _read(self, body: Body) -> Posture:
        if body.heights:
            return read_heights(body, body.heights, self.latest.posture if self.moments else None)
        if body.silhouette and not self.moments:
            posture = Posture.UPRIGHT  # no other shape starts a track
        elif body.silhouette:
            posture = read_outline(body, body.silhouette, self.up, self.latest.posture)
        else:
            posture = read_posture(body, self.stood)
        if self.up is not None:
            self.buckled |= buckles(body, self.up)
            if self.buckled:
                posture = after_buckling(posture, body, self.up)
        if posture.is_up:
            self.up, self.buckled = _highest(self.up, body), False
        return posture


def is_in_exit(body: Body, zones: ZoneMap) -> bool:
    return any(zones.find("exit", point) for point in (body.ground, body.middle))


def _highest(stood: Body | None, body: Body) -> Body:
    """The first part of a descent still reads as standing, and must not become the measure."""
    if stood is not None and stood.top < body.top:
        lately = body.time_s - stood.time_s < STANDING_MEMORY_S
        if lately or math.dist(body.ground, stood.ground) < SAME_FOOTING * stood.torso:
            return stood
    return body


def _rest_zone(body: Body, zones: ZoneMap) -> str | None:
    """The trunk of someone who sits on the floor against a bed covers it too. Their hips don't."""
    margin = REST_MARGIN * body.torso
    if body.pelvis is not None and not zones.find("rest", body.pelvis, margin):
        return None
    return zones.find("rest", body.middle, margin)


def _is_settled(moment: Moment) -> bool:
    """On the bed, rather than bending or kneeling in front of it."""
    body = moment.body
    if moment.rest_zone is None or moment.posture is Posture.SPRAWLED:
        return False
    if moment.posture is Posture.UPRIGHT and body.pelvis is not None and body.knees is not None:
        return bool(body.knees[1] - body.pelvis[1] < LEVEL_THIGH * body.torso)
    return moment.posture.is_down
