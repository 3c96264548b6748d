"""One person's time on the floor, and the `fall` and `person_down` events that come of it."""

import numpy as np

from lowlux.alarm.body import TRUSTED_SCORE
from lowlux.alarm.evidence import (
    UNCLEAR_POSTURES,
    Drop,
    drop_to_floor,
    ended_on_furniture,
    flopped,
    recognised_drop,
)
from lowlux.alarm.history import RISEN_BY, History, Moment, is_in_exit
from lowlux.alarm.ledger import UNNUMBERED, Ledger
from lowlux.alarm.posture import Posture
from lowlux.alarm.verdict import WEIGHED_AFTER_S, Verdict
from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Timers
from lowlux.core.event import Event, Kind
from lowlux.core.geometry import centre

# How each second counts towards "stayed down". Readings of a fallen body flicker, so a
# contrary one sets the count back rather than clearing it.
UNSEEN_WEIGHT, AS_LOW_WEIGHT, STOOPED_WEIGHT, UP_WEIGHT = 0.85, 0.5, -0.4, -1.5
SILHOUETTE_WEIGHT = 0.6  # towards having been seen flat
DROP_PATIENCE_S = 5.0  # a drop that is not confirmed soon has nothing to do with what follows
STILL_LANDING_S = 0.6
CLEARLY_SEEN_S = 0.35
MIN_DOWN_SHARE = 1 / 3
MAX_CREDIT_S = 3.0
MIN_SEEN_DOWN_S = 2.0  # before `person_down`, unless a fall was raised
RISEN_FOR_S, RISES_WITHIN_S = 1.5, 6.0
MOVED_BY, WALKED_OFF, CRAWLED_BY = 1.2, 2.5, 3.0  # torsos
AS_LOW_WITHIN = 0.35  # torsos
GONE_AFTER_S, DISMISSED_AFTER_S = 2.0, 10.0
FADED_S = 0.8


