"""Everyone's history, carried over when a person gets a new track id."""

from collections.abc import Mapping, Sequence

from lowlux.action.reading import Reading
from lowlux.alarm.body import Body
from lowlux.alarm.history import History
from lowlux.alarm.zones import ZoneMap
from lowlux.core.geometry import containment, gap
from lowlux.core.track import Track

VANISHED_S = 0.45
HANDOVER_S = 0.7  # how long two tracks of one person may overlap in time
SAME_PLACE = 0.6  # the share of the smaller box that lies in the larger
BODY_LENGTH = 3.0  # torsos


def overlap(first: Body, second: Body) -> float:
    return float(containment(first.box[None], second.box[None])[0, 0])


def is_beside(first: Body, second: Body, torsos: float) -> bool:
    return bool(gap(first.box[None], second.box[None])[0, 0] < torsos * second.torso)


class Cast:
    """The tracks as of the latest frame, their histories, and the ids of those seen in it."""

    def __init__(self) -> None:
        self.time_s = 0.0
        self.tracks: dict[int, Track] = {}
        self.histories: dict[int, History] = {}
        self.seen: set[int] = set()

    def observe(
        self, time_s: float, tracks: Sequence[Track], bodies: Mapping[int, Body], zones: ZoneMap
    ) -> list[tuple[int, int]]:
        """Records those seen in this frame. Returns the old and new id of anyone who got one."""
        before, histories = self.tracks, self.histories
        lost = {id: histories[id] for id in before if before[id].confirmed and id not in bodies}
        self.time_s, self.seen = time_s, set(bodies)
        self.tracks = {track.id: track for track in tracks}
        self.histories = {id: histories.get(id) or History(id) for id in self.tracks}
        for id, body in bodies.items():
            self.histories[id].add(body, zones)
        return [(old, id) for id in bodies if id not in before and (old := self._inherit(id, lost))]

    def hear(self, readings: Mapping[int, Reading], needed_odds: float, zones: ZoneMap) -> None:
        for id, history in self.histories.items():
            history.hear(self.time_s, readings.get(id), needed_odds, zones)

    def _inherit(self, id: int, lost: Mapping[int, History]) -> int | None:
        """A new track continues a lost one beside it, so that a drop is not forgotten."""
        history = self.histories[id]
        now = history.latest
        for old_id, earlier in lost.items():
            if now.posture.is_up:
                just_lost = now.time_s - earlier.latest.time_s < VANISHED_S
                continues = just_lost and overlap(now.body, earlier.latest.body) > SAME_PLACE
            else:
                continues = is_beside(now.body, earlier.latest.body, BODY_LENGTH / 2)
            if continues:
                history.continue_from(earlier)
                return old_id
        return None
