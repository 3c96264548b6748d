"""What a pose estimator finds in one picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lowlux.core.arrays import Flags, Floats, Indices
from lowlux.core.skeleton import JOINTS


@dataclass(frozen=True, eq=False)
class Poses:
    """People as parallel arrays, in the pixels of the upright picture.

    Attributes:
        boxes: (n, 4) left, top, right, bottom.
        scores: (n,) from 0 to 1.
        keypoints: (n, 17, 3) x, y and confidence, in COCO order.
    """

    boxes: Floats
    scores: Floats
    keypoints: Floats

    def __post_init__(self) -> None:
        count = len(self.scores)
        shapes = self.boxes.shape, self.scores.shape, self.keypoints.shape
        if shapes != ((count, 4), (count,), (count, len(JOINTS), 3)):
            raise ValueError(f"boxes, scores and keypoints do not fit together: {shapes}")

    @classmethod
    def empty(cls) -> "Poses":
        return cls(np.zeros((0, 4)), np.zeros(0), np.zeros((0, len(JOINTS), 3)))

    @classmethod
    def joined(cls, parts: Sequence["Poses"]) -> "Poses":
        if not parts:
            return cls.empty()
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.keypoints for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Indices | Flags | list[int] | slice) -> "Poses":
        return Poses(self.boxes[rows], self.scores[rows], self.keypoints[rows])
