"""What each of LPEN's maps stands for. The order is that of the public checkpoint."""

import numpy as np

from lowlux.core.skeleton import JOINTS

CELL = 8  # input pixels across one cell of a map

POINTS = (
    "nose",
    "neck",
    *(f"{side}_{part}" for side in ("right", "left") for part in ("shoulder", "elbow", "wrist")),
    *(f"{side}_{part}" for side in ("right", "left") for part in ("hip", "knee", "ankle")),
    *(f"{side}_{part}" for part in ("eye", "ear") for side in ("right", "left")),
)
NECK = POINTS.index("neck")
AS_COCO = [POINTS.index(joint) for joint in JOINTS]

# From and to. Each has two channels of the part affinity fields: x, then y.
LIMBS = np.array(
    [
        *((1, 8), (8, 9), (9, 10), (1, 11), (11, 12), (12, 13)),  # from the neck to each ankle
        *((1, 2), (2, 3), (3, 4), (2, 16), (1, 5), (5, 6), (6, 7), (5, 17)),  # wrists and ears
        *((1, 0), (0, 14), (0, 15), (14, 16), (15, 17)),  # the face
    ]
)
HEATMAPS, FIELDS = len(POINTS) + 1, 2 * len(LIMBS)  # the last heatmap is of the background
