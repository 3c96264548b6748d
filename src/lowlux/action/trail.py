"""One person's sightings over time, and the window of them that the recogniser reads.

The layout of a row, and the window's length and rate, are part of the model folder's format.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import edges_touched
from lowlux.core.skeleton import JOINTS, MIRRORED, SEEN
from lowlux.core.track import Track

RATE, STEPS = 10, 48
WINDOW_S = STEPS / RATE
BRIDGED_S = 0.26  # gaps up to this long are a slow camera, and longer ones a person unseen

# A row: x, y and confidence of each joint; the box; which of its sides the picture cuts; and 1.
# It is all zero where the person was not seen. A silhouette has a box and no joints.
POINTS = slice(0, 3 * len(JOINTS))
BOX = slice(POINTS.stop, POINTS.stop + 4)
CUT = slice(BOX.stop, BOX.stop + 4)
PRESENT = CUT.stop
WIDTH = PRESENT + 1


def as_rows(keypoints: Floats, boxes: Floats, cut: Flags, present: Flags) -> Floats:
    """For any leading shape. A joint that is not seen keeps no position."""
    points = (keypoints * (keypoints[..., 2:] >= SEEN)).reshape(*present.shape, POINTS.stop)
    ones = np.ones((*present.shape, 1))
    rows = np.concatenate([points, boxes, cut, ones], axis=-1, dtype=np.float32)
    return rows * present[..., None]


def row_of(track: Track, picture: tuple[int, int]) -> Floats:
    joints = np.zeros((len(JOINTS), 3)) if track.keypoints is None else track.keypoints
    return as_rows(joints, track.box, edges_touched(track.box, picture), np.array(True))


def joints_of(rows: Floats) -> Floats:
    """A view of the (..., 17, 3) joints."""
    return rows[..., POINTS].reshape(*rows.shape[:-1], len(JOINTS), 3)


def mirrored(rows: Floats) -> Floats:
    """(..., steps, WIDTH) rows with left and right swapped, about the middle of their way."""
    present, across = rows[..., PRESENT:], rows[..., BOX][..., ::2]
    twice_middle = across.sum(axis=(-2, -1), keepdims=True) / present.sum(
        axis=-2, keepdims=True
    ).clip(1)
    flipped, joints = rows.copy(), joints_of(rows)[..., MIRRORED, :]
    joints[..., 0] = (twice_middle - joints[..., 0]) * (joints[..., 2] > 0)
    joints_of(flipped)[:] = joints
    flipped[..., BOX][..., ::2] = (twice_middle - across[..., ::-1]) * present
    flipped[..., CUT][..., ::2] = rows[..., CUT][..., 2::-2]
    return flipped


@dataclass(frozen=True, eq=False)
class Trail:
    """`rows` are the sightings at the rising `times_s`."""

    times_s: Floats
    rows: Floats

    @classmethod
    def of(cls, sightings: Collection[tuple[float, Floats]]) -> "Trail":
        rows = np.array([row for _, row in sightings], np.float32).reshape(-1, WIDTH)
        return cls(np.array([time_s for time_s, _ in sightings]), rows)

    def __len__(self) -> int:
        return len(self.times_s)

    def last_seen_s(self, times_s: Floats) -> Floats:
        """The latest sighting by each of these times, which are not before the first."""
        return self.times_s[np.searchsorted(self.times_s, times_s + 1e-6) - 1]

    def window(self, end_s: float, speed: float = 1.0) -> Floats:
        """The (STEPS, WIDTH) rows that end at `end_s`, at whatever rate they were seen."""
        known = int(np.searchsorted(self.times_s, end_s + 1e-6))  # nothing looks ahead
        if not known:
            return np.zeros((STEPS, WIDTH), np.float32)
        times, wanted = self.times_s[:known], end_s - np.arange(STEPS)[::-1] * speed / RATE
        after = np.searchsorted(times, wanted).clip(0, known - 1)
        before = np.maximum(after - 1, 0)
        gaps = times[after] - times[before]
        share = ((wanted - times[before]) / np.maximum(gaps, 1e-6)).clip(0, 1)
        nearest = np.where(share < 0.5, before, after)
        bridged = (gaps <= BRIDGED_S) & (wanted >= times[0]) & (wanted <= times[-1])
        present = bridged | (np.abs(times[nearest] - wanted) <= 0.5 / RATE)

        first, second, rows = self.rows[before], self.rows[after], self.rows[nearest]
        blend = first + (second - first) * share[:, None]
        rows[bridged, BOX] = blend[bridged, BOX]
        in_both = np.minimum(joints_of(first), joints_of(second))[..., 2] > 0
        np.copyto(joints_of(rows), joints_of(blend), where=(in_both & bridged[:, None])[..., None])
        rows[~present] = 0
        return rows
