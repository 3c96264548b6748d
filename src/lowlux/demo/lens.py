"""The demo's camera. The world is in metres: x to the right, y up, z away from the camera."""

import numpy as np
from numpy.typing import ArrayLike

from lowlux.core.arrays import Floats

WIDTH, HEIGHT = 768, 432
FOCAL_PX = 640
POSITION = np.array([0, 2.1, 0])
PITCH_RAD = 0.25


def project(points: ArrayLike) -> Floats:
    """Each point's x and y in the picture, and how many pixels a metre spans there."""
    across, up, away = (np.asarray(points, float) - POSITION).T
    depth = away * np.cos(PITCH_RAD) - up * np.sin(PITCH_RAD)
    down = -up * np.cos(PITCH_RAD) - away * np.sin(PITCH_RAD)
    scale = FOCAL_PX / depth
    return np.stack([WIDTH / 2 + across * scale, HEIGHT / 2 + down * scale, scale], axis=-1)
