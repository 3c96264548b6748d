import numpy as np
import pytest

from lowlux.core.ranks import median, medians


@pytest.mark.parametrize("count", [1, 2, 7, 48])
def test_medians_are_numpy_s(count):
    values = np.random.default_rng(count).integers(0, 256, (5, count), np.uint8)
    assert medians(values.astype(float)) == pytest.approx(np.median(values, axis=1))
    assert median(values) == np.median(values)
