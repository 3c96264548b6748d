"""The candidates for each joint: the summits of its heatmap, placed finer than a cell."""

from dataclasses import dataclass

import numpy as np

from lowlux.core.arrays import Floats, Indices

LEAST_PEAK = 0.07
MOST_PEAKS = 48  # of one joint, since the work of pairing them grows with the square
EARLIER = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1)])  # neighbours, as row and column


@dataclass(frozen=True, eq=False)
class Peaks:
    """Parallel arrays, by heatmap. `places` are x and y in cells, from the picture's corner."""

    points: Indices
    places: Floats
    heights: Floats


def find_peaks(heatmaps: Floats) -> Peaks:
    padded = np.pad(heatmaps, ((0, 0), (1, 1), (1, 1)))
    points, rows, columns = np.nonzero(padded > LEAST_PEAK)

    def beside(steps: Indices) -> Floats:
        return np.asarray(padded[points, rows + steps[:, :1], columns + steps[:, 1:]])

    tops = padded[points, rows, columns]
    # Of two equal neighbours, one is the peak.
    is_peak = (tops > beside(EARLIER)).all(axis=0) & (tops >= beside(-EARLIER)).all(axis=0)
    order = np.flatnonzero(is_peak)[np.lexsort((-tops[is_peak], points[is_peak]))]
    ranks = np.arange(len(order)) - np.searchsorted(points[order], points[order])
    kept = order[ranks < MOST_PEAKS]
    points, rows, columns, tops = points[kept], rows[kept], columns[kept], tops[kept]

    # A Gaussian's logarithm is a parabola, which three cells fix.
    axes = np.array([(0, 1), (1, 0)])
    before, after = (np.log((beside(way * axes) / tops).clip(0.1)) for way in (-1, 1))
    shifts = (before - after) / (2 * np.minimum(before + after, -1e-6))
    heights = tops * np.exp(((after - before) * shifts).sum(axis=0) / 4)
    return Peaks(points, (np.array([columns, rows]) - 0.5 + shifts).T, heights.clip(max=1))
