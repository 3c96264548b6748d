"""Follows figures from frame to frame, and decides which are people."""

import itertools
import math
from collections import deque
from collections.abc import Sequence, Set

import numpy as np
from scipy.optimize import linear_sum_assignment

from lowlux.core.arrays import Flags, Floats
from lowlux.depth.figures import LOW_M, PERSON_M2, PERSON_TOP_M, SLIM_M2, Figure

USUAL_STATURE_M, STATURES_M = 1.7, (1.45, 2.4)
WALKING_M_S, STRIDES_KEPT = 0.3, 100
MOVED_M, STIRRED_M, SIZED_SIGHTINGS = 0.3, 0.1, 3
FRESH_M, MOVING_SHARE = 0.06, 0.05
KEPT_S, UNCONFIRMED_KEPT_S = 3.0, 0.5
STANDS_STILL_S, TALL_M = 120.0, 1.5
REACH_M, REACH_M_S, MOST_REACH_M = 0.65, 1.5, 1.5
SIZE_COST, FRESH_BONUS, UNCONFIRMED_COST, NO_MATCH = 0.2, 0.5, 0.3, 100.0
MOST_STEP_S, SINKS_BY_M = 0.25, 0.5  # from one frame to the next
RISES_BY_M, COMPANY_M, EMPTY_SHARE = 0.35, 1.2, 0.85
MAX_PEOPLE = 30


