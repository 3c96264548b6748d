"""The ways in which benchmarks/actions.py spoils test clips: their pictures, and their joints."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from lowlux import Frame
from lowlux.action.trail import BOX, Trail, joints_of
from lowlux.core.anatomy import torso_length
from lowlux.core.geometry import sides
from lowlux.core.skeleton import JOINTS, SEEN
from lowlux.evaluate.pose_cache import Viewing
from lowlux.track.correction import KeypointFilter, limit_bones
from lowlux.train.actions.augment import without_joints

JITTER, WILD_JOINTS, WILD_FRAMES, WILD_BY = 0.03, 0.08, 0.08, 0.35  # lengths are of the body


def gaussian(pixels, time_s, rng):
    return pixels + rng.normal(0, 0.05 * 255, pixels.shape)


def salt_and_pepper(pixels, time_s, rng):
    draw = rng.random(pixels.shape[:2])[..., None]
    return np.where(draw < 0.1, 255 * (draw < 0.05), pixels)


def impulse(pixels, time_s, rng):
    """Bursts that replace a twentieth of the rows."""
    hit = rng.random((len(pixels), 1, 1)) < 0.05
    return np.where(hit, rng.integers(256, size=pixels.shape), pixels)


def periodic(pixels, time_s, rng):
    """Rolling hum bars."""
    return pixels + 20 * np.sin(np.arange(len(pixels))[:, None, None] / 3 + 23 * time_s)


def flicker(pixels, time_s, rng):
    """The light changes a hundredfold, at random from frame to frame."""
    return pixels * (10 ** rng.uniform(-1, 1)) ** (1 / 2.2)


def dimmer(pixels, time_s, rng):
    """A thirtieth of the light, with more noise for it."""
    return pixels * 30 ** (-1 / 2.2) + rng.normal(0, 1.5, pixels.shape)


SPOILERS = {f.__name__: f for f in (gaussian, salt_and_pepper, impulse, periodic, flicker, dimmer)}


@dataclass(frozen=True)
class Spoiled(Viewing):
    how: str = "gaussian"

    @property
    def settings(self):
        return self.how, *super().settings

    def frames(self, video):
        rng = np.random.default_rng(zlib.crc32(self.path.name.encode()))
        for frame in video:
            spoiled = SPOILERS[self.how](frame.pixels, frame.time_s, rng)
            yield Frame(frame.time_s, spoiled.round().clip(0, 255).astype(np.uint8))


def hidden(trail, share, rng):
    """The same joints are hidden throughout the clip, as behind a machine."""
    chosen = rng.permutation(len(JOINTS)) < math.floor(share * len(JOINTS) + 0.5)
    return Trail(trail.times_s, without_joints(trail.rows, chosen))


def misplaced(trail, rng):
    """Jitter on all joints, and wild errors in some joints and in some whole frames."""
    rows = trail.rows.copy()
    joints, size = joints_of(rows), sides(rows[:, BOX]).max(axis=1, initial=1)[:, None, None]
    shape = (*joints.shape[:2], 1)
    wild = (rng.random(shape) < WILD_JOINTS) | (rng.random((len(rows), 1, 1)) < WILD_FRAMES)
    errors = rng.normal(size=joints[..., :2].shape) * np.where(wild, WILD_BY, JITTER) * size
    joints[..., :2] += errors * (joints[..., 2:] > 0)
    return Trail(trail.times_s, rows)


def corrected(trail, *, kalman, bones):
    """By the tracker's own correction, or one of its halves."""
    rows, follower = trail.rows.copy(), KeypointFilter()
    sizes = [torso_length(joints_of(row), row[BOX]) for row in rows]
    for index, (time_s, joints) in enumerate(zip(trail.times_s, joints_of(rows), strict=True)):
        torso = np.median(sizes[max(index - 20, 0) : index + 1])
        better = limit_bones(joints, torso) if bones else joints
        better = follower.update(time_s, better, torso) if kalman else better
        joints[:] = better * (better[:, 2:] >= SEEN)
    return Trail(trail.times_s, rows)
