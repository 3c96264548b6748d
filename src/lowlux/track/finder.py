"""Finds everyone in a frame, asking for closer looks where tracks or movement call for them."""

from collections.abc import Callable, Mapping, Sequence, Set

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame
from lowlux.core.geometry import area, containment, gap, iou, sides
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

SURE_SCORE = 0.65
BEYOND_DOUBT = 0.8
LIFELESS_DISCOUNT = 0.75
ALIVE_JOINTS = 0.6
KNOWN_IOU = 0.5
SWALLOWS_AREA = 2.0
FOLLOW_S = 3.0  # how long movement may lead the search away from where someone was last seen
TRAIL_S = 0.45


class Finder:
    def __init__(self) -> None:
        self._motion = Motion()
        self._newcomers = Newcomers()
        self._previous_s = -np.inf

    def find(
        self, frame: Frame, survey: Seen, ask: Ask, people: Sequence[Person], suspects: Set[int]
    ) -> Poses:
        """`suspects` are the ids of people who may be on the floor, or on their way there."""
        time_s, motion = frame.time_s, self._motion
        motion.update(frame)

        def adding(known: Poses, seen: Seen) -> Poses:
            if not seen:
                return known
            more = Poses.joined([usable(look, poses, frame.size) for look, poses in seen.items()])
            return merge([known, self._weighed(more, people)])

        def closer(looks: Sequence[Look]) -> Seen:
            return {look: closeups.plausible(look, poses) for look, poses in ask(looks).items()}

        found = adding(self._unmoved(people, time_s), survey)
        sure = found.boxes[found.scores >= SURE_SCORE]
        doubtful = _doubtful(people, found, time_s)
        self._follow_movement(doubtful, sure, time_s)
        followed = [p.sought_box for p in people if time_s - p.last_seen_s < closeups.EAGER_S]
        looks = self._newcomers.looks(frame, motion, np.vstack([sure, *followed]))
        found = adding(found, closer(looks + closeups.as_last_seen(doubtful, motion, time_s)))
        if any(person.id in suspects for person in doubtful):
            doubtful = [p for p in _doubtful(people, found, time_s) if p.id in suspects]
            found = adding(found, closer(closeups.turned(doubtful, motion, time_s)))
        self._previous_s = time_s
        return found

    def _unmoved(self, people: Sequence[Person], time_s: float) -> Poses:
        """Those whose latest close-up still holds."""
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
        unknown = ~(iou(poses.boxes, known) > KNOWN_IOU).any(axis=1)
        nested = containment(poses.boxes, known) > KNOWN_IOU
        swallows = nested & (area(poses.boxes)[:, None] > SWALLOWS_AREA * area(known))
        scores = poses.scores.copy()
        for row in np.flatnonzero(unknown & (scores < BEYOND_DOUBT)):
            joints = poses.keypoints[row, poses.keypoints[row, :, 2] >= SEEN, :2]
            reach = 0.03 * float(sides(poses.boxes[row]).max())
            if self._motion.share_new(joints, reach) < ALIVE_JOINTS:
                # Furniture is most often read as the huge body of someone's real head.
                scores[row] *= LIFELESS_DISCOUNT ** (3 if swallows[row].any() else 1)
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


def _doubtful(people: Sequence[Person], found: Poses, time_s: float) -> list[Person]:
    pairs = associate(people, found, time_s)
    sure = {index for index, row in pairs if found.scores[row] >= SURE_SCORE}
    return [person for index, person in enumerate(people) if index not in sure]
