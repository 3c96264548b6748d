"""Random people seen through random cameras. All arrays lead with (views, frames)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from lowlux.core.arrays import Flags, Floats, Indices
from lowlux.train.motion.take import (
    ANKLES,
    ELBOWS,
    HEAD,
    HIPS,
    KNEES,
    MIRRORED,
    NOSE,
    SHOULDERS,
    UP,
    WRISTS,
    norm,
    unit,
)

PICTURE = (640, 480)
NEAREST_M, SWAY_M = 0.3, 0.1
# How far the body's outline is from each of the 17 joints.
FLESH_M = np.array([0.03, 0.03, 0.03, 0.1, 0.1, *[0.07] * 4, *[0.08] * 4, 0.07, 0.07, 0.11, 0.11])
ALONG_THE_AXIS, BEHIND_FURNITURE, BEHIND_A_WALL = 0.25, 0.12, 0.08  # shares of the views

# The ranges of a camera's height and distance in metres, and its focal length in pixels. Then what
# it aims at, from the floor (0) to the shoulders (1), and how far below mid-picture that appears.
MOUNTS = np.array(
    [
        [(0.5, 1.8), (1.8, 4.5), (350, 680), (0, 0), (0.1, 0.62)],  # on a shelf
        [(1.8, 3.0), (2.0, 5.0), (320, 680), (0, 0), (0.0, 0.6)],  # on a wall
        [(2.1, 3.0), (0.7, 2.8), (300, 480), (0, 0), (-0.05, 0.55)],  # in a small room's corner
        [(2.5, 4.5), (4.0, 9.0), (450, 900), (0, 0), (-0.1, 0.5)],  # in a hall
        [(0.9, 1.7), (1.1, 3.2), (500, 800), (1, 1), (-0.55, 0.0)],  # in the hand
    ]
)
FIXED = (0.27, 0.33, 0.32, 0.08, 0)  # the share of each mount
SOME_IN_HAND = (0.16, 0.2, 0.2, 0.04, 0.4)


@dataclass(frozen=True, eq=False)
class Views:
    """What a perfect pose model would find.

    Attributes:
        points: The 17 COCO joints, in pixels.
        visible: Each joint is in the picture, and not behind anything.
        faces: Each joint is not on the far side of the head.
        metre: Its length in pixels, where the person is.
        lowness: 0 for someone upright, to 1 for someone who lies.
    """

    points: Floats
    visible: Flags
    faces: Flags
    boxes: Floats
    metre: Floats
    lowness: Floats


def as_someone_else(joints: Floats, rng: Generator) -> Floats:
    """With other proportions and another height, and mirrored half of the time."""
    count = len(joints)
    mirrored = joints[:, :, MIRRORED] * np.array([-1, 1, 1], np.float32)
    joints = np.where(rng.random((count, 1, 1, 1)) < 0.5, mirrored, joints)
    pelvis, neck = (joints[:, :, pair].mean(axis=2, keepdims=True) for pair in (HIPS, SHOULDERS))

    def grown(outer: Floats, inner: Floats, spread: float, mean: float = 1) -> Floats:
        return (outer - inner) * rng.normal(mean, spread, (count, 1, 1, 1)).astype(np.float32)

    new, new_neck = joints.copy(), pelvis + grown(neck, pelvis, 0.07)
    new[:, :, HIPS] = pelvis + grown(joints[:, :, HIPS], pelvis, 0.15, 1.1)
    new[:, :, SHOULDERS] = new_neck + grown(joints[:, :, SHOULDERS], neck, 0.1)
    new[:, :, [HEAD, NOSE]] = new_neck + grown(joints[:, :, [HEAD, NOSE]], neck, 0.12, 0.95)
    for inner, outer in (SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (HIPS, KNEES), (KNEES, ANKLES):
        new[:, :, outer] = new[:, :, inner] + grown(
            joints[:, :, outer], joints[:, :, inner], 0.07, 0.95
        )
    new[..., 1] += (joints[..., 1].min(axis=2) - new[..., 1].min(axis=2))[..., None]
    return new * rng.uniform(0.85, 1.1, (count, 1, 1, 1)).astype(np.float32)


def with_vigour(joints: Floats, vigour: Floats) -> Floats:
    """Below 1, a run becomes a jog, a walk a shuffle, and a jump a hop. `vigour` is per view."""
    pelvis = joints[:, :, HIPS].mean(axis=2, keepdims=True)
    share, carried = vigour[:, None, None, None], joints - pelvis * (1 - UP)
    steady = gaussian_filter1d(carried, 2.5, axis=1, mode="nearest")
    gentler = pelvis * (1 - UP) * share + steady + (carried - steady) * (0.3 + 0.7 * share)
    return np.asarray(gentler, np.float32)


def film(joints: Floats, anchor: Floats, rng: Generator, shares: Sequence[float] = FIXED) -> Views:
    """Each camera is aimed near one pose of its take: `anchor`, which is (views, 14, 3)."""
    count = len(joints)
    mounts = rng.choice(len(MOUNTS), count, p=shares)
    place, axes, focal = _cameras(anchor, mounts, rng)
    # A camera in the hand sways, and follows them more or less.
    in_hand = mounts == len(MOUNTS) - 1
    follows = in_hand * rng.uniform(0, 1.3, count).clip(0, 1)
    travel = joints[:, :, HIPS].mean(axis=2) - anchor[:, None, HIPS].mean(axis=2)
    travel = gaussian_filter1d(travel * (1 - UP), 2, axis=1, mode="nearest")
    sway = gaussian_filter1d(rng.normal(0, SWAY_M, travel.shape), 3, axis=1)
    moved = follows[:, None, None] * travel + in_hand[:, None, None] * sway
    joints = joints - moved[:, :, None].astype(np.float32)
    body, outwards = with_faces(joints)
    rays = body - place[:, None, None]
    seen = rays @ axes.transpose(0, 2, 1)[:, None]
    depth = np.maximum(seen[..., 2:], NEAREST_M)
    flat = seen[..., :2] / depth
    barrel = rng.uniform(0, 0.3, (count, 1, 1, 1))
    shrink = 1 / np.sqrt(1 + barrel * norm(flat)[..., None] ** 2)
    points = flat * shrink * focal[:, None, None, None] + np.array(PICTURE) / 2
    metre = (focal[:, None, None, None] * shrink / depth).mean(axis=(2, 3))

    low, high = _open_area(points, rng)
    visible = ((points > low[:, :, None]) & (points < high[:, :, None])).all(axis=-1)
    visible &= seen[..., 2] > NEAREST_M
    flesh = (FLESH_M * rng.uniform(0.8, 1.4, (count, 1, 1)) * metre[..., None])[..., None]
    corners = (points - flesh).min(axis=2), (points + flesh).max(axis=2)
    boxes = np.concatenate([corner.clip(low, high) for corner in corners], axis=-1)
    faces = np.ones(visible.shape, bool)
    faces[..., :5] = (outwards * unit(rays[:, :, :5])).sum(axis=-1) < 0.45
    trunk = unit(joints[:, :, SHOULDERS].sum(axis=2) - joints[:, :, HIPS].sum(axis=2))
    return Views(points, visible, faces, boxes, metre, ((0.85 - trunk[..., 1]) / 0.6).clip(0, 1))


def with_faces(joints: Floats) -> tuple[Floats, Floats]:
    """The 17 COCO joints, and which way the five on the head face."""
    head, nose = joints[:, :, HEAD], joints[:, :, NOSE]
    ahead = unit(nose - head)
    across = joints[:, :, SHOULDERS[0]] - joints[:, :, SHOULDERS[1]]
    left = unit(across - ahead * (across * ahead).sum(axis=-1, keepdims=True))
    brow = nose - 0.02 * ahead + 0.035 * np.cross(ahead, left)
    face = [
        nose,
        brow + 0.033 * left,
        brow - 0.033 * left,
        head + 0.075 * left,
        head - 0.075 * left,
    ]
    outwards = [ahead, unit(2 * ahead + left), unit(2 * ahead - left), left, -left]
    return np.concatenate([np.stack(face, axis=2), joints[:, :, 2:]], axis=2), np.stack(outwards, 2)


def _cameras(anchor: Floats, mounts: Indices, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """Their places, their right, down and forward axes, and their focal lengths in pixels."""
    count = len(anchor)
    axis = anchor[:, SHOULDERS].mean(axis=1) - anchor[:, KNEES].mean(axis=1)
    along = np.arctan2(axis[:, 0], axis[:, 2]) + rng.normal(
        np.pi * rng.integers(2, size=count), 0.3
    )
    bearing = np.where(rng.random(count) < ALONG_THE_AXIS, along, rng.uniform(0, 2 * np.pi, count))
    height, distance, focal, aim, down = rng.uniform(*MOUNTS[mounts].transpose(2, 1, 0))
    offset = np.column_stack([distance * np.sin(bearing), height, distance * np.cos(bearing)])
    place = anchor[:, HIPS].mean(axis=1) * (1 - UP) + offset

    below = height - aim * anchor[:, SHOULDERS, 1].mean(axis=1)
    pitch = (np.arctan2(below, distance) - np.arctan2(down * PICTURE[1], focal)).clip(-0.1, 1.2)
    yaw = bearing + np.arctan2(rng.uniform(-0.45, 0.45, count) * PICTURE[0], focal)
    gaze = -np.column_stack(
        [np.cos(pitch) * np.sin(yaw), np.sin(pitch), np.cos(pitch) * np.cos(yaw)]
    )
    right = unit(np.cross(gaze, UP + rng.normal(0, 0.04, (count, 3))))
    return place, np.stack([right, np.cross(gaze, right), gaze], axis=1), focal


def _open_area(points: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """The corners of the part of the picture that no furniture or wall hides."""
    count = len(points)
    low, high = np.zeros((count, 1, 2)), np.full((count, 1, 2), PICTURE, float)
    glimpse = points[np.arange(count), rng.integers(points.shape[1], size=count)]
    pelvis, knees = glimpse[:, 11:13].mean(axis=1), glimpse[:, 13:15].mean(axis=1)
    table = pelvis[:, 1] + np.abs(knees - pelvis)[:, 1] * rng.uniform(0.2, 2, count) + 10
    wall = pelvis[:, 0] + rng.uniform(20, 120, count)
    for side, share, edge in (1, BEHIND_FURNITURE, table), (0, BEHIND_A_WALL, wall):
        hidden = rng.random(count) < share
        high[hidden, 0, side] = edge[hidden].clip(1, PICTURE[side])
    return low, high
