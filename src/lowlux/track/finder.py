"""Finds everyone in a frame, asking for closer looks where tracks or movement call for them."""

from collections.abc import Callable, Mapping, Sequence, Set

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame
from lowlux.core.geometry import area, gap, iou, sides
from lowlux.core.poses import Poses
from lowlux.core.skeleton import SEEN
from lowlux.pose.look import Look
from lowlux.track import closeups
from lowlux.track.association import associate
from lowlux.track.motion import Motion
from lowlux.track.newcomers import Newcomers
from lowlux.track.person import Person
from lowlux.track.sightings import MIN_SCORE, merge, usable

Seen = Mapping[Look, Poses]
Ask = Callable[[Sequence[Look]], Seen]

FAIR_SCORE, SURE_SCORE = 0.5, 0.65
BEYOND_DOUBT = 0.8
LIFELESS_DISCOUNT = 0.75
ALIVE_JOINTS = 0.6
KNOWN_IOU = 0.5
FOLLOW_S = 3.0  # how long movement may lead the search away from where someone was last seen
TRAIL_S = 0.45
SETTLED_S = 0.15


class Finder:
    def __init__(self) -> None:
        self._motion = Motion()
        self._newcomers = Newcomers()
        self._previous_s = -np.inf
        self._missed_whole: set[int] = set()

    def find(
        self, frame: Frame, survey: Seen, ask: Ask, people: Sequence[Person], suspects: Set[int]
    ) -> Poses:
        """`suspects` are the ids of people who may be on the floor, or on their way there."""
        time_s, motion = frame.time_s, self._motion
        motion.update(frame)

        def adding(known: Poses, seen: Seen) -> Poses:
            if not seen:
                return known
            more = Poses.joined([usable(look, p, frame.size) for look, p in seen.items() if len(p)])
            return merge([known, self._weighed(more, people)])

        def closer(looks: Sequence[Look]) -> Seen:
            return {look: closeups.plausible(look, poses) for look, poses in ask(looks).items()}

        found = adding(Poses.empty(), survey)
        scores = _best_scores(people, found, time_s)
        # A weak reading of someone upright will do. Of someone low, it is often a wrong one.
        enough = {p: SURE_SCORE if p.id in suspects else FAIR_SCORE for p in people}
        doubtful = [person for person in people if scores[person] < enough[person]]
        for person in set(people) - set(doubtful):
            person.looked_s = time_s
        if any(look.covers(frame.size) and not look.turns for look in survey):
            self._missed_whole = {p.id for p in people if p.confirmed and not scores[p]}
        found = merge([found, self._unmoved(doubtful, time_s)])
        sure = found.boxes[found.scores >= SURE_SCORE]
        self._follow_movement(doubtful, sure, time_s)
        followed = [p.sought_box for p in people if time_s - p.last_seen_s < closeups.EAGER_S]
        looks = self._newcomers.looks(frame, motion, np.vstack([sure, *followed]))
        looks += closeups.as_last_seen({p: scores[p] for p in doubtful}, motion, time_s)
        found = adding(found, closer(looks))
        if due := [
            p for p in doubtful if p.id in suspects and closeups.may_turn(p, motion, time_s)
        ]:
            scores = _best_scores(people, found, time_s)
            looks = closeups.turned([p for p in due if scores[p] < SURE_SCORE], time_s)
            found = adding(found, closer(looks))
        self._previous_s = time_s
        return found

    def are_settled(self, people: Sequence[Person], down: Set[int]) -> bool:
        """Whether there are people, and the whole picture would tell nothing new of them."""
        since_s = self._previous_s - SETTLED_S
        return any(person.confirmed for person in people) and all(
            person.id in down | self._missed_whole
            or closeups.is_still(person, self._motion, since_s)
            for person in people
        )

    def _unmoved(self, people: Sequence[Person], time_s: float) -> Poses:
        """Those whose latest good look still holds."""
        return Poses.joined(
            [
                Poses(person.box[None], np.array([person.score]), person.keypoints[None])
                for person in people
                if person.confirmed
                and person.last_seen_s == self._previous_s
                and closeups.needs_no_look(person, self._motion, time_s)
            ]
        )

    def _weighed(self, poses: Poses, people: Sequence[Person]) -> Poses:
        """Doubts a figure that appears where nobody was and nothing moved: it may be furniture."""
        known = np.array([person.box for person in people if person.confirmed]).reshape(-1, 4)
        if not (poses.scores < BEYOND_DOUBT).any():
            return poses
        unknown = ~(iou(poses.boxes, known) > KNOWN_IOU).any(axis=1)
        beside = gap(poses.boxes, known) == 0
        scores = poses.scores.copy()
        for row in np.flatnonzero(unknown & (scores < BEYOND_DOUBT)):
            joints = poses.keypoints[row, poses.keypoints[row, :, 2] >= SEEN, :2]
            reach = 0.03 * float(sides(poses.boxes[row]).max())
            if self._motion.share_new(joints, reach) < ALIVE_JOINTS:
                # Touching someone, it would draw their track away when they are hard to see.
                scores[row] *= LIFELESS_DISCOUNT ** (3 if beside[row].any() else 1)
        return Poses(poses.boxes, scores, poses.keypoints)[scores >= 0.8 * MIN_SCORE]

    def _follow_movement(self, people: Sequence[Person], others: Floats, time_s: float) -> None:
        """A falling body is often lost to the network, but its movement shows where it went."""
        lost = [p for p in people if time_s - FOLLOW_S < p.last_seen_s < self._previous_s]
        if not lost:
            return
        patches = self._motion.boxes(time_s - TRAIL_S, others)
        for person in lost:
            length = sides(patches).max(axis=1) / person.torso
            near = gap(person.sought_box[None], patches)[0] < person.torso / 2
            if len(trails := patches[near & (length > 1.5) & (length < 7)]):
                person.sought_box = trails[area(trails).argmax()]


def _best_scores(people: Sequence[Person], found: Poses, time_s: float) -> dict[Person, float]:
    """How well each person has been found so far."""
    rows = dict(associate(people, found, time_s))
    return {p: float(found.scores[rows[i]]) if i in rows else 0.0 for i, p in enumerate(people)}