class Person:
    """
    Attributes:
        stature_m: Their height when they walk. Shares of it need no exact unit or lens.
        missed_s: For how long frames have been analysed without them.
        has_company: Someone else was beside them when they were last seen, or since.
    """

    def __init__(self, id: int, time_s: float, figure: Figure) -> None:
        self.id, self.figure = id, figure
        self.first_seen_s = self.last_seen_s = self.stirred_s = time_s
        self.confirmed = self.has_company = False
        self.stature_m = USUAL_STATURE_M
        self._rest, self._travel = figure.centre, np.zeros(3)
        self._strides: deque[float] = deque(maxlen=STRIDES_KEPT)
        self._sized, self._tallest_m = 0, 0.0
        self.see(time_s, figure, is_moving=False)

    def see(self, time_s: float, figure: Figure, *, is_moving: bool) -> None:
        step_m = math.dist(figure.centre[:2], self.figure.centre[:2])
        if figure.top >= PERSON_TOP_M:
            self._tallest_m = max(self._tallest_m, min(figure.top, self.figure.top))
            if step_m > WALKING_M_S * (time_s - self.last_seen_s):
                self._strides.append(figure.top)
            strides = sorted(self._strides)
            walked_m = strides[3 * len(strides) // 4] if strides[10:] else self._tallest_m
            self.stature_m = min(max(walked_m, STATURES_M[0]), STATURES_M[1])
        if math.dist(figure.centre, self._rest) > STIRRED_M:
            self._rest, self.stirred_s = figure.centre, time_s
        # Furniture that was shifted appears in its new place, but is not seen to get there.
        self._sized += figure.is_person_sized
        self._travel += is_moving * (figure.centre - self.figure.centre)
        self.confirmed |= math.hypot(*self._travel) > MOVED_M and self._sized >= SIZED_SIGHTINGS
        has_come_down = bool(self._travel[2] < -MOVED_M)  # as out of bed, without ever standing
        self.confirmed |= has_come_down and figure.area >= PERSON_M2
        self.missed_s = 0.0
        self.figure, self.last_seen_s, self.has_company = figure, time_s, False

    def is_fixture(self, time_s: float) -> bool:
        """Nobody stands so still, so it is a door or a ladder. Or it is what they left behind."""
        is_unlikely = self.figure.top > TALL_M or self.figure.area < SLIM_M2
        return is_unlikely and time_s - self.stirred_s > STANDS_STILL_S


class People:
    def __init__(self) -> None:
        self.all: list[Person] = []
        self._ids, self._time_s = itertools.count(1), 0.0

    def update(
        self,
        time_s: float,
        figures: Sequence[Figure],
        held: Set[int],
        nearer_m: Floats,
        bare: Flags,
    ) -> None:
        """
        Args:
            held: Ids to keep however long they are unseen, because they may be on the floor.
            nearer_m: How much nearer each pixel is than in the frame before, flat.
            bare: The pixels that show the room.
        """
        fresh = [_fresh_share(nearer_m[figure.pixels]) for figure in figures]
        costs = np.reshape(
            [self._costs(person, figures, time_s, fresh, held) for person in self.all],
            (len(self.all), len(figures)),
        )
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        owners = {int(column): row for row, column in pairs if costs[row, column] < NO_MATCH}
        for person in self.all:
            person.missed_s += min(time_s - self._time_s, MOST_STEP_S)
        self._time_s = time_s
        for column, row in owners.items():
            self.all[row].see(time_s, figures[column], is_moving=fresh[column] > MOVING_SHARE)
        for person in self.all:
            person.has_company |= person.missed_s < 1 and self._is_beside(person)
        self.all = [person for person in self.all if _stays(person, time_s, held, bare)]
        new = sorted(
            (figure for column, figure in enumerate(figures) if column not in owners),
            key=lambda figure: -figure.area,
        )
        self.all += [Person(next(self._ids), time_s, f) for f in new[: MAX_PEOPLE - len(self.all)]]

    def _is_beside(self, person: Person) -> bool:
        return any(
            math.dist(other.figure.centre[:2], person.figure.centre[:2]) < COMPANY_M
            for other in self.all
            if other.confirmed and other is not person and other.last_seen_s >= person.last_seen_s
        )

    def _costs(
        self,
        person: Person,
        figures: Sequence[Figure],
        time_s: float,
        fresh: Sequence[float],
        held: Set[int],
    ) -> Floats:
        was, unseen_s = person.figure, time_s - person.last_seen_s
        # Whoever stands where someone lay may be a helper, unless they were seen to rise.
        stays_low = person.id in held and (person.has_company or person.missed_s > 1)
        costs = np.full(len(figures), NO_MATCH)
        for column, figure in enumerate(figures):
            apart_m = math.dist(figure.centre, was.centre)
            if apart_m > min(REACH_M + REACH_M_S * unseen_s, MOST_REACH_M):
                continue
            if stays_low and figure.top > max(was.top + RISES_BY_M, PERSON_TOP_M):
                continue
            # A pet, or something put down, must not inherit from someone who has just left.
            is_small = not figure.is_person_sized and figure.area < PERSON_M2
            is_sudden = was.top - figure.top > SINKS_BY_M or (
                person.missed_s and figure.top < LOW_M
            )
            if person.confirmed and person.id not in held and is_small and is_sudden:
                continue
            # Where someone parts from a door or a chair, they are the part that moves.
            costs[column] = (
                apart_m
                + SIZE_COST * abs(math.log(figure.area / was.area))
                - FRESH_BONUS * fresh[column] * (person.confirmed and not is_small)
                + UNCONFIRMED_COST * (not person.confirmed and not is_small)
            )
        return costs


def _fresh_share(nearer_m: Floats) -> float:
    """Part of a still thing gets farther too, when someone has passed in front of it."""
    nearer, farther = float((nearer_m > FRESH_M).mean()), float((nearer_m < -FRESH_M).mean())
    return max(nearer, 2 * farther - 1)


def _stays(person: Person, time_s: float, held: Set[int], bare: Flags) -> bool:
    unseen_s = time_s - person.last_seen_s
    if unseen_s <= (KEPT_S if person.confirmed else UNCONFIRMED_KEPT_S):
        return True
    was_helped_away = person.has_company and bare[person.figure.pixels].mean() > EMPTY_SHARE
    return person.id in held and not was_helped_away
