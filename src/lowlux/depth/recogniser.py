"""I2I's graph, as a model folder holds it. The choice of features is inside."""

import math
from pathlib import Path

import numpy as np
from scipy.special import softmax

from lowlux.action.reading import Reading
from lowlux.action.recogniser import SHOWN_FROM
from lowlux.core.actions import NONE
from lowlux.core.arrays import Floats
from lowlux.core.errors import ConfigError
from lowlux.depth.hod import FEATURES
from lowlux.depth.window import STEPS
from lowlux.models.on_openvino import SmallNetwork
from lowlux.models.trained import DEPTH_PART, checked_part, read_manifest


class DepthRecogniser:
    """Safe to call from several threads."""

    def __init__(self, folder: Path) -> None:
        if not (actions := read_manifest(folder).depth_actions):
            raise ConfigError(f"{folder}: not a model for depth; `lowlux train depth` writes those")
        self.actions, self._network = actions, SmallNetwork(checked_part(folder, DEPTH_PART))
        if len(self.logits(np.zeros((STEPS, FEATURES), np.float32))) != len(actions):
            raise ConfigError(f"{folder}: its manifest's actions are not those of its network")

    def logits(self, window: Floats) -> Floats:
        return self._network.run(window)[0]

    def read(self, window: Floats) -> Reading:
        """Falls are judged by heights, so it gives no odds."""
        scores = dict(zip(self.actions, softmax(self.logits(window)).tolist(), strict=True))
        best = max(scores, key=scores.__getitem__)
        return Reading(best if scores[best] >= SHOWN_FROM else NONE, scores, -math.inf, 0)
