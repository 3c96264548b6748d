"""YOLO11n-pose: everyone in a region, in one pass."""

import math
from pathlib import Path

import numpy as np
from scipy.special import expit, logit, softmax

from lowlux.core.arrays import Pixels
from lowlux.core.geometry import suppress
from lowlux.core.poses import Poses
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.runtime import Network, read_graph
from lowlux.models.sources import YOLO_WEIGHTS
from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look

GRAPH = Path(__file__).with_name("yolo11n-pose.onnx")
BOX_BINS = 16
PADDING_GREY = 114
MAX_IOU = 0.7
MAX_PEOPLE = 300


class Yolo:
    name = "yolo"

    def __init__(self, folder: Path) -> None:
        weights = read_checkpoint(folder / YOLO_WEIGHTS)
        self._network = Network(read_graph(GRAPH, weights), layout="NCHW")

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        angle = look.turns * math.pi / 2
        cutout = cut_out(picture, look.centre, look.zoom, look.size, angle, PADDING_GREY)
        min_logit = np.array([logit(min_score)], np.float32)
        outputs = self._network.run(cutout.pixels, min_logit)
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
