"""Gives grouped peaks what the tracker expects of any model: all joints, a box and a score."""

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.poses import Poses
from lowlux.core.skeleton import ANKLES, HEAD
from lowlux.pose.lpen.layout import AS_COCO, CELL, LIMBS

SCORING_POINTS = 12  # the highest of 18, as few people show all
MARGIN = 0.08  # of the longer side of the joints' extent
# How far each joint is below the shoulders of someone standing, in torsos. Arms may be anywhere.
LEVELS = np.array([*[-0.35] * 5, 0, 0, *[np.nan] * 4, 1, 1, 1.8, 1.8, 2.6, 2.6])


def as_poses(people: Floats, heatmaps: Floats) -> Poses:
    """In the network's input pixels. Square roots put heights on the scale of `yolo`'s scores."""
    size = np.array(heatmaps.shape[:0:-1]) * CELL
    scores = np.sqrt(np.sort(people[..., 2])[:, -SCORING_POINTS:].mean(axis=1))
    boxes = np.reshape([_box(person, size) for person in people], (-1, 4))
    keypoints = np.reshape([_completed(person) for person in people], people.shape)[:, AS_COCO]
    keypoints[..., 2] **= 0.5
    return Poses(boxes, scores, keypoints)


def _box(person: Floats, size: Floats) -> Floats:
    found = person[person[:, 2] > 0, :2]
    low, high = found.min(axis=0), found.max(axis=0)
    margin = MARGIN * max((high - low).max(), CELL)
    # The rules must know when the picture cuts someone. What furniture hides stays out of the box.
    ends = _missing_ends(person[AS_COCO])
    low = np.where((ends < 0).any(axis=0), 0, low - margin)
    high = np.where((ends > size).any(axis=0), size, high + margin)
    return np.concatenate([low.clip(0), np.minimum(high, size)])


def _missing_ends(joints: Floats) -> Floats:
    """Where the head and the feet would be, if they were not found and the body is straight."""
    is_found = (joints[:, 2] > 0) & ~np.isnan(LEVELS)
    levels = LEVELS[is_found]
    if not len(levels) or np.ptp(levels) == 0:  # a face or an arm: the rest may be on any side
        found = joints[joints[:, 2] > 0, :2]
        return np.asarray(found.mean(axis=0) + np.ptp(found, axis=0).max() * np.array([[-1], [1]]))
    slope, start = np.polyfit(levels, joints[is_found, :2], 1)
    missing = [LEVELS[end[0]] for end in (HEAD, ANKLES) if not is_found[end].any()]
    return np.asarray(start + np.outer(missing, slope))


def _completed(person: Floats) -> Floats:
    """A joint without a peak is put with a neighbour, and stays unseen."""
    placed, is_placed = person.copy(), person[:, 2] > 0
    while not is_placed.all():
        for known, other in (*LIMBS[::-1], *LIMBS[:, ::-1]):
            if is_placed[known] and not is_placed[other]:
                placed[other, :2], is_placed[other] = placed[known, :2], True
    return placed
