"""Keypoint accuracy: COCO's AP, and the share of correct keypoints."""

import contextlib
import io
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.optimize import linear_sum_assignment

from lowlux.analysis import Analyzer
from lowlux.core.arrays import Floats
from lowlux.core.light_steps import LightSteps
from lowlux.core.poses import Poses
from lowlux.core.skeleton import HIPS, SHOULDERS
from lowlux.evaluate.keypoint_labels import LabelledImage
from lowlux.video.still import read_still

AP_MIN_SCORE = 0.001  # AP ranks all guesses, however faint
PCK_MIN_SCORE = 0.25
PCK_REACH = 0.2  # of the torso's diagonal


@dataclass(frozen=True)
class PoseScore:
    """In percent, or None without a label to judge by. `joints` is how many of the 17 have any."""

    images: int
    people: int
    joints: int
    ap: float | None
    ap50: float | None
    ap75: float | None
    pck: float | None


def find_poses(analyzer: Analyzer, image: LabelledImage, light: LightSteps) -> Poses:
    """In the pixels of the labels, since data sets are often passed on at a smaller size."""
    pixels = read_still(image.path)
    poses = analyzer.poses_in(pixels, AP_MIN_SCORE, light)
    zoom = image.side / max(pixels.shape[:2]) or 1.0
    return Poses(poses.boxes * zoom, poses.scores, poses.keypoints * (zoom, zoom, 1))


def score_poses(found: Mapping[LabelledImage, Poses]) -> PoseScore:
    labelled = np.array([p.keypoints[:, 2] > 0 for image in found for p in image.people])
    if not labelled.any():
        return PoseScore(len(found), 0, 0, None, None, None, None)
    people, joints = (int(labelled.any(axis=axis).sum()) for axis in (1, 0))
    correct, total = np.sum([_correct_keypoints(*item) for item in found.items()], axis=0)
    by_oks = _precision_by_oks(found)
    ap, ap50, ap75 = (_percent(share) for share in (by_oks.mean(), by_oks[0], by_oks[5]))
    pck = _percent(correct / total) if total else None
    return PoseScore(len(found), people, joints, ap, ap50, ap75, pck)


def _percent(share: float) -> float:
    return round(100 * float(share), 1)


def _precision_by_oks(found: Mapping[LabelledImage, Poses]) -> Floats:
    """Average precision at each of COCO's ten thresholds, 0.5 to 0.95."""
    truth: list[dict[str, object]] = []
    guesses: list[dict[str, object]] = []
    for number, (image, poses) in enumerate(found.items()):
        truth += [
            {
                "image_id": number,
                "keypoints": person.keypoints.ravel().tolist(),
                "num_keypoints": np.count_nonzero(person.keypoints[:, 2]),
                "bbox": person.box,
                "area": person.area,
                "iscrowd": person.is_crowd,
            }
            for person in image.people
        ]
        guesses += [
            {"image_id": number, "keypoints": joints.ravel().tolist(), "score": score, "area": 1}
            for score, joints in zip(poses.scores.tolist(), poses.keypoints, strict=True)
        ]
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(
            _indexed(truth, len(found)), _indexed(guesses, len(found)), "keypoints"
        )
        evaluation.evaluate()
        evaluation.accumulate()
    any_size = evaluation.eval["precision"][:, :, 0, 0, 0]
    return np.asarray(any_size.clip(0).mean(axis=1))


def _indexed(people: list[dict[str, object]], images: int) -> COCO:
    index = COCO()
    index.dataset = {
        "images": [{"id": number} for number in range(images)],
        "categories": [{"id": 1}],
        # pycocotools takes an id of 0, with which ExLPose starts, for "unmatched".
        "annotations": [
            person | {"id": id, "category_id": 1} for id, person in enumerate(people, 1)
        ],
    }
    index.createIndex()
    return index


def _correct_keypoints(image: LabelledImage, poses: Poses) -> tuple[int, int]:
    """How many labelled joints were found within reach, and of how many."""
    guesses = poses.keypoints[poses.scores >= PCK_MIN_SCORE, :, :2]
    hits, total = [], 0
    for joints in (person.keypoints for person in image.people):
        shoulders, hips = joints[SHOULDERS], joints[HIPS[::-1]]
        diagonals = np.hypot(*(shoulders - hips)[:, :2].T)[shoulders[:, 2] * hips[:, 2] > 0]
        if len(diagonals):
            misses = np.linalg.norm(guesses - joints[:, :2], axis=-1)[:, joints[:, 2] > 0]
            hits.append((misses <= PCK_REACH * diagonals.mean()).sum(axis=1))
            total += misses.shape[1]
    table = np.array(hits).reshape(len(hits), len(guesses))
    return int(table[linear_sum_assignment(table, maximize=True)].sum()), total
