"""The one queue through which every look is run."""

import os
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from lowlux.core.geometry import sides
from lowlux.core.poses import Poses
from lowlux.light.enhancer import Enhancer
from lowlux.pose.canvas import Canvas
from lowlux.pose.estimator import Estimator
from lowlux.pose.look import Look

MAX_WORKERS = 8


class InferenceQueue:
    """Runs looks in order of arrival, several at a time, for any number of cameras."""

    def __init__(self, estimator: Estimator, enhancer: Enhancer) -> None:
        self.estimator, self.enhancer = estimator, enhancer
        # One worker more than cores: it cuts out the next input while the others infer.
        workers = min((os.cpu_count() or 1) + 1, MAX_WORKERS)
        self._workers = ThreadPoolExecutor(workers, thread_name_prefix="inference")

    def submit(self, canvas: Canvas, look: Look, min_score: float) -> Future[Poses]:
        return self._workers.submit(self._find, canvas, look, min_score)

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)

    def _find(self, canvas: Canvas, look: Look, min_score: float) -> Poses:
        patch = canvas.patch_for(look)
        poses = patch.to_frame(self.estimator.find(patch.pixels, patch.within(look), min_score))
        limits = np.tile(canvas.view.size, 2)
        boxes = poses.boxes.clip(0, limits)
        # A joint placed outside the picture was guessed, whatever the network says.
        keypoints = poses.keypoints.copy()
        points = keypoints[..., :2]
        keypoints[..., 2] *= ((points >= 0) & (points <= limits[:2])).all(axis=-1)
        return Poses(boxes, poses.scores, keypoints)[sides(boxes).min(axis=1) >= 1]
