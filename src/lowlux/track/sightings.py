"""Combines what several looks at one frame found, so that each person appears once."""

from collections.abc import Iterable

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.geometry import containment, iou, sides
from lowlux.core.poses import Poses
from lowlux.core.skeleton import SEEN
from lowlux.pose.look import Look

MIN_JOINTS = 3
TURNED_DISCOUNT = 0.9  # trying four ways up gives a false reading four chances
SAME_IOU = 0.6
SAME_JOINTS = 0.12  # mean distance, as a share of the smaller box's long side
PART_CONTAINMENT = 0.75
STANDS_ALONE = 0.6  # the score that a box inside another needs to be a second person


def joint_distance(first: Floats, second: Floats) -> Floats:
    """Mean distance over the joints that both skeletons show, as (n, m); inf if too few."""
    shared = (first[:, None, :, 2] >= SEEN) & (second[None, :, :, 2] >= SEEN)
    distances = np.linalg.norm(first[:, None, :, :2] - second[None, :, :, :2], axis=-1)
    count = shared.sum(axis=-1)
    mean = (distances * shared).sum(axis=-1) / np.maximum(count, 1)
    return np.where(count >= MIN_JOINTS, mean, np.inf)


def usable(look: Look, poses: Poses, picture: tuple[int, int]) -> Poses:
    """Drops those with no skeleton to speak of, and those whom the region's edge cuts."""
    region = np.array(look.region)
    slack = 2 / look.zoom
    inner_edges = np.concatenate([region[:2] > slack, region[2:] < np.array(picture) - slack])
    # Near the edge, not past it: a model that follows a person is not bound by the region.
    cut = ((np.abs(poses.boxes - region) < slack) & inner_edges).any(axis=1)
    has_skeleton = (poses.keypoints[..., 2] >= SEEN).sum(axis=1) >= MIN_JOINTS
    scores = poses.scores * (TURNED_DISCOUNT if look.turns else 1)
    return Poses(poses.boxes, scores, poses.keypoints)[has_skeleton & ~cut]


def merge(parts: Iterable[Poses]) -> Poses:
    """Keeps the best reading of each person."""
    poses = Poses.joined(list(parts))
    if len(poses) < 2:
        return poses
    poses = poses[np.argsort(-poses.scores, kind="stable")]
    length = sides(poses.boxes).max(axis=1)
    nested = containment(poses.boxes, poses.boxes) > PART_CONTAINMENT
    same = (
        (iou(poses.boxes, poses.boxes) > SAME_IOU)
        | (
            joint_distance(poses.keypoints, poses.keypoints)
            < SAME_JOINTS * np.minimum.outer(length, length)
        )
        | (nested & (poses.scores[:, None] < STANDS_ALONE))
    )
    kept: list[int] = []
    for row in range(len(poses)):
        if not same[row, kept].any():
            kept.append(row)
    return poses[kept]
