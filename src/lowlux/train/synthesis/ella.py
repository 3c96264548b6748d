"""ELLA's augmentation (Ai et al., 2024), the baseline. It takes nothing from the reference."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from lowlux.core.arrays import Floats, Pixels
from lowlux.train.synthesis.reference import Reference

CHANCE, AGAIN = 0.5, 0.6
GAMMA, BRIGHTNESS, CONTRAST, MOST_NOISE = (0.2, 0.5), (0.01, 0.05), (0.2, 1.0), 40


def ella(lit: Pixels, _: Reference, rng: Generator) -> Floats:
    def with_gamma(picture: Floats) -> Floats:
        return 255 * (picture / 255) ** (1 / rng.uniform(*GAMMA))

    def dimmed(picture: Floats) -> Floats:
        return picture * rng.uniform(*BRIGHTNESS)

    def flattened(picture: Floats) -> Floats:
        return np.asarray(picture.mean() + (picture - picture.mean()) * rng.uniform(*CONTRAST))

    steps: list[Callable[[Floats], Floats]] = [with_gamma, dimmed, flattened]
    picture = original = lit.astype(np.float32)
    for step in steps:
        if rng.random() < CHANCE:
            picture = _partly_undone(step(picture), picture, rng)
    picture = _partly_undone(picture, original, rng)
    if rng.random() < CHANCE:
        picture = picture + rng.normal(0, rng.uniform(0, MOST_NOISE), picture.shape).clip(0)
    return picture.astype(np.float32)


def _partly_undone(after: Floats, before: Floats, rng: Generator) -> Floats:
    """In random rectangles, as lamps light parts of a scene."""
    after = after.copy()
    while rng.random() < AGAIN:
        rows, columns = (slice(*np.sort(rng.integers(n, size=2))) for n in after.shape[:2])
        after[rows, columns] = before[rows, columns]
    return after
