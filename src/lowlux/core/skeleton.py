"""The 17 COCO joints, as data."""

JOINTS = (
    "nose",
    *(
        f"{side}_{part}"
        for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
)

HEAD = [0, 1, 2, 3, 4]
SHOULDERS = [5, 6]
ELBOWS = [7, 8]
WRISTS = [9, 10]
HIPS = [11, 12]
KNEES = [13, 14]
ANKLES = [15, 16]
# Where each joint goes when left and right change places.
MIRRORED = [0, *(joint + (1 if joint % 2 else -1) for joint in range(1, len(JOINTS)))]

# Inner joint first.
ARM_BONES = [*zip(SHOULDERS, ELBOWS, strict=True), *zip(ELBOWS, WRISTS, strict=True)]
LEG_BONES = [*zip(HIPS, KNEES, strict=True), *zip(KNEES, ANKLES, strict=True)]
TRUNK_BONES = [*zip(SHOULDERS, HIPS, strict=True), (5, 6), (11, 12)]
BONES = [*TRUNK_BONES, *ARM_BONES, *LEG_BONES, (0, 1), (0, 2), (1, 3), (2, 4)]

# Networks place every joint, seen or not. Below this confidence the position is a guess.
SEEN = 0.4
