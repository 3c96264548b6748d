"""One person over time."""

from dataclasses import dataclass

from lowlux.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Silhouette:
    """A person's shape against the background, in the pixels of the upright picture.

    Attributes:
        length: Along its main axis. `breadth` is across that.
        tilt_deg: Of that axis from upright, 0 to 90.
    """

    box: Floats
    length: float
    breadth: float
    tilt_deg: float


@dataclass(frozen=True)
class Heights:
    """What a depth camera measures of a person, in metres. The first three are above the floor.

    Attributes:
        stature_m: Their top when they walk.
        place: On a plan of the floor. `length_m` is how far they stretch on that.
        area_m2: How much of them is seen.
    """

    top_m: float
    middle_m: float
    bottom_m: float
    stature_m: float
    place: tuple[float, float]
    length_m: float
    area_m2: float


@dataclass(frozen=True, eq=False)
class Track:
    """A person as of one frame, in the pixels of the upright picture.

    Attributes:
        box: Left, top, right and bottom, where they were last seen.
        keypoints: (17, 3) corrected joints, or None if no skeleton was found in this frame.
        score: The pose model's score at the last sighting.
        torso: The length that their trunk would have if seen from the side. The unit of all
            distances and speeds.
        first_seen_s: When the track began.
        last_seen_s: When they were last found.
        confirmed: Whether they have been seen well enough, for long enough, to count as a person.
        silhouette: What was found of them in this frame in place of a skeleton, if anything.
        heights: From a depth camera, which finds no skeletons.
    """

    id: int
    box: Floats
    keypoints: Floats | None
    score: float
    torso: float
    first_seen_s: float
    last_seen_s: float
    confirmed: bool = True
    silhouette: Silhouette | None = None
    heights: Heights | None = None
