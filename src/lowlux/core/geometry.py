"""Boxes (left, top, right, bottom) and polygons. Image y points down."""

import numpy as np

from lowlux.core.arrays import Flags, Floats, Indices

EDGE_SHARE = 0.015  # of the picture: a box this near an edge is cut by it


def centre(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sides(boxes: Floats) -> Floats:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def area(boxes: Floats) -> Floats:
    extent = sides(boxes)
    return extent[..., 0] * extent[..., 1]


def intersection(first: Floats, second: Floats) -> Floats:
    """The area that each of n boxes shares with each of m boxes, as (n, m)."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    extent = np.maximum(high - low, 0)
    shared: Floats = extent[..., 0] * extent[..., 1]
    return shared


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union, as (n, m)."""
    shared = intersection(first, second)
    return shared / np.maximum(area(first)[:, None] + area(second)[None] - shared, 1e-9)


def containment(first: Floats, second: Floats) -> Floats:
    """The share of the smaller box that lies in the larger, as (n, m)."""
    smaller = np.minimum(area(first)[:, None], area(second)[None])
    share: Floats = intersection(first, second) / np.maximum(smaller, 1e-9)
    return share


def gap(first: Floats, second: Floats) -> Floats:
    """The distance between boxes' nearest edges, as (n, m); 0 where they overlap."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    distance: Floats = np.linalg.norm(np.maximum(low - high, 0), axis=-1)
    return distance


def suppress(boxes: Floats, scores: Floats, max_iou: float, most: int) -> Indices:
    """Non-maximum suppression: the rows to keep, best first."""
    waiting = np.argsort(-scores, kind="stable")
    kept: list[int] = []
    while len(waiting) and len(kept) < most:
        best, waiting = waiting[0], waiting[1:]
        kept.append(best)
        waiting = waiting[iou(boxes[[best]], boxes[waiting])[0] <= max_iou]
    return np.array(kept, dtype=np.intp)


def depth_inside(polygon: Floats, point: Floats) -> float:
    """Distance from a point to a polygon's border: positive inside, negative outside."""
    edges = np.roll(polygon, -1, axis=0) - polygon
    offsets = point - polygon
    along = (offsets * edges).sum(axis=1) / np.maximum((edges**2).sum(axis=1), 1e-12)
    distance = np.hypot(*(offsets - along.clip(0, 1)[:, None] * edges).T).min()
    above = polygon[:, 1] > point[1]
    spans_row = above != np.roll(above, -1)
    side = offsets[:, 0] * edges[:, 1] - offsets[:, 1] * edges[:, 0]
    crossings = np.count_nonzero(spans_row & (side * np.sign(edges[:, 1]) < 0))
    return float(distance if crossings % 2 else -distance)


def edges_touched(boxes: Floats, picture: tuple[int, int]) -> Flags:
    """Whether the picture cuts each box's left, top, right and bottom."""
    slack = EDGE_SHARE * np.array(picture)
    return np.concatenate([boxes[..., :2] <= slack, boxes[..., 2:] >= picture - slack], axis=-1)
