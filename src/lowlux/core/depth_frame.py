"""One picture from a depth camera."""

from functools import cached_property

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.errors import ConfigError
from lowlux.core.frame import Frame

COLOURED_TO_M = 6.0

_LEVELS = np.arange(256, dtype=np.uint8)[::-1, None]
_COLOURS = np.ascontiguousarray(cv2.applyColorMap(_LEVELS, cv2.COLORMAP_TURBO)[..., ::-1])
_COLOURS[0] = 0


class DepthFrame(Frame):
    """Its `pixels` are for people to look at: near is red, far is blue, and no reading is black.

    Args:
        metres: (height, width), along the camera's axis. Zero means no reading.
    """

    metres: Floats

    def __init__(self, time_s: float, metres: Floats) -> None:
        if metres.ndim != 2 or metres.dtype.kind != "f":
            found = f"{metres.dtype} {metres.shape}"
            raise ValueError(f"metres must be floats (height, width), not {found}")
        vars(self).update(time_s=time_s, metres=metres.astype(np.float32, copy=False))

    @property
    def size(self) -> tuple[int, int]:
        return self.metres.shape[1], self.metres.shape[0]

    @cached_property
    def pixels(self) -> Pixels:
        levels = cv2.convertScaleAbs(self.metres, alpha=255 / COLOURED_TO_M)
        return np.asarray(cv2.applyColorMap(levels, _COLOURS), np.uint8)

    def at(self, time_s: float) -> Frame:
        return DepthFrame(time_s, self.metres)


def as_depth(frame: Frame) -> DepthFrame:
    if not isinstance(frame, DepthFrame):
        raise ConfigError("a camera with `kind: depth` takes `DepthFrame`s")
    return frame
