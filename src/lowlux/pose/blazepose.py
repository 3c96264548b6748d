"""BlazePose: a detector proposes people, and a second network places each one's joints."""

import math
from pathlib import Path

import numpy as np
from scipy.special import expit

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.geometry import iou, suppress
from lowlux.core.poses import Poses
from lowlux.core.skeleton import HIPS, SHOULDERS
from lowlux.models.sources import BLAZE_DETECTOR, BLAZE_LANDMARKS
from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look
from lowlux.pose.runtime import Network, read_graph

DETECTOR_SIDE = 224
LANDMARK_SIDE = 256
ANCHORS_PER_CELL = {8: 2, 16: 2, 32: 6}  # by stride
MIN_PROPOSAL_SCORE = 0.3
MAX_FACE_IOU = 0.3
MAX_BODY_IOU = 0.6
MAX_PEOPLE = 12
CIRCLE_MARGIN = 1.25
BODY_LANDMARKS = 33
COCO_LANDMARKS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]


def _anchors() -> Floats:
    levels = []
    for stride, count in ANCHORS_PER_CELL.items():
        rows, columns = np.indices((DETECTOR_SIDE // stride,) * 2).reshape(2, -1)
        levels.append(np.repeat((np.column_stack([columns, rows]) + 0.5) * stride, count, axis=0))
    return np.concatenate(levels)


def _circle_around(keypoints: Floats) -> Floats:
    """The circle that the detector would have proposed for this skeleton."""
    pelvis = keypoints[HIPS, :2].mean(axis=0)
    trunk = keypoints[SHOULDERS, :2].mean(axis=0) - pelvis
    torso = max(float(np.hypot(*trunk)), 1.0)
    radius = max(1.15 * np.hypot(*(keypoints[:, :2] - pelvis).T).max(), 1.7 * torso, 8.0)
    return np.array([pelvis, pelvis + trunk / torso * radius])


class BlazePose:
    """Both networks speak of a person as a circle: the pelvis, and a rim point past the head."""

    name = "blazepose"

    def __init__(self, folder: Path) -> None:
        detector, landmarks = (read_graph(folder / f) for f in (BLAZE_DETECTOR, BLAZE_LANDMARKS))
        self._detector = Network(detector, layout="NHWC", mean=127.5, scale=127.5)
        self._landmarks = Network(landmarks, layout="NHWC", outputs=(0, 1))
        self._anchors = _anchors()

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        if look.expected is not None:
            followed = self._measure(picture, _circle_around(look.expected), 1.0)
            if followed.scores[0] >= max(min_score, 0.5):
                return followed
        proposals = self._propose(picture, look)
        poses = Poses.joined([self._measure(picture, *proposal) for proposal in proposals])
        poses = poses[poses.scores >= min_score]
        return poses[suppress(poses.boxes, poses.scores, MAX_BODY_IOU, MAX_PEOPLE)]

    def _propose(self, picture: Pixels, look: Look) -> list[tuple[Floats, float]]:
        zoom = look.zoom * DETECTOR_SIDE / max(look.size)
        size, angle = (DETECTOR_SIDE, DETECTOR_SIDE), look.turns * math.pi / 2
        cutout = cut_out(picture, look.centre, zoom, size, angle, fill=0)
        (offsets,), (logits,) = self._detector.run(cutout.pixels)
        scores = expit(logits[:, 0])
        likely = scores >= MIN_PROPOSAL_SCORE
        scores, pairs = scores[likely], offsets[likely].reshape(-1, 6, 2)
        middles, halves = pairs[:, 0] + self._anchors[likely], pairs[:, 1] / 2
        faces = np.hstack([middles - halves, middles + halves])
        circles = cutout.to_picture(pairs[:, 2:4] + self._anchors[likely, None])
        proposals = []
        for best in suppress(faces, scores, MAX_FACE_IOU, MAX_PEOPLE):
            # Averaging the anchors that saw the same face steadies the circle.
            weights = scores * (iou(faces[[best]], faces)[0] > MAX_FACE_IOU)
            weights[best] = scores[best]
            proposals.append((np.average(circles, 0, weights), float(scores[best])))
        return proposals

    def _measure(self, picture: Pixels, circle: Floats, prior: float) -> Poses:
        across, down = circle[1] - circle[0]
        zoom = LANDMARK_SIDE / (2 * CIRCLE_MARGIN * max(math.hypot(across, down), 1.0))
        size, upright = (LANDMARK_SIDE, LANDMARK_SIDE), math.atan2(-across, -down)
        cutout = cut_out(picture, tuple(circle[0]), zoom, size, upright, fill=0)
        (raw,), ((presence,),) = self._landmarks.run(cutout.pixels)
        landmarks = raw.reshape(-1, 5)[:BODY_LANDMARKS]
        points = cutout.to_picture(landmarks[:, :2])
        confidence = expit(landmarks[:, 3:]).min(axis=1)  # not hidden, and inside the crop
        keypoints = np.column_stack([points, confidence])[COCO_LANDMARKS]
        # Landmarks stop at the eyes, so the box is widened to hold the head and the flesh.
        margin = 0.05 * LANDMARK_SIDE / zoom
        head = points[7:9].mean(axis=0)
        low = np.minimum(points.min(axis=0) - margin / 3, head - margin)
        high = np.maximum(points.max(axis=0) + margin / 3, head + margin)
        score = presence * math.sqrt(prior)
        return Poses(np.concatenate([low, high])[None], np.array([score]), keypoints[None])
