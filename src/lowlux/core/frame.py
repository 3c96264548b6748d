"""One picture and its time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels

THUMBNAIL_SIDE = 256
BORDER = 0.15  # of each side

Picture = TypeVar("Picture", Pixels, Floats)


def without_border(picture: Picture) -> Picture:
    """The middle of a picture, clear of where cameras burn in their clock and name."""
    rows, columns = (int(BORDER * length) for length in picture.shape[:2])
    return picture[rows : picture.shape[0] - rows, columns : picture.shape[1] - columns]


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


class Deferred(Frame):
    """A decoded picture that is converted when it is first needed, since many never are."""

    _convert: Callable[[], Pixels]

    def __init__(self, time_s: float, convert: Callable[[], Pixels]) -> None:
        vars(self).update(time_s=time_s, _convert=convert)

    @cached_property
    def pixels(self) -> Pixels:
        return self._convert()
