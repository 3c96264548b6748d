"""BlazePose: a detector proposes people, and a second network places each one's joints."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.geometry import iou, suppress
from lowlux.core.poses import Poses
from lowlux.core.skeleton import HIPS, SHOULDERS
from lowlux.models.runtime import Graph, Runtime
from lowlux.models.sources import BLAZE_DETECTOR, BLAZE_LANDMARKS
from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look

DETECTOR_SIDE = 224
LANDMARK_SIDE = 256
ANCHORS_PER_CELL = {8: 2, 16: 2, 32: 6}  # by stride
MIN_PROPOSAL_SCORE = 0.3
MAX_FACE_IOU = 0.3
MAX_BODY_IOU = 0.6
MAX_PEOPLE = 12
CIRCLE_MARGIN = 1.25
EVEN_PEAK, PEAK_SPREAD = 0.47, 0.075  # mean heatmap peak, fitted on COCO training photos
HEATMAP_STRIDE = 4
REFINE_REACH, REFINE_PEAK = 3, 0.5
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


def _tiles(look: Look) -> list[Look]:
    """The detector's input is small. A look of much more detail is also searched in parts."""
    if max(look.size) < 2 * DETECTOR_SIDE:
        return [look]
    left, top, right, bottom = look.region
    across, down = (np.linspace(*ends, 5)[1:4].tolist() for ends in ((left, right), (top, bottom)))
    parts = [replace(look, centre=(x, y), zoom=2 * look.zoom) for x in across for y in down]
    return [look, *parts]


def _refine(points: Floats, heatmaps: Floats) -> tuple[Floats, Floats]:
    """Each joint moved to the centre of its heatmap's peak nearby, and that peak's height."""
    steps = np.arange(-REFINE_REACH, REFINE_REACH + 1)
    cells = (points // HEATMAP_STRIDE).astype(int)[..., None] + steps
    columns, rows = cells.clip(0, len(heatmaps) - 1).transpose(1, 0, 2)
    channels = np.array(COCO_LANDMARKS)[:, None, None]
    heat = expit(heatmaps[rows[:, :, None], columns[:, None, :], channels])
    moments = np.column_stack([(heat.sum(1) * columns).sum(1), (heat.sum(2) * rows).sum(1)])
    centres = HEATMAP_STRIDE * moments / (heat.sum(axis=(1, 2))[:, None] + 1e-9)
    peaks = heat.max(axis=(1, 2))
    return np.where(peaks[:, None] >= REFINE_PEAK, centres, points), peaks


class BlazePose:
    """Both networks speak of a person as a circle: the pelvis, and a rim point past the head."""

    name = "blazepose"

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        detector = Graph(folder / BLAZE_DETECTOR, layout="NHWC", mean=127.5, scale=127.5)
        landmarks = Graph(folder / BLAZE_LANDMARKS, layout="NHWC", outputs=(0, 1, 3))
        self._detector, self._landmarks = runtime.load(detector), runtime.load(landmarks)
        self._anchors = _anchors()

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        if look.expected is not None:
            followed = self._measure(picture, _circle_around(look.expected))
            if followed.scores[0] >= max(min_score, 0.5):
                return followed
        circles = [circle for tile in _tiles(look) for circle in self._propose(picture, tile)]
        poses = Poses.joined([self._measure(picture, circle) for circle in circles])
        poses = poses[poses.scores >= min_score]
        return poses[suppress(poses.boxes, poses.scores, MAX_BODY_IOU, len(poses))]

    def _propose(self, picture: Pixels, look: Look) -> list[Floats]:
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
            proposals.append(np.average(circles, 0, weights))
        return proposals

    def _measure(self, picture: Pixels, circle: Floats) -> Poses:
        across, down = circle[1] - circle[0]
        zoom = LANDMARK_SIDE / (2 * CIRCLE_MARGIN * max(math.hypot(across, down), 1.0))
        size, upright = (LANDMARK_SIDE, LANDMARK_SIDE), math.atan2(-across, -down)
        cutout = cut_out(picture, tuple(circle[0]), zoom, size, upright, fill=0)
        (raw,), ((presence,),), (heatmaps,) = self._landmarks.run(cutout.pixels)
        landmarks = raw.reshape(-1, 5)[:BODY_LANDMARKS]
        points = cutout.to_picture(landmarks[:, :2])
        confidence = expit(landmarks[:, 3:]).min(axis=1)  # not hidden, and inside the crop
        refined, peaks = _refine(landmarks[COCO_LANDMARKS, :2], heatmaps)
        keypoints = np.column_stack([cutout.to_picture(refined), confidence[COCO_LANDMARKS]])
        # Landmarks stop at the eyes, so the box is widened to hold the head and the flesh.
        margin = 0.05 * LANDMARK_SIDE / zoom
        head = points[7:9].mean(axis=0)
        low = np.minimum(points.min(axis=0) - margin / 3, head - margin)
        high = np.maximum(points.max(axis=0) + margin / 3, head + margin)
        # Presence alone is near 1 on furniture too. Only a real body gives sharp heatmaps.
        score = presence * expit((peaks.mean() - EVEN_PEAK) / PEAK_SPREAD)
        return Poses(np.concatenate([low, high])[None], np.array([score]), keypoints[None])
