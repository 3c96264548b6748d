import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux import ConfigError, load_config

CLEAN = """\
cameras:
  küche:
    password: hunter2
    rotate: 90
    zones:
      bed: {kind: rest, points: [[0.6, 0.4], [0.9, 0.4], [0.9, 0.8]]}
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "site.yaml"

    def loading(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return load_config(path)

    return loading


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_editor_gives_the_same_config(load, encoding):
    assert load(CLEAN.replace("\n", "\r\n"), encoding) == load(CLEAN)


def test_letter_case_of_keys_and_kinds_is_free(load):
    assert load(CLEAN.replace("rest", "Rest").replace("zones", "ZONES")) == load(CLEAN)


def test_yaml_does_not_reinterpret_what_was_typed(load):
    site = load("cameras:\n  on: {aspect: 16:9, password: 007, rotate: -90}\n  1:\n")
    assert list(site.cameras) == ["on", "1"]
    camera = site.camera("on")
    assert (camera.aspect, camera.rotate) == (16 / 9, 270)
    assert camera.password.get_secret_value() == "007"


def test_cameras_can_share_settings(load):
    site = load("cameras:\n  a: &a {rotate: 90, fps: 5}\n  b: {<<: *a, fps: 8}\n")
    assert (site.camera("b").rotate, site.camera("b").fps) == (90, 8)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("zones", "zonse", "line 5: cameras.küche.zonse: unknown key; did you mean `zones:`?"),
        ("kind", "knid", "line 6: cameras.küche.zones.bed.knid: unknown key; did you mean `kind:`"),
        ("[0.9, 0.8]", "[640, 0.8]", "line 6: cameras.küche.zones.bed.points[2]: [640, 0.8] lies"),
        ("[0.9, 0.8]", "[0,9, 0,8]", "points[2]: should be [x, y]"),
        ("[0.9, 0.8]", "[nan, 0.8]", "points[2][0]: should be a finite number"),
        ("[0.9, 0.8]", "[0.7, 0.4]", "lie on one line"),
        ("[0.9, 0.8]", "[0.6, 0.8], [0.9, 0.8]", "crosses itself"),
        (", [0.9, 0.8]", "", "needs 3 to"),
        ("rest", "bed", "should be 'restricted', 'rest', 'exit' or 'ignore'"),
        ("90", "45", "line 4: cameras.küche.rotate: must be 0, 90, 180 or 270"),
        ("rotate: 90", "aspect: 16:0", "line 4: cameras.küche.aspect"),
        ("rotate: 90", "timers: {fall_s: 2 s}", "fall_s: should be a plain number"),
        ("rotate: 90", "rotate: 90\n    rotate: 0", "line 5: rotate is given twice"),
        ("    rotate", "\trotate", "use spaces, not tabs"),
        ("hunter2", "*hunter2", "line 3: not valid YAML"),
        ("hunter2", "[hunter2", "not valid YAML"),
        ("hunter2", "[hunter2]", "cameras.küche.password"),
        ("password: hunter2", "timers: {password:hunter2}", "unknown key"),
        ("rotate: 90", "Timers: {fal_s: 3}", "line 4: cameras.küche.timers.fal_s"),
        (CLEAN, "cameras: {a: {password: abc,hunter2}}", "holds a comma"),
        ("küche", "rtsp://me:hunter2@host", "belongs after `url:`"),
        (CLEAN, "just words", "the file: should be a section"),
        (CLEAN, "# nothing\n", "cameras: is missing"),
        (CLEAN, "a: " + "[" * 50 + "]" * 50, "nested deeper than the limit"),
        (CLEAN, "a: &a [*a]", "exceeds the limit"),
        (CLEAN, "#" * 3 * 10**6, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_place_and_no_password(load, old, new, message):
    with pytest.raises(ConfigError) as error:
        load(CLEAN.replace(old, new))
    assert message in str(error.value)
    assert "site.yaml" in str(error.value)
    assert "hunter2" not in str(error.value)


def test_aliases_cannot_multiply_without_limit(load):
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(10)]
    with pytest.raises(ConfigError, match="exceeds the limit"):
        load("\n".join(["a0: &a0 x", *levels]))


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(" \n\t:-[]{},&*!?<#'\"a1~", max_size=6)
)
def test_any_slip_gives_a_config_or_a_config_error(load, at, length, typed):
    with contextlib.suppress(ConfigError):
        assert load(CLEAN[:at] + typed + CLEAN[at + length :]).cameras


def test_choosing_a_camera(load):
    site = load("cameras: {a: {}, b: {}}")
    for name in (None, "c"):
        with pytest.raises(ConfigError, match="a, b"):
            site.camera(name)


def test_every_config_in_the_docs_is_valid(load):
    root = Path(__file__).parents[2]
    pages = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    examples = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    whole = [text if "cameras:\n" in text else "cameras: {a: }\n" + text for text in examples]
    assert len([load(text) for text in whole]) >= 2


@pytest.mark.parametrize("typed", ["[Wave, stand up]", "wave, Stand-Up", "[WAVE, wave, stand_up]"])
def test_actions_are_named_as_people_type_them(load, typed):
    site = load(f"cameras:\n  hall:\n    action_events: {typed}\n")
    assert site.camera().action_events == ("wave", "stand_up")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("action_model: ''", "should name a model folder"),
        ("sensitivity: 50", "less than or equal to 1"),
        ("action_events: [Fall]", "always raises its own event"),
        ("action_events: none", r"write \[\]"),
        ("action_events: [wave], recogniser: false", "need the recogniser"),
    ],
)
def test_a_wrong_action_setting_is_explained(load, setting, words):
    with pytest.raises(ConfigError, match=words):
        load(f"cameras:\n  hall: {{{setting}}}\n")


def test_an_action_model_is_sought_beside_the_config(tmp_path):
    (tmp_path / "site.yaml").write_text("cameras: {hall: {action_model: mine}}")
    assert load_config(tmp_path / "site.yaml").camera().action_model == tmp_path / "mine"


def test_a_camera_gets_the_sites_pose_model_unless_it_has_its_own_or_needs_none(tmp_path):
    cameras = "{a: {}, b: {pose: yolo, light_model: mine}, c: {kind: depth}}"
    (tmp_path / "site.yaml").write_text(f"pose: BlazePose\ncameras: {cameras}")
    site = load_config(tmp_path / "site.yaml")
    assert [site.camera(name).pose for name in "abc"] == ["blazepose", "yolo", None]
    assert site.camera("b").light_model == tmp_path / "mine"
