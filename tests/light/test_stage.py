import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.scenes import ROOM, at_night

from lowlux import Frame
from lowlux.core.light_steps import ALL_STEPS, DEFAULT_STEPS, read_steps
from lowlux.light.enhancer import Enhancer
from lowlux.light.merging import Merger
from lowlux.light.stage import LightStage, still_view
from lowlux.light.tone import Tone
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look


@pytest.fixture(scope="module")
def enhancer():
    return Enhancer()


def gate_states(pictures):
    stage = LightStage(DEFAULT_STEPS)
    views = [stage.update(Frame(index / 10, picture)) for index, picture in enumerate(pictures)]
    return [view.night is not None for view in views]


def at_level(level):
    return cv2.convertScaleAbs(ROOM, alpha=level / np.median(ROOM))


def test_a_lit_frame_is_passed_on_untouched(enhancer):
    frame = Frame(0, at_level(110))
    canvas = Canvas(LightStage(DEFAULT_STEPS).update(frame), enhancer)
    assert canvas.patch_for(Look.whole(frame.size, 384)).pixels is frame.pixels


def test_the_gate_does_not_flicker_around_its_threshold():
    levels = [37, 46] * 30
    assert gate_states(map(at_level, levels)) == [True] * 60
    assert gate_states(map(at_level, [60, *[38, 46] * 30])) == [False] * 61


def test_the_gate_follows_a_light_switch_at_once():
    assert gate_states(map(at_level, [110, 110, 8, 8, 110])) == [False, False, True, True, False]


def test_a_lamp_in_a_black_room_neither_shuts_the_gate_nor_takes_the_gain():
    plain, lamp = at_level(6), cv2.circle(at_level(6), (160, 60), 60, (255, 255, 255), -1)
    assert lamp.mean() > 40
    without, beside = (still_view(picture, DEFAULT_STEPS).night for picture in (plain, lamp))
    assert np.median(beside.brighten(beside.reduced)) > 4 * np.median(plain)
    assert without.brighten(without.reduced).mean() == pytest.approx(105, abs=20)


def test_a_picture_that_the_camera_has_brightened_is_still_denoised():
    assert gate_states(at_night([ROOM] * 2, electrons=4, mean_level=90)) == [True, True]


@given(st.floats(0, 40), st.floats(0, 100), st.floats(0, 200))
def test_the_gain_keeps_the_order_of_grey_levels(black, above, beyond):
    lifted = Tone(black, black + above, black + above + beyond).lift(np.arange(256.0)[None])
    assert (np.diff(lifted[0].astype(int)) >= 0).all()


def merged(scenes, noise=1.0, fps=10):
    merger, rng = Merger(), np.random.default_rng(0)
    noisy = (np.float32(scene + rng.normal(0, noise, scene.shape)) for scene in scenes)
    return [merger.update(index / fps, picture) for index, picture in enumerate(noisy)]


FLOOR = np.full((120, 160), 8.0)


def with_body(left, top, width, height):
    scene = FLOOR.copy()
    scene[top : top + height, left : left + width] -= 2  # only twice the noise
    return scene


def test_merging_removes_most_of_a_still_room_s_noise():
    assert (merged([FLOOR] * 20)[-1] - FLOOR).std() < 0.35


def test_someone_who_falls_leaves_no_ghost():
    standing, lying = with_body(40, 20, 14, 70), with_body(60, 85, 70, 14)
    first_after = merged([standing] * 20 + [lying])[-1]
    assert first_after[22:88, 42:52].mean() == pytest.approx(8, abs=0.2)
    assert first_after[87:97, 62:128].mean() == pytest.approx(6, abs=0.2)
    assert (first_after - FLOOR)[:60, 100:].std() < 0.35


