"""Sizes and directions that can be read off one skeleton."""

import math

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.geometry import sides
from lowlux.core.skeleton import HIPS, SEEN, SHOULDERS

# Each part's joints, left and right, and its usual length in torsos.
PARTS = np.array(
    [
        [(5, 11), (6, 12)],  # trunk
        [(11, 13), (12, 14)],  # thigh
        [(13, 15), (14, 16)],  # shin
        [(5, 7), (6, 8)],  # upper arm
        [(5, 6), (5, 6)],  # shoulders
    ]
)
PART_TORSOS = np.array([1.0, 0.8, 0.8, 0.6, 0.7])
STANDING_TORSOS = 3.3


def midpoint(keypoints: Floats, joints: list[int]) -> Floats | None:
    """The mean position of those of the joints that are seen."""
    seen = [keypoints[joint, :2] for joint in joints if keypoints[joint, 2] >= SEEN]
    return sum(seen[1:], seen[0]) / len(seen) if seen else None


def lean_deg(lower: Floats, upper: Floats) -> float:
    """How far `upper` is from straight above `lower`: positive to the right, 180 if below."""
    return math.degrees(math.atan2(upper[0] - lower[0], lower[1] - upper[1]))


def trunk_lean_deg(keypoints: Floats) -> float | None:
    pelvis, shoulders = midpoint(keypoints, HIPS), midpoint(keypoints, SHOULDERS)
    return None if pelvis is None or shoulders is None else lean_deg(pelvis, shoulders)


def torso_length(keypoints: Floats, box: Floats) -> float:
    """A body's scale in pixels, whichever way it lies.

    A bone that points at the camera looks short, and none looks long, so the longest two count.
    """
    inner, outer = keypoints[PARTS[..., 0]], keypoints[PARTS[..., 1]]
    seen = np.minimum(inner[..., 2], outer[..., 2]) >= SEEN
    lengths = np.linalg.norm(inner[..., :2] - outer[..., :2], axis=-1) * seen
    guesses = np.sort(lengths.sum(axis=1) / np.maximum(seen.sum(axis=1), 1) / PART_TORSOS)[-2:]
    from_bones = guesses.sum() / max(np.count_nonzero(guesses), 1)
    return float(max(from_bones, sides(box).max() / (1.25 * STANDING_TORSOS), 1.0))
