"""Where each pixel looks, and the floor that heights are measured from."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lowlux.core.arrays import Floats

# Degrees across the longer side, by the picture's shape: as of a Kinect 2, a Kinect, a RealSense.
USUAL_VIEWS = (512 / 424, 4 / 3, 16 / 9), (70, 62, 85)
SAMPLES, TRIES = 1500, 300
ON_PLANE_M, UNDER_M, UNDER_WEIGHT = 0.04, 0.15, 3
LEAST_SHARE, LEAST_SPREAD_M = 0.025, 0.12  # of the picture; of the points, each way
MOST_ROLL_DEG, PITCH_DEG, HEIGHT_M = 20, (-20, 72), (0.25, 6.0)


def rays_of(shape: tuple[int, ...], field_of_view_deg: float | None) -> Floats:
    """(height, width, 3): right, down and ahead for each metre of depth."""
    longer = max(shape)
    degrees = field_of_view_deg or float(np.interp(longer / min(shape), *USUAL_VIEWS))
    pitch = 2 * math.tan(math.radians(degrees) / 2) / longer
    down, right = (pitch * (np.arange(length) - (length - 1) / 2) for length in shape)
    return np.stack(np.broadcast_arrays(right, down[:, None], 1), axis=2, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Floor:
    """`up` is its normal as the camera sees it, and `below_m` how far it is under the camera."""

    up: Floats
    below_m: float
    is_guessed: bool = False

    @classmethod
    def guessed(cls, points: Floats) -> "Floor":
        """For a level camera, under all that it sees."""
        lowest = float(np.quantile(points[:, 1], 0.999)) if len(points) else 1.0
        return cls(np.array([0, -1, 0], np.float32), lowest, is_guessed=True)

    def raised(self, metres: float) -> "Floor":
        return replace(self, below_m=self.below_m - metres)

    def places(self, points: Floats) -> Floats:
        """Across the room, along it, and above the floor."""
        across = np.array([1, 0, 0]) - self.up[0] * self.up
        across /= np.linalg.norm(across)
        axes = np.array([across, np.cross(self.up, across), self.up], np.float32)
        return points @ axes.T + np.array([0, 0, self.below_m], np.float32)

    @property
    def pitch_deg(self) -> float:
        """How far the camera looks down."""
        return math.degrees(math.atan2(-self.up[2], -self.up[1]))


def find_floor(depth: Floats, rays: Floats) -> Floor | None:
    """The level plane with much on it and nothing under it, so not a bed or a table."""
    rng, (rows, columns) = np.random.default_rng(0), np.nonzero(depth)
    if len(rows) < max(LEAST_SHARE * depth.size, 3):
        return None
    points = rays[rows, columns] * depth[rows, columns, None]
    sample = points[rng.integers(len(points), size=SAMPLES)]
    # Each try is through three near pixels, which are likelier to lie on one surface.
    low = np.flatnonzero(rows >= np.quantile(rows, 0.4))
    starts = rng.choice(low, TRIES)[:, None]
    reach = rng.integers(-max(depth.shape) // 8, max(depth.shape) // 8 + 1, (2, TRIES, 3))
    at = (rows[starts] + reach[0]).clip(0, len(depth) - 1), (columns[starts] + reach[1])
    at = at[0], at[1].clip(0, depth.shape[1] - 1)
    corners = (rays[at] * depth[at][..., None])[(depth[at] > 0).all(axis=1)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    tries = list(filter(_is_plausible, map(_plane, normals, corners[:, 0])))
    if not tries:
        return None
    heights = sample @ np.array([each.up for each in tries]).T + [each.below_m for each in tries]
    scores = (np.abs(heights) < ON_PLANE_M).sum(0) - UNDER_WEIGHT * (heights < -UNDER_M).sum(0)
    return _refined(tries[int(scores.argmax())], points, LEAST_SHARE * depth.size)


def _refined(floor: Floor, points: Floats, least: float) -> Floor | None:
    for _ in range(3):
        on_it = points[np.abs(points @ floor.up + floor.below_m) < ON_PLANE_M]
        if len(on_it) < max(least, 3):
            return None
        variances, axes = np.linalg.eigh(np.cov(on_it.T))
        floor = _plane(axes[:, 0], on_it.mean(axis=0))
    # Any plane cuts a wall in a line.
    return floor if variances[1] > LEAST_SPREAD_M**2 and _is_plausible(floor) else None


def _plane(normal: Floats, point: Floats) -> Floor:
    unit = normal / max(math.hypot(*normal), 1e-12)
    offset = float(unit @ point)
    return Floor((-math.copysign(1, offset) * unit).astype(np.float32), abs(offset))


def _is_plausible(floor: Floor) -> bool:
    is_level = abs(floor.up[0]) < math.sin(math.radians(MOST_ROLL_DEG))
    is_below = HEIGHT_M[0] < floor.below_m < HEIGHT_M[1]
    return bool(is_level and is_below and PITCH_DEG[0] < floor.pitch_deg < PITCH_DEG[1])
