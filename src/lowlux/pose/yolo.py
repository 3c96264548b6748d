"""YOLO11n-pose: everyone in a region, in one pass."""

import math
from pathlib import Path

import numpy as np
from scipy.special import expit, logit, softmax

from lowlux.core.arrays import Pixels
from lowlux.core.geometry import suppress
from lowlux.core.poses import Poses
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.runtime import Graph, Network
from lowlux.models.sources import YOLO_WEIGHTS
from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look

# By whether it is dense. That one takes batches and works out every cell, which suits accelerators.
GRAPHS = {
    False: Path(__file__).with_name("yolo11n-pose.onnx"),
    True: Path(__file__).with_name("yolo11n-pose-dense.onnx"),
}
PARTS = {False: "pose", True: "pose-dense"}  # in a model folder
NIGHT_PARTS = {False: "pose-night", True: "pose-night-dense"}  # for dark frames, if it has them
BOX_BINS = 16
PADDING_GREY = 114
MAX_IOU = 0.7
MAX_PEOPLE = 300


def stock_graph(models: Path, *, dense: bool) -> Graph:
    return Graph(GRAPHS[dense], read_checkpoint(models / YOLO_WEIGHTS))


class Yolo:
    def __init__(self, name: str, network: Network, *, dense: bool = False) -> None:
        self.name, self._network, self._dense = name, network, dense

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        angle = look.turns * math.pi / 2
        cutout = cut_out(picture, look.centre, look.zoom, look.size, angle, PADDING_GREY)
        min_logit = np.array([logit(min_score)], np.float32)
        outputs = self._network.run(cutout.pixels, *[] if self._dense else [min_logit])
        cells, score_logits, box_bins, joints = (rows[outputs[1] >= min_logit] for rows in outputs)
        if not len(cells):
            return Poses.empty()

        place, stride = cells[:, None, :2], cells[:, None, 2:]
        reach = softmax(box_bins.reshape(-1, 2, 2, BOX_BINS), -1) @ np.arange(BOX_BINS)
        corners = cutout.to_picture((place + 0.5 + reach * [[-1], [1]]) * stride)
        boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        raw = joints.reshape(len(cells), -1, 3)
        points = cutout.to_picture((2 * raw[..., :2] + place) * stride)
        scores = expit(score_logits)
        poses = Poses(boxes, scores, np.concatenate([points, expit(raw[..., 2:])], axis=2))
        return poses[suppress(boxes, scores, MAX_IOU, MAX_PEOPLE)]
