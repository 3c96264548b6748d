"""The postures that scripts move between. Each is taken a little differently every time."""

import numpy as np
from scipy.spatial.transform import Rotation

from lowlux.core.arrays import Floats
from lowlux.train.motion.puppet import LIMITS, ORDER

Degrees = float | tuple[float, float]  # both sides, or the leading and the other one

# `pitch` tips the pelvis forwards, `bank` towards the leading side, and `yaw` turns it that way.
STANCES: dict[str, dict[str, Degrees]] = {
    "stand": {"knee": 5, "elbow": 20, "spread": 8, "straddle": 3},
    "stride": {"hip": (24, -14), "knee": (6, 12), "reach": (-15, 18), "elbow": 20, "pitch": 3},
    "swing": {"hip": (2, 26), "knee": (8, 60), "elbow": 20, "pitch": 3},
    "lurch": {
        "pitch": 30,
        "bend": 20,
        "hip": (80, 15),
        "knee": (55, 30),
        "reach": 60,
        "spread": 40,
    },
    "bend": {"pitch": 55, "bend": 35, "hip": 72, "knee": 22, "reach": 85, "elbow": 15},
    "perch": {"pitch": 25, "bend": 15, "hip": 85, "knee": 72, "reach": 30, "elbow": 35},
    "chair": {"pitch": -8, "bend": 15, "hip": 78, "knee": 82, "reach": 20, "elbow": 60},
    "lounge": {"pitch": -40, "bend": 15, "hip": 42, "knee": 50, "elbow": 50, "nod": 20},
    "slump": {"pitch": 20, "bend": 55, "hip": 110, "knee": 85, "reach": 60, "nod": 40},
    "squat": {"pitch": 20, "bend": 28, "hip": 118, "knee": 135, "reach": 55, "elbow": 35},
    "crouch": {"pitch": 40, "bend": 38, "hip": 128, "knee": 135, "reach": 85, "elbow": 10},
    "lunge": {"pitch": 10, "bend": 15, "hip": (100, 15), "knee": 100, "reach": 30, "elbow": 45},
    "tie shoe": {"pitch": 30, "bend": 50, "hip": (130, 60), "knee": 120, "reach": 80, "elbow": 25},
    "kneel": {"pitch": 8, "bend": 8, "hip": 22, "knee": 108, "ankle": -50, "elbow": 25},
    "heels": {"pitch": 5, "bend": 20, "hip": 72, "knee": 155, "ankle": -55, "reach": 25},
    "fours": {"pitch": 72, "bend": 12, "hip": 80, "knee": 100, "ankle": -50, "reach": 88},
    "peer": {"pitch": 95, "bend": 15, "hip": 115, "knee": 115, "reach": 90, "elbow": 95},
    "plank": {"pitch": 68, "knee": 20, "ankle": 0, "reach": 72, "nod": -20},
    "elbows": {"pitch": 84, "bend": -18, "knee": 12, "ankle": -50, "reach": 70, "elbow": 90},
    "prone": {"pitch": 90, "knee": 10, "ankle": -50, "reach": 130, "spread": 45, "elbow": 70},
    "sit back": {"pitch": -12, "bend": 30, "hip": 118, "knee": 128, "reach": (-30, 40)},
    "floor": {"pitch": -25, "bend": 30, "hip": 85, "knee": 45, "ankle": -25, "reach": -20},
    "recline": {"pitch": -70, "bend": 28, "hip": 42, "knee": 45, "reach": -45, "elbow": 85},
    "supine": {"pitch": -90, "hip": 14, "knee": 24, "ankle": -25, "spread": 20, "elbow": 30},
    "side sit": {"bank": 45, "sway": 22, "hip": 80, "knee": 115, "spread": (45, 5), "reach": 20},
    "side prop": {"bank": 75, "sway": 25, "hip": 50, "knee": 70, "spread": (60, 0), "elbow": 80},
    "side": {"bank": 90, "bend": 15, "hip": 45, "knee": 60, "reach": 70, "elbow": 80},
    "legs up": {"yaw": -60, "pitch": -45, "bend": 25, "hip": 85, "knee": 50, "reach": -35},
    "abed": {"yaw": -85, "pitch": -88, "hip": 15, "knee": 25, "elbow": 50, "nod": 20},
    "curl": {"bank": 88, "bend": 20, "hip": 65, "knee": 85, "reach": 60, "elbow": 90},
    "wave out": {"knee": 5, "spread": (70, 8), "roll": (70, 0), "elbow": (65, 20)},
    "wave in": {"knee": 5, "spread": (75, 8), "roll": (70, 0), "elbow": (125, 20)},
    "hail out": {"knee": 5, "spread": (105, 8), "roll": (70, 0), "elbow": (20, 20)},
    "hail in": {"knee": 5, "spread": (138, 8), "roll": (70, 0), "elbow": (55, 20)},
    "greet out": {"knee": 5, "reach": (50, 0), "roll": (45, 0), "elbow": (110, 20)},
    "greet in": {"knee": 5, "reach": (50, 0), "roll": (-15, 0), "elbow": (115, 20)},
    # What arms and legs do on the way down.
    "brace": {
        "hip": (45, 20),
        "knee": (55, 35),
        "reach": 85,
        "spread": 20,
        "elbow": 25,
        "nod": -25,
    },
    "catch": {"bend": 30, "hip": (70, 50), "knee": (70, 55), "reach": -35, "spread": 30, "nod": 30},
    "fend": {"bend": 15, "hip": 50, "knee": 65, "spread": (70, 20), "reach": (20, 60), "elbow": 30},
    "flail": {"hip": (70, 25), "knee": (15, 30), "reach": 110, "spread": 55, "elbow": 45},
}
_ARMS = ("reach", "spread", "roll", "elbow")
_SLOPPINESS = np.array([16 if name in (*_ARMS, "nod", "look") else 4 for name in ORDER])
_IS_RIGHT = [name in ORDER[:index] for index, name in enumerate(ORDER)]


def stance(name: str, side: int, rng: np.random.Generator) -> tuple[Rotation, Floats]:
    """The pelvis's orientation and the hinges' angles. `side` is 1 to lead with the left, or -1."""
    given = STANCES[name]

    def degrees(key: str, right: bool = False) -> float:
        value = given.get(key, 0)
        return value[right == (side > 0)] if isinstance(value, tuple) else value

    def angle(hinge: str, right: bool) -> float:
        if hinge == "ankle" and hinge not in given:  # the sole stays flat
            return degrees("knee", right) - degrees("hip", right) + degrees("pitch")
        return degrees(hinge, right) * (side if hinge == "sway" else 1)

    angles = [angle(hinge, right) for hinge, right in zip(ORDER, _IS_RIGHT, strict=True)]
    turns = (side * degrees("yaw"), -side * degrees("bank"), degrees("pitch"))
    turn = Rotation.from_euler("YZX", rng.normal(turns, (6, 2, 3)), degrees=True)
    return turn, np.radians(rng.normal(angles, _SLOPPINESS)).clip(*LIMITS)
