"""Drawn people in simulated poses. A site's footage shows few people, and hardly any who fall."""

import math

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.skeleton import ANKLES, ELBOWS, HEAD, HIPS, KNEES, SHOULDERS, WRISTS
from lowlux.train.lpen.appearance import any_colour
from lowlux.train.motion import take
from lowlux.train.motion.cameras import as_someone_else, with_faces
from lowlux.train.motion.simulation import simulated_takes
from lowlux.train.motion.take import unit

DISTANCE_M, LOOKING_DOWN_DEG = (2.0, 5.0), (5, 55)
UPRIGHT_M, UPRIGHT_WEIGHT = 1.1, 4  # of the head. Most simulated frames are of lying
BEND = 0.6  # radians, as are the swings
SWINGS = (
    (take.SHOULDERS, take.ELBOWS, 0.2),
    (take.ELBOWS, take.WRISTS, 0.4),
    (take.HIPS, take.KNEES, 0.12),
    (take.KNEES, take.ANKLES, 0.15),
)
SKIN, FACE_TURNED_AWAY = np.array([1, 0.75, 0.62]), 0.45
SHADES = ((1.0, 0.75), (0.65, 1.0))  # share of the radius, brightness

_Capsule = tuple[Floats, Floats, float, Floats]  # its two ends, its radius in metres, its colour


def simulated_poses(takes: int, seed: int) -> Floats:
    """(poses, 14, 3) in metres. Those of someone keeping still are thinned out."""
    poses = np.concatenate([each.joints[::3] for each in simulated_takes(takes, seed)])
    moved = np.abs(np.diff(poses, axis=0)).max(axis=(1, 2)).clip(0.01, 0.1)
    chances = moved * np.where(poses[1:, take.HEAD, 1] > UPRIGHT_M, UPRIGHT_WEIGHT, 1).astype(float)
    return poses[1:][
        np.random.default_rng(seed).choice(len(moved), len(moved), p=chances / chances.sum())
    ]


def mannequin(pose: Floats, metre: float, rng: Generator) -> tuple[Floats, Floats]:
    """RGB and opacity, with `metre` pixels to a metre; and its 17 joints, flagged if in view."""
    someone = as_someone_else(_loosened(pose, rng)[None, None], rng)
    body, outwards = (each[0, 0] for each in with_faces(someone))
    angles = rng.uniform(0, 360), -rng.uniform(*LOOKING_DOWN_DEG), rng.normal(180, 6)
    camera, distance = Rotation.from_euler("yxz", angles, degrees=True), rng.uniform(*DISTANCE_M)

    def seen(points: Floats) -> Floats:
        """x and y in pixels, and the pixels to a metre there."""
        turned = camera.apply(points - body[HIPS].mean(axis=0))
        zoom = metre * distance / (distance + turned[:, 2:])
        return np.hstack([turned[:, :2] * zoom, zoom])

    capsules = _dressed(body, outwards[0], rng)
    ends = seen(np.array([end for capsule in capsules for end in capsule[:2]])).reshape(-1, 2, 3)
    radii = np.array([capsule[2] for capsule in capsules]) * ends[..., 2].mean(axis=1)
    corner = (ends[..., :2] - radii[:, None, None]).min(axis=(0, 1)) - 1
    width, height = (ends[..., :2] + radii[:, None, None]).max(axis=(0, 1)) - corner + 1
    layer = np.zeros((math.ceil(height), math.ceil(width), 4), np.uint8)
    for row in np.argsort(ends[..., 2].mean(axis=1)):  # the farthest first
        start, end = np.round((ends[row, :, :2] - corner - 0.5) * 16).astype(int).tolist()
        for share, brightness in SHADES:
            colour, thickness = (
                (*capsules[row][3] * brightness, 255),
                max(round(2 * radii[row] * share - 1), 1),
            )
            cv2.line(layer, start, end, colour, thickness, cv2.LINE_AA, shift=4)
    joints = np.column_stack([seen(body)[:, :2] - corner, np.ones(len(body))])
    joints[HEAD, 2] = camera.apply(outwards)[:, 2] < FACE_TURNED_AWAY
    return _creased(layer, rng), joints


