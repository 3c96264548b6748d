"""A frame as the pose model is shown it: as it came if lit, and else restored."""

import threading
from dataclasses import dataclass, replace

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.frame import Frame
from lowlux.core.poses import Poses
from lowlux.light.enhancer import Enhancer
from lowlux.light.view import Night, View
from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look

# A look that would enlarge the reduced picture more than this is cut from the frame itself,
# unless that is too noisy without merging.
MAX_ENLARGEMENT = 1.5
MAX_GRAIN = 0.12
FADE, BLUR_SHARE = 0.8, 0.08  # how much is blurred out of focus, and over how much of the picture


@dataclass(frozen=True, eq=False)
class Patch:
    """Part of a frame. `corner` is in the frame's pixels, and `zoom` its own for each of those."""

    pixels: Pixels
    zoom: float = 1.0
    corner: tuple[float, float] = (0, 0)

    def within(self, look: Look) -> Look:
        """The same look, in this patch's pixels."""
        x, y = ((np.array(look.centre) - self.corner) * self.zoom).tolist()
        expected = look.expected
        if expected is not None:
            expected = (expected - (*self.corner, 0)) * (self.zoom, self.zoom, 1)
        return replace(look, centre=(x, y), zoom=look.zoom / self.zoom, expected=expected)

    def to_frame(self, poses: Poses) -> Poses:
        boxes: Floats = poses.boxes / self.zoom + np.tile(self.corner, 2)
        keypoints = poses.keypoints / (self.zoom, self.zoom, 1) + (*self.corner, 0)
        return Poses(boxes, poses.scores, keypoints)


class Canvas:
    """Restores a frame when it is first looked at, since many never are. Threads may share one.

    Args:
        side: Restore it in a square of this side, for pictures that come in many shapes.
    """

    def __init__(self, view: View, enhancer: Enhancer, side: int = 0) -> None:
        self.view = view
        self._enhancer, self._side = enhancer, side
        self._whole = Patch(view.frame.pixels)
        self._unrestored = view.night
        self._lock = threading.Lock()

    def whole(self) -> Patch:
        with self._lock:
            if night := self._unrestored:
                pixels = self._enhancer.run(night.brighten(night.reduced), night.steps, self._side)
                self._whole, self._unrestored = Patch(pixels, 1 / night.block), None
        return self._whole

    def shown(self) -> Frame:
        """The whole of it at the frame's size, for people to look at."""
        if self.view.night is None:
            return self.view.frame
        pixels = cv2.resize(self.whole().pixels, self.view.size, interpolation=cv2.INTER_CUBIC)
        return Frame(self.view.time_s, np.asarray(pixels, np.uint8))

    def patch_for(self, look: Look) -> Patch:
        patch = self._sharpest(look)
        if look.focus is None and look.change is None:
            return patch
        grey = cv2.extractChannel(patch.pixels, 0).astype(np.float32)
        if look.focus is not None:
            width = max(round(BLUR_SHARE * max(self.view.size) * patch.zoom), 1)
            blurred = cv2.blur(grey, (min(width, *grey.shape),) * 2)
            grey += FADE * (1 - self._laid_over(patch, look.focus)) * (blurred - grey)
        if look.change is not None:
            grey += self._laid_over(patch, look.change)
        pixels = cv2.cvtColor(cv2.convertScaleAbs(np.maximum(grey, 0)), cv2.COLOR_GRAY2RGB)
        return replace(patch, pixels=np.asarray(pixels, np.uint8))

    def _laid_over(self, patch: Patch, values: Floats) -> Floats:
        """A map of the whole picture, at each pixel of the patch."""
        scale = np.divide(values.shape[::-1], self.view.size)
        to_map = np.column_stack([np.diag(scale / patch.zoom), scale * patch.corner])
        to_map[:, 2] += scale / patch.zoom / 2 - 0.5  # OpenCV counts from pixel centres
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        laid = cv2.warpAffine(values, to_map, patch.pixels.shape[1::-1], flags=flags)
        return np.asarray(laid, np.float32)

    def _sharpest(self, look: Look) -> Patch:
        night = self.view.night
        if night is None or not _needs_detail(look, night):
            return self.whole()
        size = look.size[::-1] if look.turns % 2 else look.size
        fill = round(night.tone.level)
        cutout = cut_out(self.view.frame.pixels, look.centre, look.zoom, size, 0, fill)
        grey = cv2.cvtColor(cutout.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
        pixels = self._enhancer.run(night.brighten(grey), night.steps)
        return Patch(pixels, look.zoom, look.region[:2])


def _needs_detail(look: Look, night: Night) -> bool:
    enlarged = night.block > 1 and look.zoom * night.block > MAX_ENLARGEMENT
    return enlarged and (night.block > 2 or night.grain < MAX_GRAIN)
