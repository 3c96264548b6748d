"""Follows people from frame to frame."""

import itertools
from collections.abc import Mapping, Sequence, Set

from lowlux.core.poses import Poses
from lowlux.core.track import Silhouette, Track
from lowlux.track.association import associate
from lowlux.track.person import START_SCORE, Person

# How long a track lasts unseen, and how long on a silhouette that does not stir.
UNCONFIRMED_S, CONFIRMED_S = (1.0, 4.0), (3.0, 120.0)
MAX_PEOPLE = 100


class Tracker:
    def __init__(self) -> None:
        self.people: list[Person] = []
        self._ids = itertools.count(1)

    def update(
        self,
        time_s: float,
        poses: Poses,
        held: Set[int] = frozenset(),
        silhouettes: Mapping[int, Silhouette] | None = None,
        strangers: Sequence[Silhouette] = (),
    ) -> list[Track]:
        """Everyone known after this frame, seen in it or not.

        Args:
            held: Ids to keep however long they are unseen, because they may be on the floor.
            silhouettes: By id. They carry those for whom `poses` has no skeleton.
            strangers: Shapes to follow, in case a skeleton is found on one later.
        """
        rows = dict(associate(self.people, poses, time_s))
        for index, person in enumerate(self.people):
            person.silhouette = None
            if (row := rows.get(index)) is not None:
                person.see(time_s, poses.boxes[row], float(poses.scores[row]), poses.keypoints[row])
            elif silhouettes and person.id in silhouettes:
                person.carry(time_s, silhouettes[person.id])
        self.people = [p for p in self.people if p.id in held or not _is_gone(p, time_s)]
        for row in sorted(set(range(len(poses))) - set(rows.values())):
            if poses.scores[row] >= START_SCORE and len(self.people) < MAX_PEOPLE:
                sighting = poses.boxes[row], float(poses.scores[row]), poses.keypoints[row]
                self.people.append(Person(next(self._ids), time_s, *sighting))
        for shape in strangers[: MAX_PEOPLE - len(self.people)]:
            self.people.append(Person.of_shape(next(self._ids), time_s, shape))
        return [person.as_track(time_s) for person in self.people]


def _is_gone(person: Person, time_s: float) -> bool:
    keep_s, carry_s = CONFIRMED_S if person.confirmed else UNCONFIRMED_S
    return time_s - person.last_seen_s > keep_s or time_s - person.vouched_s > carry_s
