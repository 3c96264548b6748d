"""How far to believe a pose model's score, given what else is known of that place."""

from collections.abc import Sequence

import numpy as np

from lowlux.core.anatomy import trunk_lean_deg
from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import gap, iou, sides
from lowlux.core.poses import Poses
from lowlux.core.skeleton import HEAD, SEEN
from lowlux.light.view import View
from lowlux.track.motion import Motion
from lowlux.track.person import EVEN_SCORE, START_SCORE, SURE_ENOUGH, Person
from lowlux.track.silhouettes import Silhouettes

MIN_SCORE, MIN_NIGHT_SCORE = 0.25, 0.1
BEYOND_DOUBT, NIGHT_BEYOND_DOUBT = 0.8, 0.84
MURKY_GRAIN = 0.1  # in a cleaner picture, scores mean what they do by day
NO_PET = 0.7
LIFELESS_DISCOUNT, STILL_DISCOUNT = 0.75, 0.92
WHOLE_SKELETON, LYING_DEG = 0.7, 45
ALIVE_JOINTS = 0.6
SUPPORTED = 0.5
KNOWN_IOU, FOLLOWED_IOU = 0.5, 0.35
NIGHT_POWER = 0.55  # turns a score of 0.35 into 0.56
TALL, UPRIGHT_DEG = 1.7, 30


def least_score(view: View) -> float:
    """Below this, the pose model need not report a figure."""
    return MIN_SCORE if view.night is None else MIN_NIGHT_SCORE


def weighed(
    poses: Poses, people: Sequence[Person], motion: Motion, silhouettes: Silhouettes, view: View
) -> Poses:
    """Doubts a figure that appears where nobody was and nothing moved: it may be furniture."""
    doubted = np.flatnonzero(poses.scores < (NIGHT_BEYOND_DOUBT if view.night else BEYOND_DOUBT))
    if not len(doubted):
        return poses
    confirmed = [person for person in people if person.confirmed]
    known = _is_on(poses, confirmed, KNOWN_IOU)
    beside = gap(poses.boxes, _boxes(confirmed)).min(axis=1, initial=1) == 0
    stirred = [p for p in people if not p.confirmed and silhouettes.fixtures.has_stirred(p)]
    followed = _is_on(poses, stirred, FOLLOWED_IOU)
    trots = _is_on(poses, [p for p in stirred if p.may_be_trotting], FOLLOWED_IOU)
    trotted = _is_on(poses, [p for p in stirred if p.has_trotted], FOLLOWED_IOU)
    scores = poses.scores.copy()
    for row in doubted:
        box, keypoints, score = poses.boxes[row], poses.keypoints[row], float(scores[row])
        support = silhouettes.support(box, keypoints, known=bool(known[row]))
        stands_out = support >= (SUPPORTED if view.night else SUPPORTED / 2)
        if view.night and not known[row] and silhouettes.fixtures.stands_at(box):
            stands_out = False  # a pet that passes before a cabinet does not bring it to life
        if known[row]:
            # Their track would slide onto the chair that they have just fallen from.
            scores[row] *= stands_out or score >= SURE_ENOUGH
        elif view.night and (trots[row] or trotted[row]) and not stands(box, keypoints):
            scores[row] = min(score, EVEN_SCORE) if trots[row] or score < NO_PET else score
        elif stands_out if view.night else _has_moved(box, keypoints, motion):
            # In the dark all scores are low. No pet has the shape of someone standing.
            if view.night and not beside[row] and (followed[row] or stands(box, keypoints)):
                scores[row] = score**NIGHT_POWER
        elif beside[row]:
            # Touching someone, it would draw their track away when they are hard to see.
            scores[row] *= LIFELESS_DISCOUNT**3
        else:
            is_murky = view.night is not None and view.night.grain > MURKY_GRAIN
            scores[row] = _of_still_figure(score, box, keypoints, at_night=is_murky)
    believed = np.maximum(poses.scores, scores) >= MIN_SCORE
    return Poses(poses.boxes, scores, poses.keypoints)[believed & (scores >= 0.8 * MIN_SCORE)]


def _of_still_figure(score: float, box: Floats, keypoints: Floats, *, at_night: bool) -> float:
    if _lies(keypoints) and score >= MIN_SCORE:
        # They may have lain there from the start. Close-ups decide, which furniture fails.
        return max(score * (1 if at_night else STILL_DISCOUNT), START_SCORE)
    if not at_night:
        return score * LIFELESS_DISCOUNT
    # A dark cabinet can score 0.75. It is followed in case it moves, but is not counted.
    hoped = score**NIGHT_POWER if stands(box, keypoints) else score * LIFELESS_DISCOUNT
    return min(float(hoped), EVEN_SCORE)


def _has_moved(box: Floats, keypoints: Floats, motion: Motion) -> bool:
    joints = keypoints[keypoints[:, 2] >= SEEN, :2]
    return motion.share_new(joints, 0.03 * float(sides(box).max())) >= ALIVE_JOINTS


def _lies(keypoints: Floats) -> bool:
    whole = np.delete(keypoints[:, 2], HEAD).mean() >= WHOLE_SKELETON
    return bool(whole) and abs(trunk_lean_deg(keypoints) or 0) > LYING_DEG


def _is_on(poses: Poses, people: Sequence[Person], least_iou: float) -> Flags:
    return np.asarray(iou(poses.boxes, _boxes(people)).max(axis=1, initial=0) > least_iou)


def _boxes(people: Sequence[Person]) -> Floats:
    return np.array([person.box for person in people]).reshape(-1, 4)


def stands(box: Floats, keypoints: Floats) -> bool:
    (width, height), lean_deg = sides(box), trunk_lean_deg(keypoints)
    return bool(height > TALL * width) and lean_deg is not None and abs(lean_deg) < UPRIGHT_DEG
