import math

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lowlux.pose.cutout import cut_out
from lowlux.pose.look import Look


@given(st.floats(0.15, 1.5), st.floats(-4, 4), st.integers(30, 570), st.integers(30, 370))
def test_a_spot_in_the_cutout_maps_back_to_where_it_was(zoom, angle, x, y):
    picture = np.zeros((400, 600, 3), np.uint8)
    cv2.circle(picture, (x, y), 12, (255, 255, 255), -1)
    cutout = cut_out(picture, (x + 17.3, y - 9.1), zoom, (160, 128), angle, fill=0)
    moments = cv2.moments(cutout.pixels[..., 0])
    spot = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert math.dist(cutout.to_picture(spot), (x + 0.5, y + 0.5)) < 0.6


def test_a_turn_is_clockwise():
    picture = np.random.default_rng(0).integers(0, 255, (32, 64, 3), np.uint8)
    look = Look((32, 16), 1, (32, 64), turns=1)
    cutout = cut_out(picture, look.centre, look.zoom, look.size, math.pi / 2, fill=0)
    assert np.array_equal(cutout.pixels, np.rot90(picture, -1))
    assert look.region == (0, 0, 64, 32)


@given(st.integers(1, 50), st.integers(1, 50), st.floats(-999, 999), st.floats(0.01, 9))
def test_any_region_of_any_picture_can_be_cut(width, height, x, zoom):
    picture = np.zeros((height, width, 3), np.uint8)
    assert cut_out(picture, (x, x / 2), zoom, (32, 32), 0, fill=9).pixels.shape == (32, 32, 3)
