"""What 8 bits cost: how far the quantised network agrees with the original on the same inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lowlux.core.anatomy import torso_length, trunk_lean_deg
from lowlux.core.arrays import Pixels
from lowlux.core.poses import Poses
from lowlux.pose.cutout import cut_out
from lowlux.pose.estimator import Estimator
from lowlux.pose.look import Look
from lowlux.pose.yolo import PADDING_GREY
from lowlux.track.credence import LYING_DEG, MIN_SCORE
from lowlux.track.person import START_SCORE
from lowlux.track.sightings import joint_distance

TILTS_DEG = (0, 55, 70)  # further, and the original finds nobody
SAME_WITHIN = 0.25  # torsos, as a mean over the joints
LEAST_PEOPLE = 20  # upright, and again lying
LEAST_KEPT, MOST_INVENTED = 0.9, 0.1


@dataclass(frozen=True)
class Agreement:
    """Of those who would start a track: whether the original's are kept, and ours are new."""

    upright: list[bool]
    lying: list[bool]
    invented: list[bool]

    def add(self, theirs: Poses, ours: Poses) -> None:
        clear = theirs[theirs.scores >= START_SCORE]
        for keypoints, is_kept in zip(clear.keypoints, _is_among(clear, ours), strict=True):
            lies = abs(trunk_lean_deg(keypoints) or 0) > LYING_DEG
            (self.lying if lies else self.upright).append(is_kept)
        clear = ours[ours.scores >= START_SCORE]
        self.invented.extend(not is_known for is_known in _is_among(clear, theirs))

    @property
    def has_enough(self) -> bool:
        return min(len(self.upright), len(self.lying)) >= LEAST_PEOPLE

    @property
    def is_close(self) -> bool:
        kept = min(_share(self.upright), _share(self.lying))
        return kept >= LEAST_KEPT and _share(self.invented) <= MOST_INVENTED

    @property
    def words(self) -> str:
        return (
            f"it keeps {_share(self.upright):.1%} of {len(self.upright)} upright people and "
            f"{_share(self.lying):.1%} of {len(self.lying)} lying ones, "
            f"and {_share(self.invented):.1%} of its own are new"
        )


def compare(original: Estimator, quantised: Estimator, inputs: Sequence[Pixels]) -> Agreement:
    """Inputs with people are also tilted, since few people lie in anyone's footage."""
    agreement = Agreement([], [], [])
    for number, picture in enumerate(inputs):
        look = Look.whole((picture.shape[1], picture.shape[0]), max(picture.shape))
        for tilt_deg in TILTS_DEG:
            angle = math.radians(tilt_deg) * (-1) ** number
            pixels = cut_out(picture, look.centre, 1, look.size, angle, PADDING_GREY).pixels
            theirs, ours = (model.find(pixels, look, MIN_SCORE) for model in (original, quantised))
            agreement.add(theirs, ours)
            if not len(theirs):
                break
    return agreement


def _is_among(people: Poses, others: Poses) -> list[bool]:
    torsos = [torso_length(*person) for person in zip(people.keypoints, people.boxes, strict=True)]
    nearest = joint_distance(people.keypoints, others.keypoints).min(axis=1, initial=np.inf)
    return [bool(apart < SAME_WITHIN * torso) for apart, torso in zip(nearest, torsos, strict=True)]


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / max(len(flags), 1)
