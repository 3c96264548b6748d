"""Changes to (n, STEPS, WIDTH) windows that leave their action as it is."""

import numpy as np
from numpy.random import Generator

from lowlux.action.trail import BOX, POINTS, PRESENT, RATE, STEPS, Trail, joints_of, mirrored
from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import sides
from lowlux.core.skeleton import JOINTS
from lowlux.train.motion.noise import drifting, spells

NOISE = 0.01  # of the body's length
ROLL, STRETCH = 0.08, 0.12
MOST_HIDDEN = 0.55
# The shares of the windows that get each change.
HIDDEN_JOINTS, OUTLINED, SHAKEN, SLOW_CAMERA, LATE_START = 0.3, 0.25, 0.3, 0.12, 0.2


def flipped_by_chance(windows: Floats, rng: Generator) -> Floats:
    return np.where(rng.random((len(windows), 1, 1)) < 0.5, mirrored(windows), windows)


def augmented(windows: Floats, rng: Generator) -> Floats:
    """For real skeletons. The paper's flip and noise, and other cameras and shapes of body."""
    count = len(windows)
    windows = flipped_by_chance(windows, rng)
    joints, present = joints_of(windows), windows[..., PRESENT:]
    size = sides(windows[..., BOX]).max(axis=(1, 2))[:, None, None]
    stretch = np.exp(rng.normal(0, STRETCH, (count, 1, 2)))
    shake = (
        drifting(rng, (count, STEPS, 2), 10) * 0.03 * size * (rng.random((count, 1, 1)) < SHAKEN)
    )

    middle = (windows[..., BOX][..., :2] + windows[..., BOX][..., 2:])[:, :, None] / 2
    points, roll = joints[..., :2], rng.normal(0, ROLL, (count, 1, 1, 1))
    points += roll * (points - middle)[..., ::-1] * (-1, 1)
    noise = rng.standard_normal(points.shape, np.float32) + rng.normal(
        size=(count, 1, len(JOINTS), 2)
    )
    points += NOISE * size[..., None] * noise
    joints[..., :2] = (points * stretch[:, None] + shake[:, :, None]) * (joints[..., 2:] > 0)
    windows[..., BOX] = (windows[..., BOX] * np.tile(stretch, 2) + np.tile(shake, 2)) * present

    chance = rng.uniform(0, 0.7, (count, 1)) * (rng.random((count, 1)) < OUTLINED)
    windows[..., POINTS] *= ~spells(rng, np.repeat(chance, STEPS, axis=1), 7)[..., None]
    return with_gaps(windows, rng)


def without_joints(rows: Floats, hidden: Flags) -> Floats:
    left = rows.copy()
    joints_of(left)[:] *= ~hidden[..., None]
    return left


def with_gaps(windows: Floats, rng: Generator) -> Floats:
    """Hidden joints, a track that began lately, and cameras that give 5 frames a second."""
    count = len(windows)
    share = rng.uniform(0, MOST_HIDDEN, (count, 1, 1)) * (rng.random((count, 1, 1)) < HIDDEN_JOINTS)
    windows = without_joints(windows, rng.random((count, 1, len(JOINTS))) < share)
    start = rng.integers(STEPS - RATE, size=(count, 1)) * (rng.random((count, 1)) < LATE_START)
    windows *= (np.arange(STEPS) >= start)[..., None]
    times_s = np.arange(STEPS) / RATE
    for index in np.flatnonzero(rng.random(count) < SLOW_CAMERA):
        kept = (windows[index, :, PRESENT] > 0) & (np.arange(STEPS) % 2 == 1)
        windows[index] = Trail(times_s[kept], windows[index, kept]).window(times_s[-1])
    return windows
