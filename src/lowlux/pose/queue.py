"""The one queue through which every look is run."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np

from lowlux.core.geometry import sides
from lowlux.core.poses import Poses
from lowlux.light.enhancer import Enhancer
from lowlux.models.runtime import Runtime
from lowlux.models.trained import folder_with
from lowlux.pose.canvas import Canvas
from lowlux.pose.estimator import Estimator, load_estimator, load_night_estimator
from lowlux.pose.look import Look


class InferenceQueue:
    """Runs looks in order of arrival, several at a time, for any number of cameras."""

    def __init__(
        self,
        estimator: Estimator,
        enhancer: Enhancer,
        at_once: int,
        at_night: Estimator | None = None,
    ) -> None:
        self.estimator, self.enhancer, self.at_once = estimator, enhancer, at_once
        self.at_night = at_night or estimator
        # One more, which cuts out the next input while the others infer.
        self._workers = ThreadPoolExecutor(at_once + 1, thread_name_prefix="inference")

    @classmethod
    def on(cls, runtime: Runtime, pose: str | None, light_model: Path | None = None) -> Self:
        """A pose folder's own denoiser serves, unless `light_model` names another."""
        by_day = load_estimator(pose, runtime)
        enhancer = Enhancer(light_model or folder_with("denoiser", by_day.name), runtime)
        return cls(by_day, enhancer, runtime.at_once, load_night_estimator(by_day, runtime))

    def submit(self, canvas: Canvas, look: Look, min_score: float) -> Future[Poses]:
        return self._workers.submit(self._find, canvas, look, min_score)

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)

    def _find(self, canvas: Canvas, look: Look, min_score: float) -> Poses:
        patch, night = canvas.patch_for(look), canvas.view.night
        estimator = self.at_night if night and "denoise" in night.steps else self.estimator
        poses = patch.to_frame(estimator.find(patch.pixels, patch.within(look), min_score))
        limits = np.tile(canvas.view.size, 2)
        boxes = poses.boxes.clip(0, limits)
        # A joint placed outside the picture was guessed, whatever the network says.
        keypoints = poses.keypoints.copy()
        points = keypoints[..., :2]
        keypoints[..., 2] *= ((points >= 0) & (points <= limits[:2])).all(axis=-1)
        return Poses(boxes, poses.scores, keypoints)[sides(boxes).min(axis=1) >= 1]
