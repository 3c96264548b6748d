"""Averages frames over time wherever nothing moves. The room stays, and the noise doesn't."""

import cv2
import numpy as np

from lowlux.core.arrays import Floats

MEMORY_S = 0.7
# Fine for limbs, and coarse for a body that hardly differs from the floor. In pixels.
SCALES = (3, 9)
STILL_BELOW, MOVING_ABOVE = 2.8, 4.5  # standard deviations of the noise
# Encoders repeat quiet blocks exactly, and then correct them all at once.
NOISE_FLOOR_LEVELS, NOISE_FLOOR_SHARE = 0.1, 0.012
AVERAGES_OUT, MOST_FLICKER = 0.7, 2.5
SWITCHED_LEVELS, SWITCHED_SHARE = 0.3, 0.25  # a change of the whole picture's brightness
GROW = np.ones((5, 5), np.uint8)


def spread(values: Floats) -> float:
    """The standard deviation around zero that most of the values agree on."""
    sample = np.abs(values[::3, ::3]).ravel()
    rank = int(0.68 * len(sample))
    return float(np.partition(sample, rank)[rank])


class Merger:
    """`restarted` says whether the latest picture had nothing in common with those before."""

    def __init__(self) -> None:
        self.restarted = True
        self._mean: Floats = np.zeros((0, 0), np.float32)
        self._frames: Floats = np.zeros((0, 0), np.float32)  # how many each pixel's mean holds
        self._time_s = 0.0

    def hold(self, time_s: float) -> None:
        self._time_s = time_s

    def update(self, time_s: float, picture: Floats) -> Floats:
        """Takes and gives float32 grey. What has moved is taken from this picture alone."""
        step_s, self._time_s = time_s - self._time_s, time_s
        self.restarted = picture.shape != self._mean.shape or _switched(self._mean, picture)
        if self.restarted or not 0 < step_s < MEMORY_S:
            self._mean, self._frames = picture, np.ones(picture.shape, np.float32)
            return picture
        remembered = np.minimum(self._frames, MEMORY_S / step_s - 1)
        self._frames = remembered * self._stillness(picture) + 1
        self._mean = self._mean + (picture - self._mean) / self._frames
        return self._mean

    def _stillness(self, picture: Floats) -> Floats:
        change = picture - self._mean
        floor = NOISE_FLOOR_LEVELS + NOISE_FLOOR_SHARE * _level(picture)
        fine, coarse = (np.asarray(cv2.blur(change, (s, s)), np.float32) for s in SCALES)
        fine_noise, coarse_noise = max(spread(fine), floor), max(spread(coarse), floor)
        # Noise averages out. If this does not, the camera moves, or someone fills the picture.
        if coarse_noise > max(AVERAGES_OUT * fine_noise, MOST_FLICKER * floor):
            return np.zeros(change.shape, np.float32)
        surprise = np.maximum(np.abs(fine) / fine_noise, np.abs(coarse) / coarse_noise)
        # Grown, since the rim of a body differs from the background by less than the noise.
        grown = np.asarray(cv2.dilate(surprise, GROW), np.float32)
        still = ((MOVING_ABOVE - grown) / (MOVING_ABOVE - STILL_BELOW)).clip(0, 1)
        return np.asarray(still * still, np.float32)


def _level(picture: Floats) -> float:
    return float(picture[::4, ::4].mean())


def _switched(before: Floats, after: Floats) -> bool:
    low, high = sorted((_level(before), _level(after)))
    return high - low > SWITCHED_LEVELS + SWITCHED_SHARE * low
