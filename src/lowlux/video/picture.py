"""Turns decoded frames into upright RGB pictures with square pixels."""

from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import VideoReformatter

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.frame import cell_grid

MAX_PIXELS = 50_000_000  # 8K is 35 million
TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels a picture"
LIMITS = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}  # for FFmpeg
WORKING_SIDE = 1920  # longer pictures are shrunk to this as they are converted


def _display_axes(frame: VideoFrame, rotate: int) -> list[list[int]]:
    """The 2x2 matrix that takes stored (x, y) to shown (x, y)."""
    axes = np.eye(2)
    # `frame.rotation` would not do: it reports a mirror flag as half a turn.
    if (matrix := frame.side_data.get(SideData.DISPLAYMATRIX)) is not None:
        axes = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2].T.astype(float)
    axes = np.linalg.matrix_power([[0, -1], [1, 0]], rotate // 90) @ axes
    rows: list[list[int]] = axes.astype(int).tolist()
    return rows


class Uprighter:
    """Takes its geometry from the first frame, so that all pictures of a video have one size."""

    def __init__(
        self,
        first: VideoFrame,
        pixel_aspect: Fraction | None = None,
        rotate: int = 0,
        aspect: float | None = None,
        longest_side: int | None = WORKING_SIDE,
    ) -> None:
        true_width = first.height * aspect if aspect else first.width * float(pixel_aspect or 1)
        shrink = min(longest_side / max(true_width, first.height), 1) if longest_side else 1
        self._width = max(round(true_width * shrink), 1)
        self._height = max(round(first.height * shrink), 1)
        (x_from_x, x_from_y), (y_from_x, y_from_y) = _display_axes(first, rotate)
        self._transposed = abs(x_from_y) > abs(x_from_x)
        self._mirrored = (x_from_y if self._transposed else x_from_x) < 0
        self._inverted = (y_from_x if self._transposed else y_from_y) < 0
        self._reformatter, self._averager = VideoReformatter(), VideoReformatter()
        self.stored_shape = first.height, first.width
        full = round(true_width), first.height
        self.full_size = (full[1], full[0]) if self._transposed else full

    def __call__(self, frame: VideoFrame) -> Pixels:
        rgb = self._reformatter.reformat(frame, self._width, self._height, "rgb24", threads=1)
        pixels: cv2.typing.MatLike = rgb.to_ndarray()
        if self._transposed:
            pixels = cv2.transpose(pixels)
        if self._mirrored:
            pixels = cv2.flip(pixels, 1)
        if self._inverted:
            pixels = cv2.flip(pixels, 0)
        return np.ascontiguousarray(pixels, np.uint8)

    def cells(self, frame: VideoFrame) -> Floats:
        """Straight from the decoder's planes. In 16 bits, since a dark picture has few levels."""
        grid = cell_grid((self._width, self._height))
        grey = self._averager.reformat(frame, *grid, "gray16le", interpolation="AREA", threads=1)
        return grey.to_ndarray().astype(np.float32) / 257


@dataclass(frozen=True)
class Unconverted:
    frame: VideoFrame
    upright: Uprighter

    def pixels(self) -> Pixels:
        return self.upright(self.frame)

    def cells(self) -> Floats:
        return self.upright.cells(self.frame)
