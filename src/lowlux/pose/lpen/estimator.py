"""LPEN behind the interface of the other pose models."""

import logging
import math
from pathlib import Path

import numpy as np

from lowlux.core.arrays import Pixels
from lowlux.core.poses import Poses
from lowlux.models.runtime import Graph, Network, Runtime
from lowlux.models.trained import LPEN_PART, LpenSettings, checked_part
from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look
from lowlux.pose.lpen.bodies import as_poses
from lowlux.pose.lpen.grouping import group
from lowlux.pose.lpen.layout import CELL

log = logging.getLogger(__name__)

PADDING_GREY = 128
LEAST_PCK = 60  # percent


class Lpen:
    """It shrinks each look by `zoom`, to the size of the people that it learned from."""

    def __init__(self, name: str, network: Network, zoom: float = 1) -> None:
        self.name, self._network, self._zoom = name, network, zoom

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        width, height = (CELL * math.ceil(side * self._zoom / CELL) for side in look.size)
        zoom, angle = look.zoom * self._zoom, look.turns * math.pi / 2
        cutout = cut_out(picture, look.centre, zoom, (width, height), angle, PADDING_GREY)
        (heatmaps,), (fields,) = self._network.run(cutout.pixels)
        poses = as_poses(group(heatmaps, fields), heatmaps)
        poses = poses[np.argsort(-poses.scores)[: np.count_nonzero(poses.scores >= min_score)]]
        corners = cutout.to_picture(poses.boxes.reshape(-1, 2, 2))
        boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        points = cutout.to_picture(poses.keypoints[..., :2])
        # Whole cells reach a little past the look, whose edge is how a cut body is told.
        boxes = boxes.clip(look.region[:2] * 2, look.region[2:] * 2)
        return Poses(boxes, poses.scores, np.dstack([points, poses.keypoints[..., 2]]))


def trained_lpen(folder: Path, settings: LpenSettings, runtime: Runtime) -> Lpen:
    if settings.pck is not None and settings.pck < LEAST_PCK:
        log.warning(
            "%s placed only %.0f%% of joints in its check, so it will miss people.",
            folder,
            settings.pck,
        )
    return Lpen(str(folder), runtime.load(Graph(checked_part(folder, LPEN_PART))), settings.zoom)
