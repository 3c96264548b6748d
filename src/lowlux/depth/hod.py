"""I2I's Histogram of Depth: the directions in which one picture's surfaces slope, cell by cell."""

import cv2
import numpy as np

from lowlux.core.arrays import Floats

SIDE, CELL, BINS = 224, 16, 9
FEATURES = (SIDE // CELL) ** 2 * BINS + 4
MOST_SLOPE = 0.1  # or the outline, and every hole, would drown the rest

_CELLS = np.arange(SIDE) // CELL
_FIRST_BIN = (BINS * (_CELLS[:, None] * (SIDE // CELL) + _CELLS)).ravel()


def hod(picture: Floats) -> Floats:
    """Of a square from 0 to 1: the cells row by row, and then its mean, spread, least and most."""
    across, down = (
        cv2.Sobel(picture, cv2.CV_32F, dx, 1 - dx, ksize=1, scale=0.5).ravel() for dx in (1, 0)
    )
    sloping = np.flatnonzero((across != 0) | (down != 0))
    across, down = across[sloping], down[sloping]
    bins = ((np.arctan2(down, across) + np.pi) * (BINS / (2 * np.pi))).astype(np.intp)
    slopes = np.minimum(np.sqrt(across * across + down * down), MOST_SLOPE)
    cells = np.bincount(_FIRST_BIN[sloping] + np.minimum(bins, BINS - 1), slopes, FEATURES - 4)
    mean, spread = cv2.meanStdDev(picture)
    whole = mean.item(), spread.item(), *cv2.minMaxLoc(picture)[:2]
    return np.concatenate([cells, whole], dtype=np.float32)
