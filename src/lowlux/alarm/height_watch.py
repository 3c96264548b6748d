"""`fall` and `person_down` for a depth camera. Heights leave far less doubt than skeletons do."""

import math
from collections.abc import Set
from dataclasses import dataclass, field

from lowlux.alarm.actions import BEGINS_AT
from lowlux.alarm.cast import VANISHED_S, Cast
from lowlux.alarm.evidence import Drop
from lowlux.alarm.floor import MAX_STEP_S
from lowlux.alarm.height_drops import drop_from_view, drop_in_view, heights_of, is_hidden_below
from lowlux.alarm.history import History, Moment, is_in_exit
from lowlux.alarm.incident import DISMISSED_AFTER_S, GONE_AFTER_S, RISEN_FOR_S
from lowlux.alarm.ledger import UNNUMBERED, Ledger
from lowlux.alarm.posture import Posture
from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Camera
from lowlux.core.actions import FALL
from lowlux.core.event import Event, Kind

LANDS_WITHIN_S, SURELY_SEEN_S, GLIMPSE_S = 1.5, 1.0, 0.35
# How time counts in postures that people also work in, unless a drop or lying came first.
BY_CHOICE = {Posture.SPRAWLED: 0.1, Posture.COLLAPSED: 0.3}
CRAWLED_M, SAME_PLACE_M = 1.5, 1.0


@dataclass(eq=False)
class _Spell:
    """One person's time on the floor.

    Attributes:
        place: Their latest moment there.
        landed_s: How long they have been seen there since they were last off it.
        waited_s: How much of `down_s` came before their drop.
    """

    start_s: float
    place: Moment
    landing: Moment
    drop: Drop | None
    down_s: float = 0
    seen_s: float = 0
    up_s: float = 0
    landed_s: float = 0
    waited_s: float = 0
    has_lain: bool = False
    is_dismissed: bool = False
    events: dict[Kind, int] = field(default_factory=dict)

    @property
    def is_serious(self) -> bool:
        return bool(self.drop or self.events)


