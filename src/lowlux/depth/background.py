"""The empty room: the farthest surface that each pixel has shown, or one that came to stay."""

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats

NOTHING_M = 100.0  # stands for no surface in range
MARGIN_M, MARGIN_SHARE, NOISE_MARGINS = 0.05, 0.012, 3.5
FIRST_NOISE = 0.008  # of the distance
SMOOTHING_S = 3.0
SETTLES_S, FILLS_S = 10.0, 0.4
AROUND = np.ones((15, 15), np.uint8)
SQUARE = np.ones((3, 3), np.uint8)


class Background:
    """
    Args:
        first: The first picture, with zero also where someone hides the room.
        is_masked: The room was removed from the footage, so its holes hide nothing.
    """

    def __init__(self, first: Floats, *, is_masked: bool = False) -> None:
        # A hole is taken for the farthest surface beside it, until it shows its own.
        beside = np.asarray(cv2.dilate(first, AROUND), np.float32)
        self.metres: Floats = np.where(first > 0, first, np.where(beside > 0, beside, NOTHING_M))
        self._is_guess: Flags = (first == 0) & (not is_masked)
        self._noise: Floats = FIRST_NOISE * np.where(self.metres < NOTHING_M, self.metres, 0)
        self._was_farther: Flags = np.zeros(first.shape, bool)
        self._nearer_s: Floats = np.zeros_like(first)

    @property
    def known(self) -> Floats:
        """With zero for what it has never seen."""
        return np.where(self._is_guess | (self.metres == NOTHING_M), 0, self.metres)

    def margin(self, depth: Floats) -> Floats:
        return np.asarray(np.maximum(MARGIN_M + MARGIN_SHARE * depth, NOISE_MARGINS * self._noise))

    def foreground(self, depth: Floats) -> Flags:
        """Without specks, and the thin rims that waver around any edge."""
        is_nearer = (depth > 0) & (self.metres - depth > self.margin(depth))
        return np.asarray(cv2.morphologyEx(is_nearer.view(np.uint8), cv2.MORPH_OPEN, SQUARE), bool)

    def learn(self, depth: Floats, step_s: float, people: Flags, figures: Flags) -> None:
        """`people` never become the room. Other `figures` do, once they have kept still."""
        gap, margin, has_reading = depth - self.metres, self.margin(depth), depth > 0
        is_same = has_reading & (np.abs(gap) <= margin) & ~figures
        weight = is_same * np.float32(min(step_s / SMOOTHING_S, 1))
        self._noise += weight * (np.abs(gap) - self._noise)
        self.metres += weight * gap

        is_farther, is_nearer = gap > margin, has_reading & (gap < -margin)
        self._nearer_s += np.float32(step_s) * is_nearer
        self._nearer_s[people | (has_reading & ~is_nearer)] = 0
        patience_s = np.where(self._is_guess & ~figures, FILLS_S, SETTLES_S)
        is_taken = (is_farther & self._was_farther) | (is_nearer & (self._nearer_s >= patience_s))
        self.metres[is_taken], self._nearer_s[is_taken] = depth[is_taken], 0
        self._noise[is_taken] = FIRST_NOISE * depth[is_taken]
        self._is_guess &= ~(is_taken | is_same)
        self._was_farther = is_farther
