import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.depth import BED, WALKS_IN, Sensor

from lowlux.depth.clips import clip_windows, subject_cutouts
from lowlux.depth.hod import FEATURES, MOST_SLOPE, SIDE, hod
from lowlux.depth.window import STEPS, Crop, Cutout, window_features


def plain_hod(picture):
    rows, cells = picture.tolist(), np.zeros((14, 14, 9))
    for y in range(SIDE):
        for x in range(SIDE):
            across = (rows[y][x + 1] - rows[y][x - 1]) / 2 if 0 < x < SIDE - 1 else 0
            down = (rows[y + 1][x] - rows[y - 1][x]) / 2 if 0 < y < SIDE - 1 else 0
            direction = min(int((math.degrees(math.atan2(down, across)) + 180) // 40), 8)
            cells[y // 16, x // 16, direction] += min(math.hypot(across, down), MOST_SLOPE)
    return [*cells.ravel(), picture.mean(), picture.std(), picture.min(), picture.max()]


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    # Few levels, so that many slopes point straight along an axis, or at exactly 180 degrees.
    picture = (rng.integers(0, 5, (SIDE, SIDE)) / 8 * (rng.random((SIDE, 1)) < 0.7)).astype("f4")
    assert FEATURES == 1768 and hod(picture) == pytest.approx(plain_hod(picture), abs=1e-3)


@given(st.integers(0, 400), st.integers(0, 300), st.sampled_from([0, 0.5, 4]))
def test_where_in_the_room_it_happens_makes_no_difference(left, top, further_m):
    def features(x, y, metres):
        body = np.linspace(0, 0.25, 17 * 9, dtype=np.float32).reshape(17, 9) + metres
        return window_features([Cutout(n, (x + n, y + 3 * n), body) for n in range(2)])

    assert np.abs(features(left, top, 2 + further_m) - features(0, 0, 2)).mean() < 1e-3


def test_one_crop_serves_the_window_so_that_a_drop_shows():
    cutouts = [Cutout(n, (0, 10 * n), np.ones((10, 10), np.float32)) for n in range(5)]
    tops = [Crop.around(cutouts).picture(each).any(axis=1).argmax() for each in cutouts]
    assert (np.diff(tops) > 30).all() and window_features(cutouts).shape == (STEPS, FEATURES)


def test_the_room_is_removed():
    def cutouts(**furniture):
        return subject_cutouts(Sensor(**furniture).film(WALKS_IN, seconds=2.5), None)[-8:]

    bare, furnished = cutouts(), cutouts(boxes=[BED, ((-2, 4.2, 0), (1, 5, 1.9))])
    assert len(bare) == 8 and all(each.metres[each.metres > 0].max() < 4.3 for each in furnished)
    first, second = (Crop.around(each).picture(each[-1]) > 0 for each in (bare, furnished))
    assert (first & second).sum() > 0.85 * (first | second).sum()


@given(st.lists(st.floats(0.05, 3), min_size=1, max_size=60))
def test_a_clip_s_windows_cover_all_of_it(gaps_s):
    cutouts = [Cutout(time_s, (0, 0), None) for time_s in np.cumsum(gaps_s)]
    assert {each for window in clip_windows(cutouts) for each in window} == set(cutouts)
