from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.scenes import ROOM

from lowlux.train.light.dark_pairs import SIDE, dark_pair
from lowlux.train.sensor import Sensor

QUIET = Sensor(electrons=10_000, mean_level=100)
GREY = np.full((96, 96, 3), 128, np.uint8)


def filmed(photo=GREY, **changes):
    sensor = replace(QUIET, **changes)
    return np.array(sensor.film([sensor.light(photo)] * 2, np.random.default_rng(0)), float)


def test_shot_noise_halves_with_four_times_the_light():
    assert filmed(electrons=20).std() / filmed(electrons=80).std() == pytest.approx(2, rel=0.1)


def test_row_noise_is_new_in_each_frame_and_column_noise_is_fixed():
    rows = filmed(row_noise=1000).mean(axis=(2, 3))
    columns = filmed(column_noise=1000).mean(axis=(1, 3))
    assert min(rows.std(), columns.std()) > 3
    assert abs(np.corrcoef(rows)[0, 1]) < 0.3 < 0.99 < np.corrcoef(columns)[0, 1]


def test_black_level_cast_and_infrared():
    assert filmed(pedestal=16).mean() == pytest.approx(116, abs=0.5)
    red, green, blue = filmed(cast=(0.5, 1, 2)).mean(axis=(0, 1, 2))
    assert red < green < blue
    assert np.ptp(filmed(ROOM, infrared=True, electrons=10), axis=3).max() == 0


@pytest.mark.parametrize("change", [{"smear": 1}, {"jpeg_quality": 30}, {"h264_crf": 35}], ids=str)
def test_cameras_and_codecs_smooth_the_grain(change):
    assert filmed(electrons=100, **change).std() < 0.7 * filmed(electrons=100).std()


def test_motion_blur_softens_edges():
    board = np.kron(np.indices((8, 8, 1)).sum(axis=0) % 2, np.full((12, 12, 3), 200, np.uint8))
    assert filmed(board, blur=7).std() < 0.9 * filmed(board).std()


@settings(max_examples=20)
@given(st.integers(0, 2**32 - 1))
def test_any_random_camera_gives_an_example_and_the_same_one_again(seed):
    first, again = (dark_pair([ROOM], np.random.default_rng(seed)) for _ in range(2))
    assert {picture.shape for picture in vars(first).values()} == {(SIDE, SIDE, 3)}
    assert np.array_equal(first.lifted, again.lifted)
    assert first.raw.mean() < 100
