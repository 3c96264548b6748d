"""A request for inference: which part of a picture, how large, and which way up."""

import math
from dataclasses import dataclass, replace

from lowlux.core.arrays import Floats

STRIDE = 32  # network inputs are multiples of this


@dataclass(frozen=True, eq=False)
class Look:
    """One region of a picture, to be searched for people.

    Attributes:
        centre: The region's middle, in picture pixels. The region may reach past the picture.
        zoom: Network pixels per picture pixel.
        size: Width and height of the network's input.
        turns: Clockwise quarter turns that the region is given first, to stand a lying body up.
        expected: The (17, 3) keypoints last seen there, for estimators that can follow a person.
        focus: A map of the whole picture, at any size. Where it is 0 the picture is blurred first,
            so that a faint body stands out from a patterned floor.
        change: A map of the same kind, of grey levels to add: how the picture differs from the
            empty room. It raises the contrast of whoever is in it.
    """

    centre: tuple[float, float]
    zoom: float
    size: tuple[int, int]
    turns: int = 0
    expected: Floats | None = None
    focus: Floats | None = None
    change: Floats | None = None

    @classmethod
    def whole(cls, picture: tuple[int, int], side: int) -> "Look":
        """All of a picture, with its longer side scaled to `side`."""
        zoom = side / max(picture)
        width, height = (STRIDE * math.ceil(length * zoom / STRIDE - 1e-6) for length in picture)
        return cls((picture[0] / 2, picture[1] / 2), zoom, (width, height))

    def at(self, side: int) -> "Look":
        """The same square region, for a network input of another size."""
        return replace(self, zoom=self.zoom * side / self.size[0], size=(side, side))

    def covers(self, picture: tuple[int, int]) -> bool:
        left, top, right, bottom = self.region
        return max(left, top, picture[0] - right, picture[1] - bottom) < 1

    @property
    def region(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom in picture pixels."""
        width, height = self.size[::-1] if self.turns % 2 else self.size
        (x, y), across, down = self.centre, width / self.zoom / 2, height / self.zoom / 2
        return x - across, y - down, x + across, y + down
