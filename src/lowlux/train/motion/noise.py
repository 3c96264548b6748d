"""What a pose model and the tracker make of perfect views. All arrays lead with (views, frames).

Errors depend on the view and the posture, never on the label or on where a take came from. The
ranges enclose what benchmarks/skeleton_noise.py measures on real footage, and reach well past it.
"""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import ndtri

from lowlux.action.trail import as_rows
from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import centre, edges_touched, sides
from lowlux.core.skeleton import JOINTS, MIRRORED
from lowlux.train.motion.cameras import PICTURE, Views

# Each is (upright, lying), for a lit view and for the darkest. Lengths are metres.
NO_SKELETON = np.array([(0.01, 0.12), (0.5, 0.85)])
JOINT_UNSEEN = np.array([(0.03, 0.1), (0.2, 0.3)])
JITTER_M = np.array([(0.006, 0.008), (0.02, 0.025)])
BIAS_M = np.array([(0.018, 0.05), (0.04, 0.08)])
SWAPPED = np.array([(0.02, 0.1), (0.08, 0.25)])
STOOD_UP = np.array([(0.0, 0.07), (0.0, 0.25)])  # read as a figure that stands in the box
MISTAKEN = np.array([(0.015, 0.02), (0.07, 0.07)])  # for a part of them, or a thing beside them
HAS_SILHOUETTE, OVERSIZED, PARTIAL = 0.8, 0.2, 0.12
# The further from the trunk, the worse.
_WOBBLE = np.array([*[0.7] * 5, 0.8, 0.8, 1.2, 1.2, 1.6, 1.6, 1, 1, 1.2, 1.2, 1.5, 1.5])
_HIDES = np.array([*[0.7] * 5, 0.2, 0.2, 1.3, 1.3, 1.7, 1.7, 0.3, 0.3, 1, 1, 1.5, 1.5])
_IS_LEG = np.arange(len(JOINTS)) >= JOINTS.index("left_knee")
_STANDING = np.column_stack(
    [
        [
            0,
            *(side * x for x in (0.04, 0.1, 0.25, 0.33, 0.3, 0.15, 0.16, 0.16) for side in (1, -1)),
        ],
        [-0.4, *np.repeat((-0.42, -0.41, -0.3, -0.13, 0, 0.02, 0.23, 0.43), 2)],
    ]
)


def drifting(rng: Generator, shape: tuple[int, ...], frames: float) -> Floats:
    """Standard normal noise that takes about that many frames to change."""
    keep, white = np.exp(-1 / frames), rng.standard_normal(shape, np.float32)
    white[:, 1:] *= np.sqrt(1 - keep**2)
    return lfilter(np.ones(1, np.float32), np.array([1, -keep], np.float32), white, axis=1)


def spells(rng: Generator, chance: Floats, frames: float) -> Flags:
    """True with that chance, in runs."""
    return np.asarray(drifting(rng, chance.shape, frames) < ndtri(chance.clip(0, 1)))


def as_sighted(views: Views, rng: Generator) -> Floats:
    """Rows, as a trail has them. Most views are fairly well lit."""
    count, frames = views.metre.shape
    dark = rng.random((count, 1)) ** 2

    def level(table: Floats) -> Floats:
        upright, lying = (table[0] + (table[1] - table[0]) * dark).T[..., None]
        return np.asarray(upright + (lying - upright) * views.lowness)

    metre, shape = views.metre[..., None], views.points.shape
    wander = drifting(rng, shape, 12) * level(BIAS_M)[..., None, None]
    # Mostly small, and now and then several times as large.
    jitter = rng.standard_normal(shape, np.float32) * level(JITTER_M)[..., None, None]
    jitter *= np.exp(0.8 * rng.standard_normal((count, frames, 1, 1)))
    points = views.points + (wander + jitter) * (_WOBBLE * metre)[..., None]
    boxes = _shaken(views.boxes, 0.6 * level(BIAS_M) * views.metre, rng)

    swapped = spells(rng, level(SWAPPED), 3)[..., None] & (
        _IS_LEG | (rng.random((count, 1, 1)) < 0.4)
    )
    points = np.where(swapped[..., None], points[:, :, MIRRORED], points)
    mistaken = spells(rng, level(MISTAKEN), 5)
    boxes = np.where(mistaken[..., None], _part_of(boxes, rng), boxes)
    standing = (
        centre(boxes)[:, :, None]
        + sides(boxes)[:, :, None] * _STANDING
        + 2 * wander * metre[..., None]
    )
    invented = mistaken | spells(rng, level(STOOD_UP), 10)
    points = np.where(invented[..., None, None], standing, points)

    # One pose model marks a face that is turned away as unseen, and the other does not.
    seen = views.visible & (views.faces | (rng.random((count, 1, 1)) < 0.5))
    seen &= ~spells(rng, level(JOINT_UNSEEN)[..., None] * _HIDES, 10)
    in_view = views.visible[..., 5:].sum(axis=-1)
    lost = spells(rng, level(NO_SKELETON) + 0.5 * (in_view < 5), 7) | (in_view < 2)
    outlined = spells(rng, np.full((count, frames), HAS_SILHOUETTE), 25) & (in_view > 0)
    boxes = np.where(lost[..., None], _silhouettes(views, rng), boxes)
    confidence = rng.uniform(0.5, 1, seen.shape) * (seen & ~lost[..., None])
    present = (~lost | outlined) & (sides(boxes).min(axis=-1) > 4)
    keypoints = np.concatenate([points, confidence[..., None]], axis=-1)
    return as_rows(keypoints, boxes, edges_touched(boxes, PICTURE), present)


def _shaken(boxes: Floats, pixels: Floats, rng: Generator) -> Floats:
    """A side that the picture cuts stays on its edge."""
    shaken = boxes + drifting(rng, boxes.shape, 4) * pixels[..., None]
    return np.where(edges_touched(boxes, PICTURE), boxes, shaken).clip(0, PICTURE * 2)


def _part_of(boxes: Floats, rng: Generator) -> Floats:
    inwards = rng.uniform((-0.3, 0, -0.3, -0.2), (0.3, 0.55, 0.3, 0.35), (len(boxes), 1, 4))
    return np.asarray(boxes + inwards * (1, 1, -1, -1) * np.tile(sides(boxes), 2)).clip(
        0, PICTURE * 2
    )


def _silhouettes(views: Views, rng: Generator) -> Floats:
    """A shadow or a chair joins some, and some lack a part that matches the background."""
    shape = views.boxes.shape
    wrong = spells(rng, np.full(shape, OVERSIZED), 10) * rng.uniform(-0.3, 0.5, (shape[0], 1, 4))
    grown = views.boxes + wrong * np.array([-1, -0.4, 1, 0.6]) * views.metre[..., None]
    grown = np.where(
        spells(rng, np.full(shape[:2], PARTIAL), 8)[..., None], _part_of(grown, rng), grown
    )
    return _shaken(grown, 0.04 * views.metre, rng)
