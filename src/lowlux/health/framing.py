"""Notices a camera that was knocked away from its view. Edges stay put when the light changes."""

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats, Pixels
from lowlux.core.frame import Frame
from lowlux.health.fault import Fault

GRID, CELL = 8, 12
NUDGE = 3  # pixels of the 96 across: a shift that leaves zones about where they were
MIN_CONTRAST = 0.02  # of the brightness, for a cell to have edges
ALIKE = 0.6  # correlation
MIN_COMPARED = 8  # cells
MOVED_BELOW, BACK_ABOVE = 0.25, 0.5  # the share of the compared cells that are alike
LEARN_S = 30.0  # a knock is sudden; furniture, daylight and seasons are taken in


class Framing:
    def __init__(self) -> None:
        self._known: Floats | None = None
        self._time_s = 0.0
        self._fault: Fault | None = None

    def update(self, frame: Frame) -> Fault | None:
        edges = _edges(frame.thumbnail)
        weight, self._time_s = min((frame.time_s - self._time_s) / LEARN_S, 1), frame.time_s
        known = edges if self._known is None else self._known
        compared = _has_edges(known) & _has_edges(edges)
        if compared.sum() >= MIN_COMPARED:
            share = _share_alike(known, edges, compared)
            if share >= BACK_ABOVE:
                self._fault = None
            elif share < MOVED_BELOW and self._fault is None:
                words = f"moved: only {share:.0%} of the view is where it was"
                self._fault = Fault("moved", words, frame.time_s)
        if self._fault is None:
            # What has gone dark is remembered, and what has come to light is taken in at once.
            weights = _has_edges(edges) * np.where(_has_edges(known), weight, 1)
            known = known + np.kron(weights, np.ones((CELL, CELL))).astype(np.float32) * (
                edges - known
            )
        self._known = known
        return self._fault


def _edges(thumbnail: Pixels) -> Floats:
    """Each pixel against its surroundings, as a share of their brightness."""
    size = (GRID * CELL,) * 2
    small = cv2.resize(thumbnail.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    near, around = cv2.GaussianBlur(small, (3, 3), 0), cv2.blur(small, (7, 7))
    return np.asarray((near - around) / (around + 0.3 * small.mean() + 2), np.float32)


def _cell_means(values: Floats) -> Floats:
    return np.asarray(cv2.resize(values, (GRID, GRID), interpolation=cv2.INTER_AREA), np.float32)


def _has_edges(edges: Floats) -> Flags:
    return _cell_means(edges * edges) > MIN_CONTRAST**2


def _share_alike(known: Floats, edges: Floats, compared: Flags) -> float:
    """At the best small shift. The sign is ignored: infrared turns some dark things bright."""
    known_energy, best = _cell_means(known * known), 0.0
    shifts = range(-NUDGE, NUDGE + 1)
    for shift in sorted(
        ((y, x) for y in shifts for x in shifts), key=lambda s: abs(s[0]) + abs(s[1])
    ):
        shifted = np.roll(edges, shift, (0, 1))
        energy = known_energy * _cell_means(shifted * shifted)
        alike = _cell_means(known * shifted) ** 2 > ALIKE**2 * energy
        best = max(best, float(alike[compared].mean()))
        if best >= BACK_ABOVE:
            break
    return best
