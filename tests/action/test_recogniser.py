"""The shipped model, on stick figures, which it has never seen."""

import shutil

import numpy as np
import pytest
from support.actors import actor, trail_of

from lowlux import ConfigError
from lowlux.action.clips import classify_trail, pooled
from lowlux.action.recogniser import SHIPPED, Recogniser, Recognisers, check_known
from lowlux.action.trail import BOX, POINTS, STEPS, WIDTH, Trail, joints_of
from lowlux.core.actions import ACTIONS
from lowlux.light.enhancer import SHIPPED as LIGHT_MODEL

TOPPLE = actor((0, "stand"), (2, "stand"), (2.7, "lie"))
SQUAT = actor((0, "stand"), (2, "stand"), (2.7, "squat"))


@pytest.fixture(scope="module")
def shipped():
    return Recogniser()


@pytest.mark.parametrize("fps", [5, 10, 30])
@pytest.mark.parametrize(
    "hidden",
    [slice(0), slice(33, 39), slice(39, 51), POINTS],
    ids=["whole", "no hips", "no legs", "box alone"],
)
def test_it_tells_a_fall_from_a_squat_with_whatever_is_seen(shipped, fps, hidden):
    odds = []
    for person in TOPPLE, SQUAT:
        window = trail_of(person, np.arange(0, 4, 1 / fps)).window(3.8)
        window[:, hidden] = 0
        odds.append(shipped.read(window).fall_odds)
    assert odds[0] > 0 > odds[1]


def test_size_and_place_in_the_picture_change_nothing(shipped):
    window = trail_of(TOPPLE, np.arange(0, 5, 0.1)).window(4.9)
    moved = window.copy()
    joints_of(moved)[..., :2] = joints_of(window)[..., :2] * 3 + (200, -50)
    moved[:, BOX] = window[:, BOX] * 3 + (200, -50, 200, -50)
    assert shipped.run(moved)[0] == pytest.approx(shipped.run(window)[0], abs=0.02)


def test_an_empty_window_has_an_answer_and_attention_falls_on_what_was_seen(shipped):
    assert np.isfinite(shipped.run(np.zeros((STEPS, WIDTH), np.float32))[0]).all()
    _, attention = shipped.run(trail_of(TOPPLE, np.arange(2, 3.15, 0.1)).window(3.1))
    assert attention[-12:].sum() == pytest.approx(1, abs=1e-3)


def test_a_clip_is_named_after_its_fall_and_not_the_walk_before_it(shipped):
    person = actor((0, "stand", 100), (6, "stand", 700), (6.7, "lie", 760))
    result = classify_trail(trail_of(person, np.arange(0, 14, 0.1)), shipped)
    assert result.label == "fall"
    assert set(result.scores) == set(ACTIONS)
    assert sum(result.scores.values()) == pytest.approx(1)
    assert classify_trail(Trail.of([]), shipped).label is None


def test_a_clip_gets_only_the_actions_that_were_taught():
    logits = np.log([[0.9, 0.02, 0.08], [0.5, 0.1, 0.4]])
    assert pooled(logits, ("walk", "a", "b"), ("a", "b")) == pytest.approx([0.2, 0.8])


@pytest.mark.parametrize("passed", [False, True])
def test_a_users_model_judges_falls_only_if_it_passed_the_check(shipped, tmp_path, passed):
    # The shipped graph with two names exchanged is a model that is blind to falls.
    manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "model.json"
    text = manifest.read_text().replace('"fall"', '"salute"').replace('"drink"', '"fall"')
    manifest.write_text(
        text.replace('"judges_falls": true', f'"judges_falls": {str(passed).lower()}')
    )
    both = Recognisers(shipped, Recogniser(manifest.parent))
    reading = both.read(trail_of(TOPPLE, np.arange(0, 4, 0.1)).window(3.8))
    assert (reading.fall_odds > 0, reading.action) == (
        (False, "salute") if passed else (True, "fall")
    )
    check_known(["salute", "wave"], taught := both.shipped.actions + both.own.actions)
    with pytest.raises(ConfigError, match="no model knows 'pour'"):
        check_known(["pour"], taught)


def test_a_manifest_that_does_not_fit_its_graph_is_refused(tmp_path):
    manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "model.json"
    manifest.write_text(manifest.read_text().replace('"drink",', ""))
    with pytest.raises(ConfigError, match="not those of its recogniser"):
        Recogniser(manifest.parent)


def test_a_folder_without_a_recogniser_is_explained():
    with pytest.raises(ConfigError, match="has no recogniser"):
        Recogniser(LIGHT_MODEL)
