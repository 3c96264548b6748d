"""The light stage's two networks: the denoiser, and Zero-DCE++'s curves."""

from pathlib import Path

import cv2
import numpy as np

from lowlux.core.arrays import Pixels
from lowlux.core.light_steps import LightStep, LightSteps
from lowlux.models.devices import open_device
from lowlux.models.runtime import Graph, Runtime
from lowlux.models.trained import checked_part

SHIPPED = Path(__file__).with_name("model")
PARTS: dict[LightStep, str] = {"denoise": "denoiser", "curve": "curve"}
STRIDE = 16


class Enhancer:
    """Safe to call from several threads. Nothing is compiled until a picture is dark."""

    def __init__(self, folder: Path | None = None, runtime: Runtime | None = None) -> None:
        runtime = runtime or open_device()
        self._networks = {
            step: runtime.load(Graph(checked_part(folder or SHIPPED, part)))
            for step, part in PARTS.items()
        }

    def run(self, pixels: Pixels, steps: LightSteps, side: int = 0) -> Pixels:
        """Pads to a square of `side`, if given, so that pictures of any shape share one graph."""
        if pixels.ndim == 2:
            rgb = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), np.uint8)
            grey = cv2.cvtColor(self.run(rgb, steps, side), cv2.COLOR_RGB2GRAY)
            return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)
        networks = [network for step, network in self._networks.items() if step in steps]
        if not networks:
            return pixels
        height, width = pixels.shape[:2]
        below, beside = (max(side - length, -length % STRIDE) for length in (height, width))
        padded = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_REFLECT)
        pixels = np.asarray(padded, np.uint8)
        for network in networks:
            pixels = np.asarray(network.run(pixels)[0][0], np.uint8)
        return pixels[:height, :width]