class Incident:
    """Belongs to a place on the floor as much as to a track, since tracks can change.

    Attributes:
        place: The latest moment on the floor.
        latest: The latest moment of any kind.
        helpers: Tracks that were seen up while this person was seen down.
        helper_hidden: One of them has vanished at the place.
        is_over: Nothing came of it, or the person was seen to rise or leave.
    """

    _drop: Drop | None
    _dropped_s: float

    def __init__(
        self, track: int, history: History, drop: Drop | None, timers: Timers, verdict: Verdict
    ) -> None:
        self.track, moment = track, history.latest
        self.place = self.latest = self._landing = self._lowest = moment
        self.start_s = self._time_s = moment.time_s
        self.helpers: set[int] = set()
        self.helper_hidden = self.is_over = self._rose_in_view = self._flopped = False
        self._lay_flat = False
        self._timers, self._verdict = timers, verdict
        self._events: dict[Kind, int] = {}
        self._dismissed = False
        self._elapsed_s = self._credit_s = self._risen_s = 0.0
        self._seen_down_s = self._seen_flat_s = 0.0
        self._may_be_shadow = history.may_end_in_shadow
        # While down. Someone last seen upright may leave a shadow, whatever the recogniser says.
        went_down = moment.on_floor or bool(drop and drop.strength)
        self._had_skeleton = went_down and not moment.body.silhouette
        self._take(drop, moment.time_s)

    @property
    def is_raised(self) -> bool:
        return bool(self._events)

    @property
    def has_fallen(self) -> bool:
        return "fall" in self._events

    @property
    def lacks_the_rules(self) -> bool:
        """The recogniser saw a drop first. The rules may yet see it too."""
        return self._drop is not None and not self._drop.strength

    def back_up(self, drop: Drop, landing: Moment) -> None:
        """With the rules' drop. From here on it fares no worse than one that they began."""
        self._strengthen(drop)
        if not self.is_raised:
            self.place = self.latest = self._landing = landing
            self._credit_s = max(self._credit_s, 0)
            self._had_skeleton |= not landing.body.silhouette

    def hear(self, time_s: float, history: History) -> None:
        """The recogniser's opinion, which it has for a while of someone unseen too."""
        if self._drop is None and (drop := recognised_drop(history)):
            self._take(drop, time_s)
        if history.reading:
            self._verdict.hear(time_s, history.reading)
        # By the very last sighting, which `latest` may have left out as a shadow.
        self._flopped = self._drop is not None and flopped(self._drop, history.latest.body)

    def dismiss(self, event: int) -> None:
        self._dismissed |= event in self._events.values()

    def see(self, history: History, step_s: float) -> None:
        moment = self.latest = history.latest
        self._may_be_shadow = history.may_end_in_shadow
        if moment.on_floor or not self._rose_in_view:
            lately = moment.time_s - self.place.time_s < RISES_WITHIN_S
            misread = moment.overruled or (self.place.overruled and not self._has_moved(moment))
            self._rose_in_view = moment.posture.is_up and lately and not misread
        expired = moment.time_s > self._dropped_s + 2 * self._timers.fall_s + DROP_PATIENCE_S
        if self._drop and (expired or self._has_regained(history)):
            self._drop = None
        if moment.on_floor:
            self.place, self._risen_s = moment, 0.0
            self._lay_flat |= moment.posture in (Posture.LYING, Posture.COLLAPSED)
            self._had_skeleton |= not moment.body.silhouette
            self._lowest = max(self._lowest, moment, key=lambda low: low.body.middle[1])
            if not self._is_scrubbing:
                self._seen_down_s += step_s
            if moment.posture not in UNCLEAR_POSTURES:
                self._seen_flat_s += step_s * (SILHOUETTE_WEIGHT if moment.body.silhouette else 1)
            self._look_for_drop(history)
            self._count(step_s, 1, self._confirms_drop(moment))
        elif self._has_risen(moment):
            self._risen_s += step_s
            if self._verdict.excused:
                self._drop = None  # should they fall now, that is another one
            self._count(step_s, UP_WEIGHT)
        elif self._is_as_low(moment):
            weight = UNSEEN_WEIGHT if moment.body.silhouette else AS_LOW_WEIGHT
            self._count(step_s, weight, self._confirms_drop(self.place) and not self._only_stoops)
        elif moment.body.score < TRUSTED_SCORE or (
            moment.body.silhouette and not moment.posture.is_up
        ):
            self._count(step_s, 0)
        else:
            self._count(step_s, UP_WEIGHT if moment.posture.is_up else STOOPED_WEIGHT)
        self.is_over |= self._risen_s >= RISEN_FOR_S

    def miss(self, time_s: float, step_s: float, zones: ZoneMap) -> None:
        """Losing sight of someone ends nothing, unless they were on their way out."""
        body = self.latest.body
        self.is_over |= self._dismissed and time_s - body.time_s >= DISMISSED_AFTER_S
        still_down = self.latest is self.place or self._is_as_low(self.latest)
        if self._may_be_shadow and not self._had_skeleton and not self.is_raised:
            self.is_over |= time_s - body.time_s >= FADED_S
            return
        self._count(
            step_s,
            UNSEEN_WEIGHT if still_down else STOOPED_WEIGHT,
            self._confirms_drop(self.latest),
        )
        if time_s - body.time_s < GONE_AFTER_S:
            return
        way_out = body.at_edge or is_in_exit(body, zones)
        crawled = _torsos_between(self._landing, self.latest) >= CRAWLED_BY
        walked = self._has_risen(self.latest) and (way_out or self._risen_s >= RISEN_FOR_S / 2)
        glimpse = self._drop is None and not self._is_surely_down
        self.is_over |= (way_out and crawled) or walked or (glimpse and not self.is_raised)

    def report(self, time_s: float, zones: ZoneMap, ledger: Ledger) -> None:
        """Raises the events that are due, or ends them all."""
        if self.is_over:
            for id in self._events.values():
                ledger.close(id, time_s)
            return
        self._elapsed_s += 0 if self._is_scrubbing else time_s - self._time_s
        self._time_s = time_s
        if (drop := self._drop) and not self.has_fallen and self._is_fall(drop):
            reason, confidence = (
                f"{drop.words}, then {self._state_words(time_s)}",
                self._verdict.confidence,
            )
            self._raise("fall", drop.start_s, time_s, confidence, reason, zones, ledger)
        proven = self.has_fallen or self._is_surely_down
        due = self._elapsed_s >= self._timers.person_down_s and self._credit_s > 0
        seems_up = self._rose_in_view and self.latest.posture.is_up and self.latest.time_s == time_s
        if "person_down" not in self._events and proven and due and not seems_up:
            confidence = 1 - 0.4 / (1 + 2 * self._seen_down_s / max(self._elapsed_s, 1)) ** 2
            reason = f"on the floor for {self._elapsed_s:.0f} s, {self._state_words(time_s)}"
            self._raise("person_down", self.start_s, time_s, confidence, reason, zones, ledger)

    def _is_fall(self, drop: Drop) -> bool:
        """Whether they have stayed down, and the verdict bears the drop out."""
        down_s, wait_s = self._since_drop_s, self._timers.fall_s
        # By the clock, as doubtful readings slow `down_s` until the drop has left the window.
        age_s = self._time_s - self._dropped_s
        if (max(age_s, down_s) >= WEIGHED_AFTER_S or down_s >= wait_s) and not self._flopped:
            self._verdict.weigh(drop, looks_innocent=self._looks_innocent)
        return down_s >= wait_s and self._verdict.is_fall

    @property
    def _looks_innocent(self) -> bool:
        """On hands and knees, or on the way out of the picture, and never seen flat."""
        moment = self.latest
        leaving = (moment.body.cut_below or moment.body.cut_aside) and not moment.posture.is_down
        return (leaving or moment.posture is Posture.SPRAWLED) and not self._lay_flat

    @property
    def _is_surely_down(self) -> bool:
        return self._verdict.excused or self._seen_down_s >= self._needed_seen_s

    @property
    def _is_scrubbing(self) -> bool:
        """Hands and knees are no emergency, unless a drop or a spell of lying came first."""
        lay_first = self._drop or self.has_fallen or self._seen_flat_s >= self._needed_seen_s
        return self.place.posture is Posture.SPRAWLED and not lay_first

    @property
    def _only_stoops(self) -> bool:
        """A silhouette in full view that seldom reads as down is someone who bends or kneels."""
        body = self.latest.body
        seldom = self._seen_down_s < MIN_DOWN_SHARE * (body.time_s - self.start_s)
        return seldom and body.silhouette is not None and not body.is_scrap

    @property
    def _needed_seen_s(self) -> float:
        return min(MIN_SEEN_DOWN_S, self._timers.person_down_s / 2)

    def _has_regained(self, history: History) -> bool:
        """A drop to the picture's edge, or out of sight, after which they are seen much higher."""
        low, latest = self.place.body, list(history.moments)[-2:]
        higher = all(low.top - moment.body.top >= RISEN_BY * low.torso for moment in latest)
        return higher and not self._seen_down_s and latest[0].time_s > low.time_s

    def _look_for_drop(self, history: History) -> None:
        if self._drop is None or ended_on_furniture(self._drop, history):
            self._take(drop_to_floor(history), history.latest.time_s)
        elif self._since_drop_s < STILL_LANDING_S:
            self._strengthen(drop_to_floor(history))

    def _strengthen(self, drop: Drop | None) -> None:
        if self._drop and drop and drop.strength > self._drop.strength:
            self._drop = drop

    def _take(self, drop: Drop | None, time_s: float) -> None:
        self._drop, self._dropped_s, self._since_drop_s = drop, time_s, 0.0
        self._verdict.reopen()

    def _confirms_drop(self, moment: Moment) -> bool:
        if self._drop is None:
            return False
        return (
            self._seen_flat_s >= CLEARLY_SEEN_S or moment.posture not in self._drop.too_gentle_for
        )

    def _count(self, step_s: float, weight: float, confirms_drop: bool = False) -> None:
        if self.has_fallen or self._verdict.excused:
            weight = 1  # only rising undoes a fall
        self._credit_s = min(self._credit_s + weight * step_s, MAX_CREDIT_S)
        if confirms_drop or weight < 0:
            self._since_drop_s = max(self._since_drop_s + weight * step_s, 0)
        self.is_over |= self._credit_s < -0.5 and not self.is_raised

    def _is_as_low(self, moment: Moment) -> bool:
        """An unclear reading, of a body that was clearly down and has not come up since."""
        body, lay = moment.body, self.place.body
        if moment.rest_zone:
            return False
        if self._drop and body.is_scrap:
            return True
        was_down = self._seen_flat_s >= CLEARLY_SEEN_S or not self._landing.on_floor
        unmoved = body.top > lay.top - AS_LOW_WITHIN * lay.torso
        return was_down and unmoved and moment.posture is Posture.STOOPED

    def _has_risen(self, moment: Moment) -> bool:
        """A body lying towards the camera can be misread as standing, but its box stays put."""
        if moment.body.score < TRUSTED_SCORE or not (moment.posture.is_up or moment.rest_zone):
            return False
        if moment.body.is_scrap:
            return False
        if moment.body.silhouette and self.is_raised:
            # A helper's shape can join theirs, or stand in for one that cannot be seen.
            return self._rose_in_view and _torsos_between(self.place, moment) >= WALKED_OFF
        if not self._seen_down_s:
            return True  # they only dropped out of sight, and here they are
        return self._has_moved(moment)

    def _has_moved(self, moment: Moment) -> bool:
        # Someone lifted onto a bed counts as on the floor until they cross the zone's edge.
        # The same goes for someone who rises while the recogniser still has them down.
        before = self._lowest if moment.rest_zone or self.place.overruled else self.place
        rose = before.body.top - moment.body.top >= RISEN_BY * moment.body.torso
        return rose or _torsos_between(before, moment) >= MOVED_BY

    def _state_words(self, time_s: float) -> str:
        unseen = f"out of sight for {time_s - self.latest.time_s:.1f} s"
        if not self.place.on_floor:
            return unseen if time_s > self.latest.time_s else "staying low at the picture's edge"
        return self.place.words + (f", {unseen}" if time_s - self.latest.time_s > 1 else "")

    def _raise(
        self,
        kind: Kind,
        start_s: float,
        time_s: float,
        confidence: float,
        reason: str,
        zones: ZoneMap,
        ledger: Ledger,
    ) -> None:
        point = zones.as_fractions(self.place.body.middle)
        self._events[kind] = ledger.open(
            Event(
                UNNUMBERED, kind, start_s, time_s, confidence, reason, track=self.track, point=point
            )
        )


def _torsos_between(first: Moment, second: Moment) -> float:
    return float(np.hypot(*(centre(first.body.box) - centre(second.body.box)))) / second.body.torso