def _loosened(pose: Floats, rng: Generator) -> Floats:
    """The scripts know few gestures, so each limb is swung a little, and the back may bend."""
    loose = pose.copy()
    for inner, outer, swing in SWINGS:
        bones = Rotation.from_rotvec(rng.normal(0, swing, (2, 3))).apply(pose[outer] - pose[inner])
        loose[outer] = loose[inner] + bones
    hips, upper = pose[take.HIPS], slice(take.HIPS[0])
    bend = max(rng.normal(-BEND / 2, BEND), 0) * (pose[take.HEAD, 1] > UPRIGHT_M)
    forwards = Rotation.from_rotvec(bend * unit(hips[0] - hips[1]))
    loose[upper] = hips.mean(axis=0) + forwards.apply(loose[upper] - hips.mean(axis=0))
    return loose


def _dressed(body: Floats, ahead: Floats, rng: Generator) -> list[_Capsule]:
    top, trousers, shoes = (any_colour(rng) for _ in range(3))
    skin = SKIN * rng.uniform(70, 220)
    hair = SKIN * rng.uniform(10, 50) if rng.random() < 0.8 else any_colour(rng)
    sleeves, yoke = (top if rng.random() < 0.75 else any_colour(rng) for _ in range(2))
    forearms, shins = (cloth if rng.random() < 0.7 else skin for cloth in (sleeves, trousers))
    stout, head = rng.uniform(0.85, 1.35), body[HEAD[3:]].mean(axis=0)
    neck, pelvis = body[SHOULDERS].mean(axis=0), body[HIPS].mean(axis=0)
    chest = unit(np.cross(body[SHOULDERS[0]] - body[SHOULDERS[1]], neck - pelvis))
    up, mane = unit(head - neck), max(rng.uniform(-0.3, 0.3), 0)
    capsules: list[_Capsule] = [
        (neck, head - 0.05 * up, 0.05, skin),
        (
            head + 0.04 * up - 0.015 * ahead,
            head - mane * up - (0.02 + mane / 3) * ahead,
            rng.uniform(0.09, 0.125),
            hair,
        ),
        (head + 0.04 * ahead + 0.02 * up, head + 0.04 * ahead - 0.05 * up, 0.072, skin),
        (body[SHOULDERS[0]], body[SHOULDERS[1]], 0.065 * stout, yoke),
    ]
    for side in (0, 1):
        shoulder, elbow, wrist, hip, knee, ankle = (
            body[pair[side]] for pair in (SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES)
        )
        armpit, hem = 0.45 * shoulder + 0.45 * neck + 0.1 * pelvis, 0.85 * hip + 0.15 * neck
        toe = ankle + 0.13 * unit(
            np.cross(ankle - knee, body[HIPS[0]] - body[HIPS[1]]) + 0.01 * chest
        )
        hand = 0.06 * unit(wrist - elbow)
        capsules += [
            (armpit, hem, 0.105 * stout, top),
            (shoulder, elbow, 0.052 * stout, sleeves),
            (elbow, wrist, 0.042 * stout, forearms),
            (wrist + hand, wrist + 1.6 * hand, 0.035, skin),
            (hip, knee, 0.08 * stout, trousers),
            (knee, ankle, 0.058 * stout, shins),
            (ankle + 0.05 * unit(ankle - knee), toe + 0.06 * unit(ankle - knee), 0.045, shoes),
        ]
    return capsules


def _creased(layer: Pixels, rng: Generator) -> Floats:
    cloth = np.exp(rng.normal(0, rng.uniform(0.05, 0.3), np.array(layer.shape[:2]) // 5 + 2))
    shaded = layer.astype(np.float32)
    shaded[..., :3] *= cv2.resize(cloth, layer.shape[1::-1], interpolation=cv2.INTER_CUBIC)[
        ..., None
    ]
    shaded[..., 3] /= 255
    return shaded
