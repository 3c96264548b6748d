"""Reads a posture from body measures. No single cue is enough: each fails from some angle."""

from enum import StrEnum

import numpy as np

from lowlux.alarm.body import Body, tilt_deg
from lowlux.core.anatomy import STANDING_TORSOS

# Angles are degrees from upright, and lengths are torsos.
UPRIGHT_TRUNK_DEG = 35
LYING_TRUNK_DEG = 45
LYING_BODY_DEG = 45  # the line from feet to shoulders
PROP_DEG = 40  # legs steeper than this hold the hips up
PROPPED_HIPS = 0.55  # above the feet
STANDING_HIPS = 1.1
STRETCHED_OUT = 1.6  # from feet to shoulders
CURLED_HEIGHT = 1.25
FLAT_SHAPE = 0.55  # box height over width
SPRAWLED_SHAPE = 1.25  # box width over height
COLLAPSED_SHARE = 0.42  # of standing height; a deep squat keeps about half
SEATED_HIPS, SEATED_LEGS = 0.2, 0.9
SAME_SPOT = 2.5


class Posture(StrEnum):
    STANDING = "standing"
    UPRIGHT = "upright"  # sitting on something, kneeling, or legs out of sight
    STOOPED = "stooped"  # bending, squatting, or unclear
    SPRAWLED = "on hands and knees"  # or lying with the legs drawn towards the camera
    SEATED = "sitting on the floor"
    COLLAPSED = "collapsed"  # far lower than they stood, as when lying along the line of sight
    LYING = "lying"
    RESTING = "lying on furniture"  # only a depth camera can tell

    @property
    def is_up(self) -> bool:
        return self in (Posture.STANDING, Posture.UPRIGHT)

    @property
    def is_down(self) -> bool:
        return not self.is_up and self not in (Posture.STOOPED, Posture.RESTING)


def standing_height(stood: Body) -> float:
    """Their height in the picture, also where the legs were out of view."""
    if stood.cut_below or stood.ankles is None:
        return max(stood.height, 0.9 * STANDING_TORSOS * stood.torso)
    return stood.height


def read_posture(body: Body, stood: Body | None) -> Posture:
    """`stood` is the same person when last seen standing, if ever."""
    if stood is not None and abs(body.middle[0] - stood.middle[0]) > SAME_SPOT * stood.torso:
        stood = None
    if body.is_trailing_legs:
        return Posture.UPRIGHT if body.height > body.width else Posture.STOOPED
    if _is_lying(body, stood):
        return Posture.LYING
    if stood is not None and _has_collapsed(body, stood):
        return Posture.COLLAPSED
    trunk_deg, hips = body.trunk_deg, _hip_height(body)
    if trunk_deg is None:
        return Posture.UPRIGHT if body.height > 1.3 * body.width else Posture.STOOPED
    if trunk_deg >= LYING_TRUNK_DEG and _is_sprawled(body):
        return Posture.SPRAWLED
    if trunk_deg < LYING_TRUNK_DEG and _sits_on_floor(body):
        return Posture.SEATED
    if trunk_deg > UPRIGHT_TRUNK_DEG or (hips is not None and hips < PROPPED_HIPS):
        return Posture.STOOPED
    return Posture.STANDING if hips is not None and hips >= STANDING_HIPS else Posture.UPRIGHT


def _hip_height(body: Body) -> float | None:
    """How far the hips are above the feet, or above the knees of someone kneeling."""
    if body.pelvis is None:
        return None
    props = [part for part in (body.knees, body.ankles) if part is not None]
    if not props:
        return None
    rise = float(max(part[1] for part in props) - body.pelvis[1]) / body.torso
    return rise if body.ankles is not None else 1.6 * rise


def _is_propped(body: Body) -> bool:
    """Whether the legs, or the thighs alone, hold the hips off the floor."""
    pelvis = body.pelvis
    return pelvis is not None and any(
        part[1] - pelvis[1] >= PROPPED_HIPS * body.torso and (tilt_deg(part, pelvis) or 0) < steep
        for part, steep in ((body.ankles, PROP_DEG), (body.knees, 0.6 * PROP_DEG))
        if part is not None
    )


def _is_lying(body: Body, stood: Body | None) -> bool:
    trunk_deg, feet = body.trunk_deg, body.feet
    flat = body.height < FLAT_SHAPE * body.width
    if trunk_deg is None or body.shoulders is None or body.pelvis is None:
        # Where the picture's edge or furniture hides the trunk, legs that point up still tell.
        legs_up = (tilt_deg(body.ankles, body.pelvis) or 0) > 90 + PROP_DEG
        return legs_up or (flat and feet is not None and not body.cut_below)
    if trunk_deg < LYING_TRUNK_DEG:
        return flat and not body.cut_below and feet is not None
    if feet is None:
        # Without legs, leaning over a counter looks the same, except that the hips stay up.
        if stood is None or stood.pelvis is None:
            return flat
        return bool(body.pelvis[1] - stood.pelvis[1] > stood.torso) and body.width > body.height
    if _is_propped(body) or (tilt_deg(feet, body.shoulders) or 0) < LYING_BODY_DEG:
        return False
    reach = np.hypot(*(body.shoulders - feet)) / body.torso + 0.6 * (body.ankles is None)
    return bool(reach >= STRETCHED_OUT) or body.height < CURLED_HEIGHT * body.torso


def _is_sprawled(body: Body) -> bool:
    slant_deg = tilt_deg(body.feet, body.shoulders)
    return (slant_deg or 0) >= LYING_BODY_DEG and body.width > SPRAWLED_SHAPE * body.height


def _has_collapsed(body: Body, stood: Body) -> bool:
    full = standing_height(stood)
    # A short box alone may be hidden legs, and a low head alone may be a step towards the camera.
    sunk = body.top - stood.top > (1 - COLLAPSED_SHARE) * full * 0.9
    return sunk and body.height < COLLAPSED_SHARE * full and not _is_head_and_shoulders(body)


def _is_head_and_shoulders(body: Body) -> bool:
    """Someone who stands so close below the camera that the rest is out of the picture."""
    return body.cut_below and body.pelvis is None and body.knees is None


def _sits_on_floor(body: Body) -> bool:
    if body.pelvis is None or body.ankles is None or body.knees is None:
        return False
    hips = _hip_height(body) or 0
    return hips < SEATED_HIPS and abs(body.ankles[0] - body.pelvis[0]) > SEATED_LEGS * body.torso


def describe(posture: Posture, body: Body, stood: Body | None) -> str:
    if body.heights:
        return str(posture)
    if posture is Posture.COLLAPSED and stood is not None and _has_collapsed(body, stood):
        return f"down to {body.height / standing_height(stood):.0%} of standing height"
    if posture is Posture.COLLAPSED:
        return "with the head down at floor level"
    if posture is Posture.LYING and body.silhouette:
        return f"lying, as a silhouette {body.silhouette.tilt_deg:.0f} degrees from upright"
    if posture is Posture.LYING and (body.trunk_deg or 0) >= LYING_TRUNK_DEG:
        return f"lying with the trunk {body.trunk_deg:.0f} degrees from upright"
    if posture is Posture.LYING:
        return f"lying flat, {body.width / body.height:.1f} times as wide as high"
    return str(posture)
