"""One person's motion in three dimensions, and the measures that are read off it."""

from dataclasses import dataclass

import numpy as np

from lowlux.core.arrays import Floats

FPS = 24
UP = np.array([0.0, 1.0, 0.0])
# Left before right. From the shoulders on, these are COCO's joints in COCO's order.
HEAD, NOSE = 0, 1
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([joint, joint + 1] for joint in range(2, 14, 2))
MIRRORED = [HEAD, NOSE, *(joint ^ 1 for joint in range(2, 14))]


@dataclass(frozen=True, eq=False)
class Take:
    """A recorded or simulated performance.

    Attributes:
        joints: (frames, 14, 3) in metres, at `FPS`. The floor is at y = 0.
        kind: What the take as a whole shows, such as `pick` or `fall`.
        source: The actor, or the script of a simulated take.
        falls_from: The frame before which no fall begins.
        bed_m: The height of what they may lie on, if that is not the floor.
    """

    joints: Floats
    kind: str
    source: str
    falls_from: int = 0
    bed_m: float = 0.0

    def middle(self, pair: list[int]) -> Floats:
        middle: Floats = self.joints[:, pair].mean(axis=1)
        return middle

    def height(self, pair: list[int]) -> Floats:
        return self.middle(pair)[:, 1]

    def length(self, inner: list[int], outer: list[int]) -> float:
        return float(np.median(norm(self.joints[:, inner] - self.joints[:, outer])))


def norm(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return lengths


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(norm(vectors), 1e-6)[..., None]
