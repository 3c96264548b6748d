"""PAAM's body measures, from one sighting. Lengths are pixels; divide by `torso` to compare."""

from dataclasses import dataclass

import numpy as np

from lowlux.core.anatomy import lean_deg, midpoint
from lowlux.core.arrays import Floats
from lowlux.core.geometry import centre, edges_touched
from lowlux.core.skeleton import ANKLES, HIPS, KNEES, SHOULDERS
from lowlux.core.track import Heights, Silhouette, Track

TRUSTED_SCORE, CLEAR_SCORE = 0.5, 0.65
SURE_ANKLE = 0.5
LEVEL_TRUNK = 0.75  # torsos sideways from pelvis to shoulders
LEVEL_BODY = 2.6  # torsos: longer than the head and shoulders of someone right below the camera
STRIDING_DEG = 55
SCRAP_HEIGHT = 1.8  # torsos
ANKLE_HEIGHT = 0.2  # torsos above the sole


@dataclass(frozen=True, eq=False)
class Body:
    """Each body part is the mean of its left and right joints, or None if neither is seen.

    Attributes:
        ground: Where they stand: under the ankles, else the middle of the box's lower edge.
        cut_below: The picture's lower edge cuts the box, so its height says little.
        cut_aside: The left or right edge cuts it.
        at_edge: The box touches any edge of the picture.
        silhouette: Their shape, if that is all that was seen. They then have no body parts.
    """

    time_s: float
    box: Floats
    torso: float
    score: float
    shoulders: Floats | None
    pelvis: Floats | None
    knees: Floats | None
    ankles: Floats | None
    ground: Floats
    cut_below: bool
    cut_aside: bool
    at_edge: bool
    silhouette: Silhouette | None
    heights: Heights | None = None

    @property
    def top(self) -> float:
        return float(self.box[1])

    @property
    def bottom(self) -> float:
        return float(self.box[3])

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return float(self.box[2] - self.box[0])

    @property
    def middle(self) -> Floats:
        """The middle of the trunk, which is what lies on a bed or on the floor."""
        if self.pelvis is None or self.shoulders is None:
            return centre(self.box)
        return (self.pelvis + self.shoulders) / 2

    @property
    def feet(self) -> Floats | None:
        """The ankles, or else the knees."""
        return self.knees if self.ankles is None else self.ankles

    @property
    def trunk_deg(self) -> float | None:
        """The trunk's angle from upright, 0 to 180."""
        return tilt_deg(self.pelvis, self.shoulders)

    @property
    def is_trailing_legs(self) -> bool:
        """All that is left of a walker who passes a door frame, or the side of the picture."""
        if self.shoulders is not None:
            return False
        leg_deg = tilt_deg(self.ankles, self.knees if self.pelvis is None else self.pelvis)
        narrow = self.height > self.width
        return self.cut_aside and narrow if leg_deg is None else leg_deg < STRIDING_DEG

    @property
    def is_scrap(self) -> bool:
        """A low shape at the picture's lower edge, whose joints mean little."""
        return self.cut_below and self.height < max(SCRAP_HEIGHT * self.torso, self.width)

    @property
    def may_be_shadow(self) -> bool:
        """Should it fade away: a body does so only past the picture's lower edge."""
        return self.silhouette is not None and (self.cut_aside or not self.cut_below)

    @property
    def keels_over(self) -> bool:
        """The trunk is nearer level than upright. Seen from above it is too short to tell."""
        if shape := self.silhouette:
            return shape.tilt_deg > STRIDING_DEG and shape.length > LEVEL_BODY * self.torso
        if self.pelvis is None or self.shoulders is None:
            return False
        return bool(abs(self.shoulders[0] - self.pelvis[0]) > LEVEL_TRUNK * self.torso)


def tilt_deg(lower: Floats | None, upper: Floats | None) -> float | None:
    return None if lower is None or upper is None else abs(lean_deg(lower, upper))


def measure(track: Track, picture: tuple[int, int]) -> Body:
    """The measures of a track's latest sighting. It need not have a skeleton."""
    joints = np.zeros((17, 3)) if track.keypoints is None else track.keypoints
    shoulders, pelvis, knees, ankles = (
        midpoint(joints, part) for part in (SHOULDERS, HIPS, KNEES, ANKLES)
    )
    touches = edges_touched(track.box, picture)
    cut_below = bool(touches[3])
    feet = joints[ANKLES][joints[ANKLES, 2] >= SURE_ANKLE, :2]
    if len(feet):
        ground = feet.mean(axis=0) + np.array([0, ANKLE_HEIGHT * track.torso])
    else:
        ground = np.array([centre(track.box)[0], picture[1] if cut_below else track.box[3]])
    return Body(
        track.last_seen_s,
        track.box,
        track.torso,
        TRUSTED_SCORE if track.silhouette else track.score,
        shoulders,
        pelvis,
        knees,
        ankles,
        ground.clip(0, picture),
        cut_below,
        bool(touches[0] or touches[2]),
        bool(touches.any()),
        track.silhouette,
        track.heights,
    )
