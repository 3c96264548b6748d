"""Groups the points in front of the room into figures, as they stand on a plan of the floor."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats, Indices

ABOVE_FLOOR_M, CEILING_M, RANGE_M = 0.07, 3.0, 15.0
CELL_M = 0.1
LEAST_IN_CELL_M2, LEAST_M2 = 0.002, 0.03  # stray points between near and far are thinly spread
LOW_M, BODY_M2, BODY_M = 0.6, 0.17, 0.9
# An adult shows about 0.6 square metres, a retriever 0.3 and a cat 0.06.
PERSON_M2, SLIM_M2, LARGEST_M2, PERSON_TOP_M = 0.33, 0.2, 3.0, 1.05
STANDING_M, LYING_M, THINNEST_M = 0.9, 1.25, 0.2  # a blanket on the floor is thinner
SQUARE = np.ones((2, 2), np.uint8)


@dataclass(frozen=True, eq=False)
class Figure:
    """
    Attributes:
        pixels: Flat indices into the picture.
        places: Of each, in metres: across the room, along it, and above the floor.
        areas: That each covers, in square metres.
    """

    pixels: Indices
    places: Floats
    areas: Floats

    def __getitem__(self, chosen: Flags) -> "Figure":
        return Figure(self.pixels[chosen], self.places[chosen], self.areas[chosen])

    @cached_property
    def area(self) -> float:
        return float(self.areas.sum())

    @cached_property
    def centre(self) -> Floats:
        return self.areas @ self.places / self.area

    @cached_property
    def span(self) -> tuple[float, float]:
        """The heights of its bottom and its top."""
        heights = np.sort(self.places[:, 2])
        return float(heights[len(heights) // 20]), float(heights[-1 - len(heights) // 60])

    @property
    def top(self) -> float:
        return self.span[1]

    @cached_property
    def length(self) -> float:
        """On the plan, as of a rod."""
        offsets = self.places[:, :2] - self.centre[:2]
        return float(np.sqrt(12 * np.linalg.eigvalsh(offsets.T @ offsets / len(offsets))[1]))

    @property
    def is_person_sized(self) -> bool:
        bottom, top = self.span
        is_long = top - bottom >= STANDING_M or (self.length >= LYING_M and top >= THINNEST_M)
        least = SLIM_M2 if is_long else PERSON_M2
        return least <= self.area < LARGEST_M2 and (is_long or top >= PERSON_TOP_M)


def find_figures(points: Figure) -> list[Figure]:
    """A body on the floor is a figure of its own, also beside a helper, a door or a chair."""
    heights, reach = points.places[:, 2], np.abs(points.places[:, :2]).max(axis=1, initial=0)
    points = points[(heights > ABOVE_FLOOR_M) & (heights < CEILING_M) & (reach < RANGE_M)]
    return [part for figure in _grouped(points) for part in _without_bodies(figure)]


def _cells(points: Figure) -> tuple[Indices, tuple[int, int]]:
    """The flat index of each point's cell, and the plan's shape."""
    cells = (points.places[:, :2] // CELL_M).astype(np.intp)
    cells -= cells.min(axis=0) - 1
    rows, columns = (cells.max(axis=0) + 2).tolist()
    return cells[:, 0] * columns + cells[:, 1], (rows, columns)


def _grouped(points: Figure) -> list[Figure]:
    if points.area < LEAST_M2:
        return []
    cells, shape = _cells(points)
    is_filled = np.bincount(cells, points.areas, shape[0] * shape[1]) >= LEAST_IN_CELL_M2
    joined = cv2.dilate(is_filled.view(np.uint8).reshape(shape), SQUARE)
    labels = cv2.connectedComponents(joined)[1].ravel()[cells] * is_filled[cells]
    areas = np.bincount(labels, points.areas)
    return [points[labels == label] for label in np.flatnonzero(areas >= LEAST_M2) if label]


def _without_bodies(figure: Figure) -> list[Figure]:
    cells, shape = _cells(figure)
    is_high = figure.places[:, 2] > LOW_M
    is_under = np.bincount(cells, figure.areas * is_high, shape[0] * shape[1]) >= LEAST_IN_CELL_M2
    is_low = ~is_under[cells] & ~is_high
    if figure.top < PERSON_TOP_M or figure[is_low].area < BODY_M2:
        return [figure]
    bodies = [b for b in _grouped(figure[is_low]) if b.area >= BODY_M2 and b.length >= BODY_M]
    if not bodies:
        return [figure]
    taken = np.concatenate([body.pixels for body in bodies])
    return bodies + _grouped(figure[~np.isin(figure.pixels, taken)])
