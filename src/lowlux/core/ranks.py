"""Order statistics for each frame's small arrays, where `np.median` is mostly overhead."""

import numpy as np
from numpy.typing import ArrayLike

from lowlux.core.arrays import Floats


def medians(values: Floats) -> Floats:
    """Along the last axis."""
    ordered, count = np.sort(values), values.shape[-1]
    middle: Floats = (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
    return middle


def median(values: ArrayLike) -> float:
    return float(medians(np.asarray(values, np.float32).ravel()))
