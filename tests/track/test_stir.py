import av
import cv2
import numpy as np
import pytest
from support.actors import actor

from lowlux import Frame, Poses
from lowlux.core.frame import Deferred
from lowlux.demo.room import draw_room
from lowlux.light.view import View
from lowlux.track.economy import Company, Ease, Economy
from lowlux.track.motion import Motion
from lowlux.track.stir import Stir
from lowlux.track.survey import Advice, Survey
from lowlux.track.tracker import Tracker
from lowlux.video.picture import Unconverted, Uprighter
from lowlux.video.timing import Sampler

ROOM = cv2.pyrDown(draw_room()).astype(np.float32)
ROWS = np.arange(len(ROOM))[:, None, None]
LAMPS = {
    "steady": lambda number: 1,
    "flickering": lambda number: 1 + 0.04 * np.sin(2.1 * number),
    "banded": lambda number: 1 + 0.03 * np.sin(ROWS / 25 + 2.1 * number),
}


def stirred(lamp, pixels_a_frame):
    """The gate after an empty room, and then after a small figure has moved in it."""
    stir, rng, states = Stir(), np.random.default_rng(0), []
    for number in range(160):
        picture = ROOM * lamp(number) + rng.normal(0, 3, (*ROOM.shape[:2], 1))
        if number >= 100 and pixels_a_frame:
            left = 120 + round(pixels_a_frame * (number - 100))
            picture[130:162, left : left + 10] *= 0.75
        stir.update(Frame(number / 10, picture.clip(0, 255).astype(np.uint8)), is_empty=True)
        states.append((stir.moved_s, stir.crept_s))
    return states[99], states[-1]


@pytest.mark.parametrize("lamp", LAMPS)
def test_no_lamp_wakes_it_or_hides_a_small_figure(lamp):
    (slept_s, _), (moved_s, _) = stirred(LAMPS[lamp], 2.5)
    assert slept_s < 1 and moved_s > 15.4


def test_dawn_is_a_reason_to_look_again():
    (_, before_s), (_, crept_s) = stirred(lambda number: 0.4 + 0.005 * max(number - 100, 0), None)
    assert before_s < 1 and crept_s > 13


@pytest.mark.parametrize(("top", "left", "clock"), [(110, 2, "crept_s"), (0, 200, "edged_s")])
def test_a_slow_slump_at_the_picture_s_edge_is_noticed(top, left, clock):
    stir, rng = Stir(), np.random.default_rng(0)
    for number in range(70):
        picture = 0.3 * ROOM + rng.normal(0, 3, (*ROOM.shape[:2], 1))
        picture[top : top + max(number - 40, 0), left : left + 16] *= 0.5
        stir.update(Frame(number / 5, picture.clip(0, 255).astype(np.uint8)), is_empty=True)
    assert getattr(stir, clock) > 10


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuvj420p", "yuv420p10le", "rgb24", "gray"])
def test_the_decoder_s_cells_are_those_of_the_picture(pixel_format):
    rgb = av.VideoFrame.from_ndarray(ROOM.astype(np.uint8), "rgb24")
    stored = rgb.reformat(format=pixel_format)
    deferred = Deferred(0, Unconverted(stored, Uprighter(stored)))
    assert np.abs(deferred.cells() - Frame(0, deferred.pixels).cells()).mean() < 2


def test_someone_who_creeps_is_noticed():
    (_, before_s), (_, crept_s) = stirred(LAMPS["steady"], 0.12)
    assert before_s < 1 and crept_s > 15.4


@pytest.mark.parametrize("fps", [4, 5, 7, 8, 10, 12, 12.5, 13, 14, 15, 17, 20, 24, 25, 30])
def test_left_out_frames_never_make_too_long_a_gap(fps):
    survey, sampler, times_s = Survey(), Sampler(), []
    for time_s in filter(sampler.wants, np.arange(20 * fps) / fps):
        if survey.wants(frame_s := float(time_s)):
            survey.looks(View(Frame(frame_s, np.zeros((32, 32, 3), np.uint8))))
            survey.advise(Advice(ease=Ease(0.25, 1, 1), in_step=True))
            times_s.append(time_s)
    assert np.diff(times_s).max() < 0.26 and (fps != 10 or len(times_s) < 105)


@pytest.mark.parametrize(("count", "eased"), [(2, True), (3, False)])
def test_a_crowd_gets_the_full_rate(count, eased):
    economy, tracker = Economy(Motion(), is_on=True), Tracker()
    people = Poses.joined([actor((0, "stand", 200 * n + 100))(0) for n in range(count)])
    for number in range(20):
        tracker.update(number / 10, people)
        view = View(Frame(number / 10, ROOM.astype(np.uint8)))
        ease = economy.ease(view, Company(tracker.people, [], [], set(), set()), is_searching=False)
    assert (ease is not None) == eased
