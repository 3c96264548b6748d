"""A figure of shaded capsules, which pose models take for a person."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lowlux.core.arrays import Colour, Floats, Pixels
from lowlux.demo.lens import project

SKIN, HAIR, FEATURES = (236, 184, 150), (52, 36, 28), (70, 36, 34)
JACKET, TROUSERS, BOOTS = (240, 120, 40), (44, 58, 104), (34, 30, 28)
SHADES = ((1.0, 0.66), (0.8, 0.84), (0.5, 1.0))  # share of the radius, brightness

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Stance:
    """Where the figure is, and how it holds itself.

    Attributes:
        heading_rad: 0 faces the camera; positive turns towards the picture's right.
        stride: From -1 to 1: which leg is ahead, and how far.
        toppled: From 0, upright, to 1, on its side.
    """

    x: float
    z: float
    heading_rad: float
    stride: float = 0.0
    toppled: float = 0.0


@dataclass(frozen=True)
class _Capsule:
    start: Point
    end: Point
    radius: float
    colour: Colour


def _limb(root: Point, length: float, forward_rad: float, outward: float) -> Point:
    x, y, z = root
    return x + outward, y - length * np.cos(forward_rad), z - length * np.sin(forward_rad)


def _limbs(stance: Stance) -> list[_Capsule]:
    parts = []
    for side in (-1, 1):
        swing, flail = 0.42 * side * stance.stride, stance.toppled
        hip, shoulder = (0.09 * side, 0.93, 0.0), (0.19 * side, 1.42, 0.0)
        knee = _limb(hip, 0.43, swing + 0.08 + 0.2 * flail, 0.02 * side)
        ankle = _limb(knee, 0.43, swing - 0.1 - 0.3 * abs(swing), 0.01 * side)
        toe = ankle[0] + 0.03 * side, ankle[1] - 0.03, ankle[2] - 0.14
        elbow = _limb(shoulder, 0.28, -0.8 * swing + 0.4 * flail, 0.07 * side)
        wrist = _limb(elbow, 0.25, 0.35 - 0.8 * swing + 0.5 * flail, 0.02 * side)
        fingers = _limb(wrist, 0.08, 0.4, 0)
        parts += [
            _Capsule(hip, knee, 0.085, TROUSERS),
            _Capsule(knee, ankle, 0.062, TROUSERS),
            _Capsule(ankle, toe, 0.052, BOOTS),
            _Capsule(shoulder, elbow, 0.054, JACKET),
            _Capsule(elbow, wrist, 0.044, JACKET),
            _Capsule(_limb(wrist, 0.03, 0.4, 0), fingers, 0.038, SKIN),
        ]
    return parts


def _trunk_and_head() -> list[_Capsule]:
    """In the order of drawing."""
    parts = [
        _Capsule((-0.13, 1.39, 0), (0.13, 1.39, 0), 0.085, JACKET),
        _Capsule((0, 1.04, 0), (0, 1.31, 0), 0.172, JACKET),
        _Capsule((0, 1.48, -0.02), (0, 1.56, -0.02), 0.046, SKIN),
        _Capsule((0, 1.67, 0.015), (0, 1.69, 0.01), 0.102, HAIR),
        _Capsule((0, 1.60, -0.025), (0, 1.65, -0.025), 0.083, SKIN),
        _Capsule((-0.026, 1.572, -0.09), (0.026, 1.572, -0.09), 0.008, (170, 70, 66)),
        _Capsule((0, 1.64, -0.105), (0, 1.612, -0.115), 0.011, (205, 146, 118)),
    ]
    for side in (-1, 1):
        parts += [
            _Capsule((0.028 * side, 1.655, -0.09), (0.044 * side, 1.655, -0.09), 0.01, FEATURES),
            _Capsule((0.02 * side, 1.682, -0.09), (0.054 * side, 1.68, -0.085), 0.005, HAIR),
        ]
    return parts


def draw_figure(picture: Pixels, stance: Stance) -> None:
    turn = Rotation.from_euler("yz", [-stance.heading_rad, -1.53 * stance.toppled])
    place = np.array([stance.x, 0.2 * stance.toppled, stance.z])

    def in_picture(capsule: _Capsule) -> Floats:
        return project(turn.apply([capsule.start, capsule.end]) + place)

    def nearness(capsule: _Capsule) -> float:
        return -float(turn.apply([capsule.start, capsule.end])[:, 2].mean())

    limbs = sorted(_limbs(stance), key=nearness)
    behind = [limb for limb in limbs if nearness(limb) <= 0.02 or limb.colour in (TROUSERS, BOOTS)]
    for capsule in [*behind, *_trunk_and_head(), *(limb for limb in limbs if limb not in behind)]:
        ends = in_picture(capsule)
        start, end = np.round(ends[:, :2] * 16).astype(int).tolist()
        for share, brightness in SHADES:
            width = max(round(2 * capsule.radius * share * ends[:, 2].mean()), 1)
            colour = [channel * brightness for channel in capsule.colour]
            cv2.line(picture, start, end, colour, width, cv2.LINE_AA, shift=4)
