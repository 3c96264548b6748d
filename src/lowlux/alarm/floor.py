"""Watches for people on the floor, and keeps one incident for each, whatever their track id."""

from collections.abc import Set

from lowlux.alarm.body import CLEAR_SCORE
from lowlux.alarm.cast import SAME_PLACE, VANISHED_S, Cast, overlap
from lowlux.alarm.descent import latest_descent
from lowlux.alarm.evidence import (
    Drop,
    drop_out_of_sight,
    drop_past_edge,
    drop_to_floor,
    recognised_drop,
)
from lowlux.alarm.history import History
from lowlux.alarm.incident import Incident
from lowlux.alarm.ledger import Ledger
from lowlux.alarm.ownership import find_owner, is_covered_by, is_double, lies_at, note_helpers
from lowlux.alarm.verdict import Verdict
from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Camera

MAX_STEP_S = 1.0  # a longer gap between frames is no evidence of what happened in it
SINKING = 0.4  # torsos
MAX_HELD = 8


class FloorWatch:
    def __init__(self, cast: Cast, camera: Camera) -> None:
        self._cast, self._timers, self._sensitivity = cast, camera.timers, camera.sensitivity
        self._incidents: list[Incident] = []

    @property
    def held(self) -> set[int]:
        """The tracks that must outlive being unseen: those on the floor, or under a blanket."""
        resting = [id for id, h in self._cast.histories.items() if h.rested and h.latest.rest_zone]
        return {*[incident.track for incident in self._incidents][-MAX_HELD:], *resting[-MAX_HELD:]}

    @property
    def suspects(self) -> set[int]:
        """The tracks that are worth a turned look if the network struggles with them."""
        low = {id for id, history in self._cast.histories.items() if self._may_be_down(history)}
        return low | self.held

    def update(self, step_s: float, counted: Set[int], zones: ZoneMap, ledger: Ledger) -> None:
        """Moves every incident on. Only `counted` tracks can start one."""
        cast = self._cast
        # Incidents whose own track is plainly there choose first.
        for incident in sorted(self._incidents, key=lambda i: not lies_at(cast, i.track, i)):
            note_helpers(cast, incident)
            incident.track = find_owner(cast, incident, self._owners)
            if incident.track in cast.histories:
                incident.hear(cast.time_s, cast.histories[incident.track])
                if incident.lacks_the_rules:
                    history, drop = self._by_the_rules(incident.track, zones)
                    if drop:
                        incident.back_up(drop, history.latest)
            if incident.track in cast.seen:
                incident.see(cast.histories[incident.track], step_s)
            else:
                incident.miss(cast.time_s, step_s, zones)
        for id in sorted(counted - self._owners):
            self._consider(id, zones)
        self._retire_superseded()
        for incident in self._incidents:
            incident.is_over |= any(is_double(incident, other) for other in self._incidents)
            incident.report(cast.time_s, zones, ledger)
        self._incidents = [incident for incident in self._incidents if not incident.is_over]

    def dismiss(self, event: int) -> None:
        for incident in self._incidents:
            incident.dismiss(event)

    @property
    def _owners(self) -> set[int]:
        return {incident.track for incident in self._incidents}

    def _consider(self, id: int, zones: ZoneMap) -> None:
        history, drop = self._by_the_rules(id, zones)
        drop = drop or recognised_drop(self._cast.histories[id])
        on_floor = id in self._cast.seen and history.latest.on_floor
        if (on_floor or drop) and not any(
            is_covered_by(self._cast, id, i) for i in self._incidents
        ):
            verdict = Verdict(self._sensitivity)
            self._incidents.append(Incident(id, history, drop, self._timers, verdict))

    def _by_the_rules(self, id: int, zones: ZoneMap) -> tuple[History, Drop | None]:
        """Their drop, if any, and the history in which it was found."""
        history = self._cast.histories[id]
        unseen_s = self._cast.time_s - history.latest.time_s
        if unseen_s == 0:
            if history.latest.on_floor and not history.latest.overruled:
                return history, drop_to_floor(history)
            return history, drop_past_edge(history, zones)
        if VANISHED_S <= unseen_s < VANISHED_S + MAX_STEP_S:
            history = history.without_shadows()
            return history, drop_out_of_sight(history, zones)
        return history, None

    def _retire_superseded(self) -> None:
        """A newer fall on the very spot takes the place of one whose person is long unseen."""
        for old in self._incidents:
            old.is_over |= any(
                new.has_fallen
                and not new.is_over
                and new.track not in old.helpers
                and new.start_s > old.latest.time_s + self._timers.person_down_s
                and overlap(new.place.body, old.place.body) > SAME_PLACE
                for new in self._incidents
            )

    def _may_be_down(self, history: History) -> bool:
        latest, unseen_s = history.latest, self._cast.time_s - history.latest.time_s
        if not latest.posture.is_up:
            return True
        if unseen_s > VANISHED_S / 2:
            return not latest.body.at_edge
        if latest.body.score > CLEAR_SCORE and not unseen_s:
            return False
        descent = latest_descent(history.moments)
        return descent is not None and descent.sank > SINKING
