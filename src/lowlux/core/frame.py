"""One picture and its time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels

THUMBNAIL_SIDE = 256
CELLS_ACROSS = 30  # so few that sensor noise averages out in each
BORDER = 0.15  # of each side

Picture = TypeVar("Picture", Pixels, Floats)


def without_border(picture: Picture) -> Picture:
    """The middle of a picture, clear of where cameras burn in their clock and name."""
    rows, columns = (int(BORDER * length) for length in picture.shape[:2])
    return picture[rows : picture.shape[0] - rows, columns : picture.shape[1] - columns]


def cell_grid(size: tuple[int, int]) -> tuple[int, int]:
    """The columns and rows of `Frame.cells`."""
    columns, rows = (max(round(CELLS_ACROSS * length / max(size)), 1) for length in size)
    return columns, rows


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright RGB picture with square pixels, `time_s` seconds after the first one."""

    time_s: float
    pixels: Pixels

    def __post_init__(self) -> None:
        if self.pixels.ndim != 3 or self.pixels.shape[2] != 3 or self.pixels.dtype != np.uint8:
            found = f"{self.pixels.dtype} {self.pixels.shape}"
            raise ValueError(f"pixels must be uint8 (height, width, 3), not {found}")

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def thumbnail_block(self) -> int:
        """Picture pixels across one thumbnail pixel."""
        return min(-(-max(self.size) // THUMBNAIL_SIDE), *self.size)

    @cached_property
    def thumbnail(self) -> Pixels:
        """A small grey copy, averaged in whole blocks, for the measures that need no network."""
        block = self.thumbnail_block
        width, height = (length // block for length in self.size)
        grey = cv2.cvtColor(self.pixels[: height * block, : width * block], cv2.COLOR_RGB2GRAY)
        return np.asarray(cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA), np.uint8)

    def cells(self) -> Floats:
        """Mean grey levels on a coarse grid, for the motion gate. It need not be upright."""
        grey, grid = self.thumbnail.astype(np.float32), cell_grid(self.size)
        return np.asarray(cv2.resize(grey, grid, interpolation=cv2.INTER_AREA), np.float32)

    def at(self, time_s: float) -> "Frame":
        return Frame(time_s, self.pixels)


class Decoded(Protocol):
    """A picture as its decoder left it."""

    def pixels(self) -> Pixels: ...
    def cells(self) -> Floats: ...


class Deferred(Frame):
    """It is converted when its pixels are first needed, since those of many never are."""

    _decoded: Decoded

    def __init__(self, time_s: float, decoded: Decoded) -> None:
        vars(self).update(time_s=time_s, _decoded=decoded)

    @cached_property
    def pixels(self) -> Pixels:
        return self._decoded.pixels()

    def cells(self) -> Floats:
        return self._decoded.cells()

    def at(self, time_s: float) -> Frame:
        return Deferred(time_s, self._decoded)
