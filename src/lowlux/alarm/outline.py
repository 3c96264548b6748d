"""Postures from a person's outline, by comparing it with how they looked when they were up.

It is all that a silhouette offers. It also overrules a faint skeleton, since a body that lies
towards a high camera is as tall as one that stands, and is often read that way.
"""

import math
from collections.abc import Sequence

import numpy as np

from lowlux.alarm.body import CLEAR_SCORE, LEVEL_BODY, Body
from lowlux.alarm.posture import Posture
from lowlux.core.geometry import centre
from lowlux.core.track import Silhouette

BEYOND_DOUBT = 0.75  # a skeleton's score
# Shares of the height that they had.
TALL = 0.8
HEAD_UP, HEAD_DOWN, HEAD_ON_FLOOR = 0.2, 0.35, 0.65  # how far the top has sunk
FALLS_WITHIN = 1.2  # from where their feet were to the middle of the body
UPRIGHT_DEG = 25
SQUAT = 0.75  # width over height
LYING_DEG, ELONGATED = (50, 60), (2.0, 1.7)  # the length over breadth that each tilt needs
BODY_LENGTH, LEAST_SINK, SPREAD = 1.8, 1.3, 1.3  # torsos
LARGEST_STEP = 0.6  # of a whole descent


def read_outline(body: Body, shape: Silhouette, up: Body | None, was: Posture) -> Posture:
    """`up` is the person when last upright, and `was` their latest posture."""
    least_length = (LEVEL_BODY if body.is_scrap else BODY_LENGTH) * body.torso
    # Someone who bends over slants too, but their legs make the shape broad.
    elongated = np.interp(shape.tilt_deg, LYING_DEG, ELONGATED)
    slants = shape.tilt_deg >= LYING_DEG[0]
    lies = slants and shape.length >= max(elongated * shape.breadth, least_length)
    if up is None:
        return Posture.LYING if lies and was.is_down else Posture.STOOPED
    sunk = _sunk(body, up)
    tall = body.height >= TALL * up.height and shape.tilt_deg <= UPRIGHT_DEG
    if tall and (was.is_up or sunk < HEAD_UP or not _could_have_fallen_to(body, up)):
        return Posture.UPRIGHT
    if lies and sunk > HEAD_UP and body.height < TALL * up.height:
        return Posture.LYING
    return Posture.STOOPED


def buckles(body: Body, up: Body) -> bool:
    """Whether they are lower, and much shorter or wider. A walker keeps their shape."""
    folded = body.height < TALL * up.height or body.width > SQUAT * body.height
    return folded and not body.cut_below and _sunk(body, up) > HEAD_UP


def topples(bodies: Sequence[Body]) -> bool:
    """Whether a shape came down step by step, and spread. A shadow is left in one jump."""
    steps = np.diff([body.top for body in bodies])
    spread = any(
        b.width > max(SQUAT * b.height, SPREAD * b.torso) and not b.cut_aside for b in bodies
    )
    return spread and len(steps) > 0 and bool(steps.max() < LARGEST_STEP * steps.sum())


def after_buckling(posture: Posture, body: Body, up: Body) -> Posture:
    """What a reading means for someone who has buckled, and whose head has not come back up."""
    sunk = _sunk(body, up)
    sure = body.score >= (BEYOND_DOUBT if posture.is_up else CLEAR_SCORE)
    if posture.is_down or sure or not _could_have_fallen_to(body, up):
        return posture
    if sunk > HEAD_ON_FLOOR and sunk * up.height > LEAST_SINK * body.torso:
        return Posture.COLLAPSED
    return Posture.STOOPED if sunk > HEAD_DOWN else posture


def _sunk(body: Body, up: Body) -> float:
    return (body.top - up.top) / up.height


def _could_have_fallen_to(body: Body, up: Body) -> bool:
    return math.dist(centre(body.box), up.ground) < FALLS_WITHIN * up.height
