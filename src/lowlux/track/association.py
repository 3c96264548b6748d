"""Decides which sighting belongs to which person."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from lowlux.core.anatomy import torso_length, trunk_lean_deg
from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import centre, gap, iou
from lowlux.core.poses import Poses
from lowlux.track.person import Person
from lowlux.track.sightings import joint_distance

PLAIN_IOU = 0.6
MAX_COST = 2.2
STALENESS_COST = 0.4  # someone seen a moment ago has the better claim
LONG_UNSEEN_S = 5.0
UNCONFIRMED_COST = 0.4
NO_MATCH_COST = MAX_COST + UNCONFIRMED_COST
MAX_SIZE_RATIO = 2.2
TOPPLED_DEG = 35
TOPPLE_REACH = 1.0  # torsos between where someone stood and where they may lie


def _footing(boxes: Floats) -> Floats:
    return np.column_stack([centre(boxes)[:, 0], boxes[:, 3]])


def _distances(first: Floats, second: Floats) -> Floats:
    apart: Floats = np.linalg.norm(first[:, None] - second[None], axis=-1)
    return apart


def _cost_at(people: Sequence[Person], shifts: Floats, poses: Poses) -> Floats:
    """Roughly the torsos between each person, moved by their shift, and each sighting."""
    boxes = np.array([person.box for person in people]) + np.tile(shifts, 2)
    joints = np.array([person.keypoints for person in people])
    joints[..., :2] += shifts[:, None]
    torsos = np.array([[person.torso] for person in people])
    centres = _distances(centre(boxes), centre(poses.boxes))
    # In a fall the box changes completely, but the feet stay about where they were.
    feet = _distances(_footing(boxes), _footing(poses.boxes))
    skeletons = np.minimum(joint_distance(joints, poses.keypoints), 1.5 * centres + torsos / 4)
    apart = (np.minimum(centres, feet) + skeletons) / 2 / torsos
    cost: Floats = apart + (1 - iou(boxes, poses.boxes)) / 2
    return cost


def _may_have_toppled(people: Sequence[Person], poses: Poses) -> Flags:
    toppled = [abs(trunk_lean_deg(keypoints) or 0) > TOPPLED_DEG for keypoints in poses.keypoints]
    reach = np.array([[TOPPLE_REACH * person.torso * person.confirmed] for person in people])
    near = gap(np.array([person.sought_box for person in people]), poses.boxes) < reach
    possible: Flags = near & np.array(toppled)
    return possible


def associate(people: Sequence[Person], poses: Poses, time_s: float) -> list[tuple[int, int]]:
    """Pairs of indices into `people` and `poses`."""
    if not people or not len(poses):
        return []
    if len(people) == len(poses) == 1 and iou(people[0].box[None], poses.boxes) > PLAIN_IOU:
        return [(0, 0)]  # the usual case, without the cost of the rest
    drifts = np.array([person.drift(time_s) for person in people])
    # Someone unseen has either gone on as before, or stopped: a falling body does, abruptly.
    cost = np.minimum(_cost_at(people, drifts, poses), _cost_at(people, 0 * drifts, poses) + 0.3)
    sizes = [torso_length(*sighting) for sighting in zip(poses.keypoints, poses.boxes, strict=True)]
    mismatch = np.abs(np.log(np.divide.outer([person.torso for person in people], sizes)))
    cost += mismatch / 2
    cost[mismatch > np.log(MAX_SIZE_RATIO)] += 1
    unseen_s = np.array([[time_s - person.last_seen_s] for person in people])
    cost += STALENESS_COST * np.minimum(unseen_s, 1)
    # A fall may pass between two sightings. The body beside them is theirs, if it is nobody else's.
    fallen = _may_have_toppled(people, poses) & (mismatch < np.log(MAX_SIZE_RATIO))
    cost[fallen] = np.minimum(cost[fallen], 0.95 * MAX_COST)
    # Between two that fit, a confirmed person comes first.
    unconfirmed = np.array([[not person.confirmed] for person in people])
    ranked = cost + UNCONFIRMED_COST * unconfirmed
    # Someone long unseen only gets a sighting that nobody in view can be.
    ranked = np.where(unseen_s > LONG_UNSEEN_S, NO_MATCH_COST - (MAX_COST - cost) / 100, ranked)
    ranked[cost >= MAX_COST] = NO_MATCH_COST
    rows, columns = linear_sum_assignment(ranked)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [pair for pair in pairs if cost[pair] < MAX_COST]
