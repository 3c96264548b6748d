import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux.video.timing import Sampler, Timeline


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1))
def test_times_start_at_zero_and_always_advance(stamps):
    timeline = Timeline(25)
    times = [timeline.place(stamp) for stamp in stamps]
    assert times[0] == 0
    assert all(earlier < later for earlier, later in itertools.pairwise(times))


@given(st.floats(1, 240), st.integers(0, 99))
def test_about_ten_a_second_and_all_of_anything_slower(fps, seed):
    count = int(20 * fps)
    times = (np.arange(count) + np.random.default_rng(seed).uniform(-0.1, 0.1, count)) / fps
    sampler = Sampler()
    assert sum(map(sampler.wants, times)) == pytest.approx(20 * min(fps, 10), abs=3)