class HeightWatch:
    """As `FloorWatch`."""

    def __init__(self, cast: Cast, camera: Camera) -> None:
        self._cast, self._timers = cast, camera.timers
        self._needed = 2 ** (0.5 - camera.sensitivity)  # of a drop's strength
        self._spells: dict[int, _Spell] = {}

    @property
    def held(self) -> set[int]:
        return set(self._spells)

    @property
    def suspects(self) -> set[int]:
        return self.held

    def update(self, step_s: float, counted: Set[int], zones: ZoneMap, ledger: Ledger) -> None:
        for id in sorted(counted - self.held):
            self._consider(id, zones)
        for id, spell in list(self._spells.items()):
            if id in self._cast.tracks and self._goes_on(id, spell, step_s, zones):
                self._report(id, spell, zones, ledger)
                continue
            for event in self._spells.pop(id).events.values():
                ledger.close(event, self._cast.time_s)

    def dismiss(self, event: int) -> None:
        for spell in self._spells.values():
            spell.is_dismissed |= event in spell.events.values()

    def _consider(self, id: int, zones: ZoneMap) -> None:
        history, time_s = self._cast.histories[id], self._cast.time_s
        latest = history.latest
        if id in self._cast.seen and latest.on_floor:
            for lost in self.held - self._cast.seen:
                if _metres_between(self._spells[lost].place, latest) < SAME_PLACE_M:
                    self._spells[id] = self._spells.pop(lost)
                    return
            self._spells[id] = _Spell(time_s, latest, latest, None)
        elif VANISHED_S <= time_s - latest.time_s < VANISHED_S + MAX_STEP_S and (
            drop := self._enough(history, drop_from_view(history, zones))
        ):
            self._spells[id] = _Spell(latest.time_s, latest, latest, drop, VANISHED_S)

    def _goes_on(self, id: int, spell: _Spell, step_s: float, zones: ZoneMap) -> bool:
        history = self._cast.histories[id]
        latest = history.latest
        # Once there is an alarm, it takes more to end it than to come up on an elbow or a knee.
        if spell.events and not (latest.on_floor or latest is spell.place or _has_risen(latest)):
            spell.down_s += step_s
        if unseen_s := self._cast.time_s - latest.time_s:
            spell.down_s += step_s * (latest is spell.place)
            return _may_lie_unseen(spell, latest, unseen_s, zones)
        if latest.on_floor:
            self._add_floor_time(spell, history, step_s)
            return True
        spell.landed_s = 0
        spell.up_s += step_s if _has_risen(latest) or not spell.is_serious else 0
        return spell.up_s < RISEN_FOR_S

    def _add_floor_time(self, spell: _Spell, history: History, step_s: float) -> None:
        latest = history.latest
        step_s *= 1 if spell.is_serious or spell.has_lain else BY_CHOICE.get(latest.posture, 1)
        spell.has_lain |= latest.posture is Posture.LYING
        spell.place, spell.up_s = latest, 0
        spell.down_s += step_s
        spell.seen_s += step_s
        spell.landed_s += step_s
        if spell.landed_s < LANDS_WITHIN_S and (
            drop := self._enough(history, drop_in_view(history))
        ):
            if spell.drop is None and spell.landed_s < spell.seen_s:  # the fall's wait begins now
                spell.waited_s = spell.down_s - spell.landed_s
            spell.drop = max(spell.drop or drop, drop, key=lambda each: each.strength)

    def _report(self, id: int, spell: _Spell, zones: ZoneMap, ledger: Ledger) -> None:
        time_s, place, drop = self._cast.time_s, spell.place, spell.drop
        words = f"{place.words} with the top {heights_of(place).top_m:.1f} m above the floor"
        if (unseen_s := time_s - self._cast.histories[id].latest.time_s) > 1:
            words = f"{words}, " * place.on_floor + f"out of sight for {unseen_s:.1f} s"
        due: dict[Kind, tuple[float, float, str]] = {}
        if drop and spell.down_s - spell.waited_s >= self._timers.fall_s - 1e-6:
            confidence = 1 / (1 + drop.strength**-3 / 2)
            due["fall"] = drop.start_s, confidence, f"{drop.words}, then {words}"
        if spell.down_s >= self._timers.person_down_s and (drop or spell.seen_s >= SURELY_SEEN_S):
            due["person_down"] = (
                spell.start_s,
                0.9,
                f"on the floor for {time_s - spell.start_s:.0f} s, {words}",
            )
        for kind, (start_s, confidence, reason) in due.items():
            if kind not in spell.events:
                point = zones.as_fractions(place.body.middle)
                event = Event(
                    UNNUMBERED, kind, start_s, time_s, confidence, reason, track=id, point=point
                )
                spell.events[kind] = ledger.open(event)

    def _enough(self, history: History, drop: Drop | None) -> Drop | None:
        """That drop if it is, or else one that the user's own model saw."""
        if drop and drop.strength >= self._needed:
            return drop
        if history.reading and history.reading.scores.get(FALL, 0) >= BEGINS_AT:
            return Drop(history.latest.time_s - 1, "moved as in a fall", 1)
        return None


def _has_risen(moment: Moment) -> bool:
    return moment.posture.is_up or moment.posture is Posture.RESTING or bool(moment.rest_zone)


def _may_lie_unseen(spell: _Spell, latest: Moment, unseen_s: float, zones: ZoneMap) -> bool:
    if spell.seen_s < GLIMPSE_S and not (spell.events or is_hidden_below(latest)):
        return unseen_s < VANISHED_S  # a leg that trailed past a door frame
    if spell.is_dismissed and unseen_s >= DISMISSED_AFTER_S:
        return False
    way_out = latest.body.at_edge or is_in_exit(latest.body, zones)
    left = latest.posture.is_up or _metres_between(spell.landing, latest) > CRAWLED_M
    glimpsed = not spell.is_serious and spell.seen_s < SURELY_SEEN_S
    return unseen_s < GONE_AFTER_S or not (glimpsed or (way_out and left))


def _metres_between(first: Moment, second: Moment) -> float:
    return math.dist(heights_of(first).place, heights_of(second).place)
