"""From heatmaps and part affinity fields to people."""

import numpy as np

from lowlux.core.arrays import Floats, Indices
from lowlux.pose.lpen.layout import CELL, LIMBS, POINTS
from lowlux.pose.lpen.peaks import Peaks, find_peaks

ALONG = np.linspace(0, 1, 10)  # where a limb's field is read
LEAST_AFFINITY, LEAST_AGREEING = 0.03, 0.7
SHORT_CELLS = 1.0  # a shorter limb has no direction that the field could show
LEAST_POINTS = 3


def group(heatmaps: Floats, fields: Floats) -> Floats:
    """(people, 18, 3): x and y in input pixels, and the peak's height, which is 0 without one."""
    peaks = find_peaks(heatmaps[: len(POINTS)])
    bodies = _joined(peaks, _links(peaks, fields))
    people = np.zeros((len(bodies), len(POINTS), 3))
    for person, rows in zip(people, bodies, strict=True):
        person[peaks.points[rows], :2] = peaks.places[rows] * CELL
        person[peaks.points[rows], 2] = peaks.heights[rows]
    return people


def _links(peaks: Peaks, fields: Floats) -> Indices:
    """The pairs of peaks along which a limb's field runs, the strongest first."""
    limb_between = np.full((len(POINTS), len(POINTS)), -1)
    limb_between[tuple(LIMBS.T)] = range(len(LIMBS))
    starts, ends = np.nonzero((limbs := limb_between[peaks.points][:, peaks.points]) >= 0)
    spans = peaks.places[ends] - peaks.places[starts]
    lengths = np.hypot(*spans.T)
    path = peaks.places[starts] + ALONG[:, None, None] * spans
    cells = path.astype(np.intp).clip(0, np.array(fields.shape[:0:-1]) - 1)
    vectors = fields[2 * limbs[starts, ends, None] + (0, 1), cells[..., 1:], cells[..., :1]]
    affinities = (vectors * spans).sum(axis=2) / np.maximum(lengths, 1e-6)
    heights = np.sqrt(peaks.heights[starts] * peaks.heights[ends])
    affinities = np.where(lengths < SHORT_CELLS, np.maximum(affinities, heights / 2), affinities)
    is_limb = (affinities > LEAST_AFFINITY).mean(axis=0) >= LEAST_AGREEING
    strengths = affinities.mean(axis=0) * heights
    order = np.argsort(-strengths, kind="stable")
    return np.column_stack([starts, ends])[order[np.flatnonzero(is_limb[order])]]


def _joined(peaks: Peaks, links: Indices) -> list[list[int]]:
    """Each body's peaks. A link joins two parts, unless that would give a body a joint twice."""
    points = peaks.points.tolist()
    parts = [{point: row} for row, point in enumerate(points)]
    for start, end in links.tolist():
        part, other = parts[start], parts[end]
        if part.keys().isdisjoint(other):
            part |= other
            for row in other.values():
                parts[row] = part
    bodies = {id(part): part for part in parts if len(part) >= LEAST_POINTS}
    return [list(body.values()) for body in bodies.values()]