def test_a_picture_that_moves_as_a_whole_is_not_smeared():
    room = cv2.cvtColor(at_level(15), cv2.COLOR_RGB2GRAY).astype(float)
    texture = cv2.resize(np.random.default_rng(1).uniform(-5, 5, (18, 32)), room.shape[::-1])
    pan = [np.roll(room + texture, 6 * step, axis=1) for step in range(8)]
    assert (merged(pan, noise=0.3)[-1] - pan[-1]).std() < 0.4


@pytest.mark.parametrize("factor", [0.5, 2])
def test_merging_restarts_when_the_light_switches(factor):
    assert merged([FLOOR] * 20 + [FLOOR * factor])[-1].mean() == pytest.approx(8 * factor, abs=0.05)


def test_the_denoiser_brings_a_dark_picture_closer_to_the_lit_one(enhancer):
    def likeness(steps):
        (dark,) = at_night([ROOM], electrons=5)
        shown = Canvas(still_view(dark, read_steps(steps)), enhancer).shown()
        return np.corrcoef(shown.pixels.ravel(), ROOM.ravel())[0, 1]

    assert likeness("gain") < 0.7 < 0.9 < likeness("gain denoise")


def test_the_curve_alone_brightens(enhancer):
    shown = Canvas(still_view(at_level(10), read_steps("curve")), enhancer).shown()
    assert 60 < shown.pixels.mean() < 160


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (97, 61), (1283, 719)])
def test_a_dark_picture_of_any_size_is_restored(enhancer, size):
    frame = Frame(0, cv2.resize(at_level(8), size))
    assert Canvas(LightStage(frozenset(ALL_STEPS)).update(frame), enhancer).shown().size == size


@pytest.mark.parametrize("size", [(640, 360), (1920, 1080)], ids=["reduced", "cut from the frame"])
@pytest.mark.parametrize("focus", [None, np.ones((9, 16), np.float32)], ids=["plain", "focused"])
def test_a_look_at_a_dark_frame_lands_where_it_was_aimed(enhancer, size, focus):
    picture = cv2.circle(np.full((*size[::-1], 3), 6, np.uint8), (400, 200), 8, (60, 60, 60), -1)
    canvas = Canvas(LightStage(DEFAULT_STEPS).update(Frame(0, picture)), enhancer)
    look = Look((380, 220), 1.5, (192, 192), focus=focus)
    patch = canvas.patch_for(look)
    aimed = patch.within(Look((400, 200), 1, (192, 192))).centre
    left, top = (round(value - 14 * patch.zoom) for value in aimed)
    around = patch.pixels[top:, left:, 0][: round(28 * patch.zoom), : round(28 * patch.zoom)]
    rows, columns = np.nonzero(around > (int(around.max()) + np.median(around)) / 2)
    assert (left + columns.mean() + 0.5, top + rows.mean() + 0.5) == pytest.approx(aimed, abs=1.5)


def test_a_look_s_change_is_added_where_its_map_has_it(enhancer):
    canvas = Canvas(LightStage(DEFAULT_STEPS).update(Frame(0, at_level(8))), enhancer)
    change = np.zeros((18, 32), np.float32)
    change[:, :16] = -20
    plain, changed = (
        canvas.patch_for(Look((160, 90), 1, (192, 192), change=values)).pixels.astype(int)
        for values in (None, change)
    )
    assert np.median((changed - plain)[:, :150]) == -20
    assert (changed == plain)[:, 170:].all()


@pytest.mark.parametrize(
    ("given", "steps"),
    [
        ("none", set()),
        (False, set()),
        ([], set()),
        (True, DEFAULT_STEPS),
        ("Gain, DENOISE", {"gain", "denoise"}),
        (["curve", "merge"], {"curve", "merge"}),
    ],
)
def test_steps_as_people_type_them(given, steps):
    assert read_steps(given) == steps


@pytest.mark.parametrize("given", ["denoise", "gian", "none gain", 3, {"gain": True}])
def test_steps_that_make_no_sense_are_refused(given):
    with pytest.raises(ValueError, match="gain"):
        read_steps(given)
