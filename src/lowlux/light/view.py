"""What the light stage hands on."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.frame import Frame
from lowlux.core.light_steps import LightSteps
from lowlux.light.tone import Tone


@dataclass(frozen=True, eq=False)
class Night:
    """A dark frame, ready for the light stage's networks.

    Attributes:
        reduced: The picture at working size, merged over time, in the camera's own levels.
            Grey for video, and RGB for a still.
        block: Picture pixels across one of those.
        grain: The noise of the camera's pixels, as a share of the brightness.
        is_smoothed: The camera has denoised it, or compressed it hard.
    """

    reduced: Floats
    block: float
    tone: Tone
    grain: float
    steps: LightSteps
    is_smoothed: bool = False

    @property
    def gain(self) -> float:
        return 255 * self.tone.gain if "gain" in self.steps else 1.0

    def brighten(self, picture: Floats) -> Pixels:
        if "gain" in self.steps:
            return self.tone.lift(picture)
        return np.asarray(cv2.convertScaleAbs(picture), np.uint8)


@dataclass(frozen=True, eq=False)
class View:
    """A frame, and its `night` version if it is dark."""

    frame: Frame
    night: Night | None = None

    @property
    def time_s(self) -> float:
        return self.frame.time_s

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.size

    @property
    def rounding(self) -> float:
        """What one of the camera's grey levels has become in the thumbnail."""
        return self.night.gain if self.night else 1.0

    @cached_property
    def thumbnail(self) -> Pixels:
        """As the frame's, but merged and brightened if it is dark."""
        if self.night is None:
            return self.frame.thumbnail
        grey = cv2.GaussianBlur(self.night.reduced, (3, 3), 0)
        small = cv2.resize(grey, self.frame.thumbnail.shape[::-1])
        return self.night.brighten(np.asarray(small, np.float32))
