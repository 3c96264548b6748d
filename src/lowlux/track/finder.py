"""Finds everyone in a frame, asking for closer looks where tracks or movement call for them."""

from collections.abc import Callable, Mapping, Sequence, Set

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.geometry import area, gap, iou, sides
from lowlux.core.poses import Poses
from lowlux.core.track import Silhouette
from lowlux.light.view import View
from lowlux.pose.look import Look
from lowlux.track import closeups
from lowlux.track.association import associate
from lowlux.track.credence import stands, weighed
from lowlux.track.economy import Company, Economy
from lowlux.track.highlights import emphasis, focus
from lowlux.track.motion import Motion
from lowlux.track.newcomers import Newcomers
from lowlux.track.person import EVEN_SCORE, Person
from lowlux.track.sightings import merge, usable
from lowlux.track.silhouettes import Silhouettes
from lowlux.track.survey import Advice

Seen = Mapping[Look, Poses]
Ask = Callable[[Sequence[Look]], Seen]

FAIR_SCORE, SURE_SCORE = 0.5, 0.65
MATCHING_IOU = 0.4
FOLLOW_S = 3.0  # how long movement may lead the search away from where someone was last seen
TRAIL_S = 0.45
SETTLED_S = 0.15
DISSOLVED_S = 0.35
SEARCH_S = (0.5, 3.2)  # after the background is learned anew: one sweep, once merging has settled


