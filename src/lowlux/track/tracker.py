"""Follows people from frame to frame."""

import itertools
from collections.abc import Set

from lowlux.core.poses import Poses
from lowlux.core.track import Track
from lowlux.track.association import associate
from lowlux.track.person import Person

START_SCORE = 0.4
KEEP_UNCONFIRMED_S = 0.5
KEEP_LOST_S = 3.0
MAX_PEOPLE = 100


class Tracker:
    def __init__(self) -> None:
        self.people: list[Person] = []
        self._ids = itertools.count(1)

    def update(self, time_s: float, poses: Poses, held: Set[int] = frozenset()) -> list[Track]:
        """Everyone known after this frame, seen in it or not.

        Args:
            held: Ids to keep however long they are unseen, because they may be on the floor.
        """
        rows = dict(associate(self.people, poses, time_s))
        for index, row in rows.items():
            sighting = poses.boxes[row], float(poses.scores[row]), poses.keypoints[row]
            self.people[index].see(time_s, *sighting)
        self.people = [p for p in self.people if p.id in held or not _is_gone(p, time_s)]
        for row in sorted(set(range(len(poses))) - set(rows.values())):
            if poses.scores[row] >= START_SCORE and len(self.people) < MAX_PEOPLE:
                sighting = poses.boxes[row], float(poses.scores[row]), poses.keypoints[row]
                self.people.append(Person(next(self._ids), time_s, *sighting))
        return [person.as_track(time_s) for person in self.people]


def _is_gone(person: Person, time_s: float) -> bool:
    return time_s - person.last_seen_s > (KEEP_LOST_S if person.confirmed else KEEP_UNCONFIRMED_S)
