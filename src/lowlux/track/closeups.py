"""Enlarged, turned looks at people whom the whole picture shows badly or not at all.

Pose networks learn from upright people. Turned upright, a body on the floor is found again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lowlux.core.anatomy import trunk_lean_deg
from lowlux.core.arrays import Floats
from lowlux.core.geometry import centre, sides
from lowlux.core.poses import Poses
from lowlux.pose.look import Look
from lowlux.track.motion import Motion
from lowlux.track.person import Person

CLOSEUP_SIDE = 256
SMALL_CLOSEUP_SIDE = 160  # for regions of up to that many pixels, where more would show no more
NIGHT_CLOSEUP_SIDE = 192  # a dark picture holds no more detail
MAX_AREA_SHARE = 0.45  # of a close-up, for one person
MAX_CLOSEUPS = 8  # per frame and round; those who waited longest go first
STILL_SHARE = 0.05  # of a box: less change than this, and another look would show the same
EAGER_S = 1.0  # how long someone new or lost is sought in every frame
HOPE_S = 4.0
FRAMED_BOXES, FRAMED_TORSOS = 1.4, 4.2  # across a close-up, at least
FRAMINGS = (0.95, 1.0, 1.25)  # what one framing of a still body misses, the next often finds
WEAKLY_SEEN_S, RESTING_S, RECHECK_S = 0.15, 0.35, 0.45
TURN_MOVING_S, TURN_STILL_S = 0.35, 1.0
RESTING_PATIENCE = 2  # times as long between those rounds


def closeup(middle: Floats, side: float, turns: int, expected: Floats | None = None) -> Look:
    pixels = SMALL_CLOSEUP_SIDE if side <= SMALL_CLOSEUP_SIDE else CLOSEUP_SIDE
    place = float(middle[0]), float(middle[1])
    return Look(place, pixels / side, (pixels, pixels), turns, expected)


def turns_to_upright(keypoints: Floats) -> int:
    return round(-(trunk_lean_deg(keypoints) or 0) / 90) % 4


def at_night(
    looks: Sequence[Look], focus: Floats | None = None, change: Floats | None = None
) -> list[Look]:
    return [replace(look.at(NIGHT_CLOSEUP_SIDE), focus=focus, change=change) for look in looks]


def plausible(look: Look, poses: Poses) -> Poses:
    """Shown a patch of furniture, a network may read all of it as one large, faint person."""
    return poses[(sides(poses.boxes) * look.zoom / look.size).prod(axis=1) < MAX_AREA_SHARE]


def is_still(person: Person, motion: Motion, since_s: float) -> bool:
    return motion.share_in(person.sought_box, since_s) < STILL_SHARE


def needs_no_look(person: Person, motion: Motion, time_s: float) -> bool:
    """Whether the latest good look is recent, and nothing there has changed since."""
    return time_s - person.looked_s < RECHECK_S and is_still(person, motion, person.looked_s)


def can_wait(person: Person, time_s: float) -> bool:
    """For someone at rest, who is at least faintly seen without a close-up."""
    return person.confirmed and time_s - person.closeup_s < RESTING_S


def as_last_seen(doubtful: Mapping[Person, float], motion: Motion, time_s: float) -> list[Look]:
    """The first round: each person the way up that they were last seen. Takes their scores."""

    def is_due(person: Person) -> bool:
        hopeless = not person.confirmed and time_s - person.first_seen_s > HOPE_S
        if time_s - person.looked_s >= RECHECK_S * (2 if hopeless else 1):
            return True
        if doubtful[person] and time_s - person.looked_s < WEAKLY_SEEN_S:
            return False
        latest_s = person.last_seen_s if person.confirmed else person.first_seen_s
        return time_s - latest_s < EAGER_S and not needs_no_look(person, motion, time_s)

    chosen = sorted(filter(is_due, doubtful), key=lambda person: person.looked_s)[:MAX_CLOSEUPS]
    for person in chosen:
        person.looked_s = person.closeup_s = time_s
        person.closeups += 1
    return [_look_at(person, time_s, more_turns=0) for person in chosen]


def following(people: Sequence[Person], motion: Motion, time_s: float) -> list[Look]:
    """The cheapest look at each of those who are easy to see, in place of the whole picture."""
    moved = [person for person in people if not needs_no_look(person, motion, time_s)]
    return [_look_at(person, time_s, more_turns=0).at(SMALL_CLOSEUP_SIDE) for person in moved]


def may_turn(person: Person, motion: Motion, time_s: float, *, at_rest: bool) -> bool:
    wait_s = TURN_STILL_S if is_still(person, motion, person.turned_s) else TURN_MOVING_S
    wait_s *= RESTING_PATIENCE if at_rest else 1
    return person.looked_s == time_s and time_s - person.turned_s >= wait_s


def turned(doubtful: Sequence[Person], time_s: float) -> list[Look]:
    """The second round: the other three ways up."""
    chosen = sorted(doubtful, key=lambda person: person.turned_s)[: MAX_CLOSEUPS // 3]
    for person in chosen:
        person.turned_s = time_s
    return [_look_at(person, time_s, more) for person in chosen for more in (1, 2, 3)]


def _look_at(person: Person, time_s: float, more_turns: int) -> Look:
    # `sought_box` is ahead of `box` when their silhouette or movement has shown where they went.
    fresh = time_s - person.last_seen_s < RECHECK_S and person.sought_box is person.box
    drift = person.drift(time_s) if fresh else np.zeros(2)
    box = person.box + np.tile(drift, 2) if fresh else person.sought_box
    torsos = FRAMED_TORSOS if fresh else 5.2
    side = max(FRAMED_BOXES * float(sides(box).max()), torsos * person.torso)
    side *= FRAMINGS[person.closeups % len(FRAMINGS)]
    upright = turns_to_upright(person.keypoints)
    expected = None if more_turns else person.keypoints + np.append(drift, 0)
    return closeup(centre(box), side, (upright + more_turns) % 4, expected)