class Finder:
    def __init__(self, *, second_look: bool, silhouette: bool, economy: bool) -> None:
        self._second_look, self._silhouette = second_look, silhouette
        self._motion = Motion()
        self._silhouettes = Silhouettes(self._motion)
        self._newcomers = Newcomers()
        self.economy = Economy(self._motion, is_on=economy)
        self._previous_s = -np.inf
        self._missed_whole: set[int] = set()

    def find(
        self,
        view: View,
        survey: Seen,
        ask: Ask,
        people: Sequence[Person],
        suspects: Set[int],
        down: Set[int],
    ) -> tuple[Poses, dict[int, Silhouette]]:
        """Skeletons, and by id the silhouettes of those who are hard to see.

        `down` are the ids of people on the floor, and `suspects` of those who may be.
        """
        frame, time_s, motion = view.frame, view.time_s, self._motion
        motion.update(view)
        self._silhouettes.compare(view)
        self.economy.notice(frame)

        def adding(known: Poses, seen: Seen) -> Poses:
            if not seen:
                return known
            more = Poses.joined([usable(look, p, frame.size) for look, p in seen.items() if len(p)])
            return merge([known, weighed(more, people, motion, self._silhouettes, view)])

        def closer(looks: Sequence[Look]) -> Seen:
            if not self._second_look:
                return {}
            if view.night and looks and self._silhouette:
                senses = self._silhouettes
                change = emphasis(senses, people) if view.night.is_smoothed else None
                looks = closeups.at_night(looks, focus(senses, doubtful), change)
            elif view.night:
                looks = closeups.at_night(looks)
            return {look: closeups.plausible(look, poses) for look, poses in ask(looks).items()}

        is_seen_whole = any(look.covers(frame.size) and not look.turns for look in survey)
        found = adding(Poses.empty(), survey)
        if not is_seen_whole:
            looks = closeups.following(self.economy.followed, motion, time_s)
            found = adding(found, closer(looks))
        scores = _best_scores(people, found, time_s)
        # A weak reading of someone upright will do. Of someone low, it is often a wrong one.
        enough = {p: SURE_SCORE if p.id in suspects else FAIR_SCORE for p in people}
        doubtful = [person for person in people if scores[person] < enough[person]]
        if view.night:
            # Many things then look faintly like someone standing. None gets a look until it moves.
            stirred = self._silhouettes.fixtures.has_stirred
            doubtful = [p for p in doubtful if stirred(p) or not stands(p.box, p.keypoints)]
        for person in set(people) - set(doubtful):
            person.looked_s = time_s
        if is_seen_whole:
            self._missed_whole = {p.id for p in people if p.confirmed and not scores[p]}
        found = merge([found, self._unmoved(doubtful, time_s)])
        sure = found.boxes[found.scores >= SURE_SCORE]
        shapes = self._outline(view, doubtful, scores, down) if self._silhouette else {}
        self._follow_movement([p for p in doubtful if p.id not in shapes], sure, time_s)
        followed = [p.sought_box for p in people if time_s - p.last_seen_s < closeups.EAGER_S]
        explained = np.vstack([sure, *followed])
        looks = []
        if not self.economy.is_asleep:
            calm = self.economy.is_calm and bool(people)
            looks = self._newcomers.looks(frame, motion, explained, calm=calm)
        resting = {p for p in doubtful if self.economy.is_at_rest(p, time_s)}
        glimpsed = {p for p in resting if scores[p] or p.id in shapes}
        urgent = [p for p in doubtful if p not in glimpsed or not closeups.can_wait(p, time_s)]
        looks += closeups.as_last_seen({p: scores[p] for p in urgent}, motion, time_s)
        found = adding(found, closer(looks))
        low = (person for person in doubtful if person.id in suspects)
        if due := [p for p in low if closeups.may_turn(p, motion, time_s, at_rest=p in resting)]:
            scores = _best_scores(people, found, time_s)
            looks = closeups.turned([p for p in due if scores[p] < SURE_SCORE], time_s)
            found = adding(found, closer(looks))
        self._previous_s = time_s
        return _borne_out(found, people, shapes, time_s), shapes

    def strangers(self, view: View, found: Poses, people: Sequence[Person]) -> list[Silhouette]:
        """In the dark someone may fall before they have a skeleton, and get one on the floor."""
        if not (view.night and self._silhouette):
            return []
        stirred = [p.sought_box for p in people if self._silhouettes.fixtures.has_stirred(p)]
        believed = found.boxes[found.scores > EVEN_SCORE]
        return self._silhouettes.strangers(np.vstack([believed, *stirred]))

    def learn(self, people: Sequence[Person]) -> None:
        """Once per frame, when the tracker has placed everyone."""
        self._silhouettes.learn(people)

    def advice(self, view: View, people: Sequence[Person], down: Set[int]) -> Advice:
        """Once per frame, after `learn`."""
        moving = {
            person
            for person in people
            if person.id not in down | self._missed_whole
            and not closeups.is_still(person, self._motion, view.time_s - SETTLED_S)
        }
        is_empty = not any(person.confirmed for person in people)
        age_s = view.time_s - self._silhouettes.background.learned_s
        stirred = list(filter(self._silhouettes.fixtures.has_stirred, people))
        easy = [p for p in stirred if self._second_look and _is_sure(p, view.time_s)]
        fixtures = [person for person in people if person not in stirred]
        company = Company(stirred, fixtures, easy, moving if self._second_look else {*people}, down)
        ease = self.economy.ease(view, company, is_searching=is_empty and age_s < SEARCH_S[1])
        return Advice(
            settled=not is_empty and not moving,
            search=is_empty and self._second_look and SEARCH_S[0] < age_s < SEARCH_S[1],
            ease=ease,
            in_step=self.economy.is_in_step(view.time_s),
        )

    def _unmoved(self, people: Sequence[Person], time_s: float) -> Poses:
        """Those whose latest good look still holds."""
        return Poses.joined(
            [
                Poses(person.box[None], np.array([person.score]), person.keypoints[None])
                for person in people
                if person.confirmed
                and person.skeleton_s == self._previous_s
                and closeups.needs_no_look(person, self._motion, time_s)
            ]
        )

    def _outline(
        self, view: View, doubtful: Sequence[Person], scores: Mapping[Person, float], down: Set[int]
    ) -> dict[int, Silhouette]:
        """Their silhouettes by id. The search for each goes on from there."""
        shapes = {}
        others = [person.box for person in scores if person.confirmed and person not in doubtful]
        stirred = filter(self._silhouettes.fixtures.has_stirred, doubtful)
        for person in sorted(stirred, key=lambda person: not person.confirmed):
            taken = np.reshape(others, (-1, 4))
            shape = self._silhouettes.find(person, taken, is_down=person.id in down)
            lost = not scores[person] and view.time_s - person.skeleton_s > DISSOLVED_S
            if not shape and view.night and person.confirmed and lost:
                shape = self._silhouettes.find_remains(person, taken)
            if shape:
                shapes[person.id], person.sought_box = shape, shape.box
                others.append(shape.box)
        return shapes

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


def _is_sure(person: Person, time_s: float) -> bool:
    return person.confirmed and person.skeleton_s == time_s and person.score >= SURE_SCORE


def _borne_out(
    found: Poses, people: Sequence[Person], shapes: Mapping[int, Silhouette], time_s: float
) -> Poses:
    """Without the faint skeletons that are no match for their person's silhouette."""
    if not shapes or not (found.scores < FAIR_SCORE).any():
        return found
    kept = np.ones(len(found), bool)
    for index, row in associate(people, found, time_s):
        if (shape := shapes.get(people[index].id)) and found.scores[row] < FAIR_SCORE:
            kept[row] = iou(shape.box[None], found.boxes[[row]])[0, 0] > MATCHING_IOU
    return found[kept]


def _best_scores(people: Sequence[Person], found: Poses, time_s: float) -> dict[Person, float]:
    """How well each person has been found so far."""
    rows = dict(associate(people, found, time_s))
    return {p: float(found.scores[rows[i]]) if i in rows else 0.0 for i, p in enumerate(people)}
