"""Watches for people on the floor, and keeps one incident for each, whatever their track id."""

from collections.abc import Mapping, Sequence, Set

from lowlux.alarm.body import Body
from lowlux.alarm.descent import latest_descent
from lowlux.alarm.evidence import drop_out_of_sight, drop_past_edge, drop_to_floor
from lowlux.alarm.history import History
from lowlux.alarm.incident import Incident
from lowlux.alarm.ledger import Ledger
from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Timers
from lowlux.core.geometry import containment, gap
from lowlux.core.track import Track

VANISHED_S = 0.45
MAX_STEP_S = 1.0  # a longer gap between frames is no evidence of what happened in it
SAME_PLACE = 0.6  # the share of the smaller box that lies in the larger
SWAP_S = 3.0  # a body that was seen this lately has not been replaced by another
HANDOVER_S = 0.7  # how long two tracks of one person may overlap in time
SINKING = 0.4  # torsos
BODY_LENGTH = 3.0
MAX_HELD = 8


class FloorWatch:
    def __init__(self, timers: Timers) -> None:
        self._timers = timers
        self._histories: dict[int, History] = {}
        self._incidents: list[Incident] = []
        self._tracks: dict[int, Track] = {}
        self._time_s = 0.0

    @property
    def held(self) -> set[int]:
        """The tracks that must outlive being unseen: those on the floor, or under a blanket."""
        resting = [id for id, history in self._histories.items() if history.latest.rest_zone]
        resting = [id for id in resting if self._histories[id].rested]
        return {*[i.track for i in self._incidents][-MAX_HELD:], *resting[-MAX_HELD:]}

    @property
    def suspects(self) -> set[int]:
        """The tracks that are worth a turned look if the network struggles with them."""
        low = {id for id, history in self._histories.items() if self._may_be_down(history)}
        return low | self.held

    def posture_of(self, track: int) -> str:
        return self._histories[track].latest.posture.value

    def observe(
        self, time_s: float, tracks: Sequence[Track], bodies: Mapping[int, Body], zones: ZoneMap
    ) -> list[tuple[int, int]]:
        """Records those seen in this frame. Returns the old and new id of anyone who got one."""
        self._time_s = time_s
        before, histories = self._tracks, self._histories
        lost = {id: histories[id] for id in before if before[id].confirmed and id not in bodies}
        self._tracks = {track.id: track for track in tracks}
        self._histories = {id: histories.get(id) or History(id) for id in self._tracks}
        for id, body in bodies.items():
            self._histories[id].add(body, zones)
        return [(old, id) for id in bodies if id not in before and (old := self._inherit(id, lost))]

    def judge(self, step_s: float, counted: Set[int], zones: ZoneMap, ledger: Ledger) -> None:
        """Moves every incident on. Only `counted` tracks can start one."""
        time_s = self._time_s
        free = {id for id, track in self._tracks.items() if track.last_seen_s == time_s}
        # Incidents whose own track is plainly there choose first.
        for incident in sorted(self._incidents, key=lambda i: not self._lies_at(i.track, i)):
            self._reassign(incident, free)
            if incident.track in free:
                free.remove(incident.track)
                incident.see(self._histories[incident.track], step_s)
            else:
                incident.miss(time_s, step_s, zones)
        for id in sorted(counted - {incident.track for incident in self._incidents}):
            self._consider(id, zones)
        for incident in self._incidents:
            incident.report(time_s, zones, ledger)
        self._incidents = [incident for incident in self._incidents if not incident.is_over]

    def _consider(self, id: int, zones: ZoneMap) -> None:
        history = self._histories[id]
        unseen_s = self._time_s - history.latest.time_s
        on_floor, drop = unseen_s == 0 and history.latest.on_floor, None
        if unseen_s == 0:
            drop = drop_to_floor(history) if on_floor else drop_past_edge(history, zones)
        elif VANISHED_S <= unseen_s < VANISHED_S + MAX_STEP_S:
            drop = drop_out_of_sight(history, zones)
        if not (on_floor or drop):
            return
        if not any(
            self._is_same_body(history.latest.body, incident) or self._is_heir(id, incident)
            for incident in self._incidents
        ):
            self._incidents.append(Incident(id, history.latest, drop, self._timers))

    def _is_heir(self, id: int, incident: Incident) -> bool:
        """Whether this track and the incident's are one person, lost and found again."""
        ours, theirs = self._histories.get(incident.track), self._histories[id]
        if ours is None or ours.origin != theirs.origin:
            return False
        return min(ours.latest.time_s, theirs.latest.time_s) < self._time_s - VANISHED_S / 2

    def _is_same_body(self, body: Body, incident: Incident) -> bool:
        lately = self._time_s - incident.place.time_s < SWAP_S
        return lately and _overlap(body, incident.place.body) > SAME_PLACE

    def _lies_at(self, id: int, incident: Incident) -> bool:
        if id not in self._histories:
            return False
        moment = self._histories[id].latest
        here = moment.time_s == self._time_s and moment.on_floor
        return here and _overlap(moment.body, incident.place.body) > SAME_PLACE / 2

    def _reassign(self, incident: Incident, free: Set[int]) -> None:
        """Gives the incident to another track, if that is where its person now is."""
        if self._lies_at(incident.track, incident):
            return
        owners = {other.track for other in self._incidents}
        others = [track for id, track in self._tracks.items() if id not in owners]
        for track in others:
            if track.id in free and self._lies_at(track.id, incident):
                history = self._histories[track.id]
                # An old, unseen incident must not swallow someone else's fall on the same spot.
                swapped = self._is_same_body(history.latest.body, incident)
                if swapped or track.first_seen_s > self._time_s - HANDOVER_S:
                    incident.track = track.id
                    return
        for track in others:
            if self._takes_over(track, incident, free):
                incident.track = track.id
                return

    def _takes_over(self, track: Track, incident: Incident, free: Set[int]) -> bool:
        body = self._histories[track.id].latest.body
        if not track.confirmed:
            return False
        if incident.track not in free:
            return track.id in free and self._reappears_as(track, incident)
        # A helper's track vanishes just as ours is suddenly upright: the ids were swapped.
        ours = self._histories[incident.track].latest
        vanished = track.id not in free and self._time_s - track.last_seen_s < HANDOVER_S
        sudden = incident.latest.on_floor and ours.posture.is_up
        return vanished and sudden and _overlap(ours.body, body) > SAME_PLACE

    def _reappears_as(self, track: Track, incident: Incident) -> bool:
        history, was = self._histories[track.id], incident.latest.body
        body = history.latest.body
        if track.first_seen_s <= was.time_s:
            return False
        if history.latest.on_floor:
            never_up = history.stood is None or history.stood.time_s <= was.time_s
            return never_up and _is_beside(body, was, BODY_LENGTH)
        # They rise under a new id. A helper was seen before, or comes in from the edge.
        entered = history.moments[0].body.at_edge and not was.at_edge
        is_new = track.first_seen_s > self._time_s - 2 * HANDOVER_S
        return is_new and not entered and _is_beside(history.moments[0].body, was, 0.3)

    def _inherit(self, id: int, lost: Mapping[int, History]) -> int | None:
        """A new track continues a lost one beside it, so that a drop is not forgotten."""
        history = self._histories[id]
        now = history.latest
        for old_id, earlier in lost.items():
            if now.posture.is_up:
                just_lost = now.time_s - earlier.latest.time_s < VANISHED_S
                continues = just_lost and _overlap(now.body, earlier.latest.body) > SAME_PLACE
            else:
                continues = _is_beside(now.body, earlier.latest.body, BODY_LENGTH / 2)
            if continues:
                history.continue_from(earlier)
                return old_id
        return None

    def _may_be_down(self, history: History) -> bool:
        latest = history.latest
        if not latest.posture.is_up:
            return True
        if self._time_s - latest.time_s > VANISHED_S / 2:
            return not latest.body.at_edge
        if latest.body.score > 0.65 and latest.time_s == self._time_s:
            return False
        descent = latest_descent(history.moments)
        return descent is not None and descent.sank > SINKING


def _overlap(first: Body, second: Body) -> float:
    return float(containment(first.box[None], second.box[None])[0, 0])


def _is_beside(first: Body, second: Body, torsos: float) -> bool:
    return bool(gap(first.box[None], second.box[None])[0, 0] < torsos * second.torso)
