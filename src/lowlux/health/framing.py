"""Compares the view with the one that the camera had. Edges stay put when the light changes."""

import itertools

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats, Pixels
from lowlux.core.frame import Frame
from lowlux.core.ranks import median
from lowlux.health.fault import Fault
from lowlux.health.signal import DARK_BELOW

GRID, CELL = 8, 12
NUDGE = 3  # pixels of the 96 across: a shift that leaves zones about where they were
SHIFTS = sorted(itertools.product(range(-NUDGE, NUDGE + 1), repeat=2), key=np.linalg.norm)
# Of the brightness, for a cell to have edges, and for edges that darkness should not erase.
MIN_CONTRAST, STRONG_CONTRAST = 0.02, 0.035
ALIKE, FAINTLY_ALIKE = 0.6, 0.35  # correlations
MIN_COMPARED = 8  # cells
MOVED_BELOW, BACK_ABOVE = 0.25, 0.5  # the share of the compared cells that are alike
LOST_ABOVE, FOUND_BELOW = 0.6, 0.5  # the share of the strong edges that are gone
UNLIT_SHARE = 0.05  # of the brightest cell: the edges there may be only noise
LEARN_S = 30.0  # a knock is sudden; furniture, daylight and seasons are taken in
NEW_VIEW_S = 600.0
STAY_S = (-600.0, 3600.0)
DIMMED = 0.6


class Framing:
    """`has_zones` cameras stay moved until their view is back, since the zones no longer fit."""

    def __init__(self, *, has_zones: bool) -> None:
        self._has_zones = has_zones
        self._known: Floats | None = None
        self._previous: Floats = np.zeros((GRID * CELL,) * 2, np.float32)
        self._stayed_s: Floats = np.zeros((GRID, GRID))  # with edges, less the time without
        self._seen_at = np.zeros((GRID, GRID))  # the picture's level when a cell last had edges
        self._time_s = self._level = 0.0
        self._fault: Fault | None = None

    def update(self, frame: Frame) -> Fault | None:
        small = _shrunk(frame.thumbnail, GRID * CELL)
        edges, fault = _edges(small), self._fault
        step_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        moved = fault if fault and fault.cause == "moved" else None
        if moved and not self._has_zones and frame.time_s - moved.since_s > NEW_VIEW_S:
            self._known = moved = None
        # In a bare, dark room the edges are noise, and new each time.
        steady = _has_edges(edges) & _alike(self._previous, edges, ALIKE)
        known = 0 * edges if self._known is None else self._known
        self._previous = edges
        self._fault = self._lost(known, edges, small) or self._moved(known, edges, steady, moved)
        if self._fault is None:
            # What has gone dark is remembered, and what has come to light is taken in at once.
            weights = steady * np.where(_has_edges(known), min(step_s / LEARN_S, 1), 1)
            by_pixel = weights.astype(np.float32).repeat(CELL, axis=0).repeat(CELL, axis=1)
            known = known + by_pixel * (edges - known)
            self._count_stays(_has_edges(edges), median(small), step_s)
        self._known = known
        return self._fault

    def _count_stays(self, edged: Flags, level: float, step_s: float) -> None:
        """Edges count for as long as they stayed, so that people before a bare wall soon do not."""
        if level * DIMMED > self._level:  # what was bare in the dark may not be
            self._stayed_s = self._stayed_s.clip(0)
        self._level = level
        self._seen_at[edged] = level
        bare = ~edged & (level >= DIMMED * self._seen_at)
        self._stayed_s = (self._stayed_s + step_s * edged - step_s * bare).clip(*STAY_S)

    def _lost(self, known: Floats, edges: Floats, small: Floats) -> Fault | None:
        strong = _has_edges(known, STRONG_CONTRAST) & (self._stayed_s > 0)
        levels = _shrunk(small, GRID)
        blank = ~_has_edges(edges) | (levels < UNLIT_SHARE * levels.max())
        lost = strong & blank & ~_alike(known, edges, FAINTLY_ALIKE)
        was_lost = self._fault is not None and self._fault.cause != "moved"
        share = lost.sum() / max(int(strong.sum()), MIN_COMPARED)
        if share <= (FOUND_BELOW if was_lost else LOST_ABOVE):
            return None
        if np.median(levels[lost]) < DARK_BELOW:
            return Fault("dark", f"too dark in {share:.0%} of the view", self._time_s)
        return Fault("covered", f"covered in {share:.0%} of the view", self._time_s)

    def _moved(
        self, known: Floats, edges: Floats, steady: Flags, before: Fault | None
    ) -> Fault | None:
        compared = _has_edges(known) & steady
        if compared.sum() < MIN_COMPARED:
            return before
        share = 0.0
        for shift in SHIFTS:
            alike = _alike(known, np.roll(edges, shift, (0, 1)), ALIKE)
            if (share := max(share, float(alike[compared].mean()))) >= BACK_ABOVE:
                return None
        if before or share >= MOVED_BELOW:
            return before
        return Fault("moved", f"moved: only {share:.0%} of the view is where it was", self._time_s)


def _shrunk(picture: Pixels | Floats, side: int) -> Floats:
    small = cv2.resize(np.asarray(picture, np.float32), (side, side), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.float32)


def _edges(small: Floats) -> Floats:
    """Each pixel against its surroundings, as a share of their brightness."""
    near, around = cv2.GaussianBlur(small, (3, 3), 0), cv2.blur(small, (7, 7))
    return np.asarray((near - around) / (around + 0.3 * small.mean() + 2), np.float32)


def _has_edges(edges: Floats, contrast: float = MIN_CONTRAST) -> Flags:
    return _shrunk(edges * edges, GRID) > contrast**2


def _alike(known: Floats, edges: Floats, correlation: float) -> Flags:
    """Per cell. The sign is ignored: infrared turns some dark things bright."""
    energy = _shrunk(known * known, GRID) * _shrunk(edges * edges, GRID)
    return _shrunk(known * edges, GRID) ** 2 > correlation**2 * energy
