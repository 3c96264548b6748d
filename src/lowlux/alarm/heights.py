"""Postures from a depth camera, which measures how high above the floor someone is.

Heights are shares of the person's stature.
"""

from lowlux.alarm.body import Body
from lowlux.alarm.posture import Posture
from lowlux.core.track import Heights

STANDING_TOP, UPRIGHT_TOP = 0.85, 0.66
# The highest that the top and the middle are, in each posture on the floor.
ON_FLOOR = {
    Posture.LYING: (0.36, 0.25),
    Posture.SEATED: (0.58, 0.235),
    Posture.SPRAWLED: (0.47, 0.27),
    Posture.COLLAPSED: (0.56, 0.32),  # slumped with the knees drawn up, or squatting deeply
}
RAISED_BOTTOM, STRETCHED_OUT = 0.15, 0.65
BODY_M2, BODY_LENGTH = 0.25, 0.55


def read_heights(body: Body, heights: Heights, was: Posture | None) -> Posture:
    top, middle, bottom, length = (
        metres / heights.stature_m
        for metres in (heights.top_m, heights.middle_m, heights.bottom_m, heights.length_m)
    )
    if top >= UPRIGHT_TOP:
        return Posture.STANDING if top >= STANDING_TOP else Posture.UPRIGHT
    if body.top <= 0 and length < STRETCHED_OUT and not (was and was.is_down):
        return Posture.UPRIGHT  # only legs, at the far edge of a steep view
    may_hide_floor = body.cut_below and top < ON_FLOOR[Posture.LYING][0]
    if bottom > RAISED_BOTTOM and length >= STRETCHED_OUT and not may_hide_floor:
        return Posture.RESTING
    is_too_little = heights.area_m2 < BODY_M2 and length < BODY_LENGTH and bottom < RAISED_BOTTOM
    if is_too_little and not body.cut_below and not (was and was.is_down):
        return Posture.STOOPED  # a foot at the door, or a bag
    fitting = (posture for posture, most in ON_FLOOR.items() if top < most[0] and middle < most[1])
    return next(fitting, Posture.STOOPED)
