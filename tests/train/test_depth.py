from contextlib import nullcontext

import numpy as np
import pytest
from support.command import lowlux, records
from support.depth import HERE, WALKS_IN, Sensor, millimetres, write_pictures

from lowlux import Analyzer, Camera, ConfigError
from lowlux.depth.hod import FEATURES
from lowlux.evaluate.action_labels import read_labelled, training_clips
from lowlux.evaluate.models_on_clips import on_depth

pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.depth import lessons, sweep
from lowlux.train.depth.command import Recipe, train_depth
from lowlux.train.depth.network import I2I, Selection

DEPTH = Camera(kind="depth")
# NTU's numbers of a daily action, of vomiting, and of an action for two.
ENDINGS = {1: {}, 48: {"lean_deg": 45, "length": 1.4}, 55: {}}


def no_progress(*_):
    pass


@pytest.fixture(scope="module")
def ntu(tmp_path_factory):
    """Performers 1 and 2 are for training, and 3 is not. As in NTU's, the room is masked."""
    folder, sensor = tmp_path_factory.mktemp("ntu"), Sensor()
    room = sensor.metres()
    for performer in 1, 2, 3:
        stance = HERE.but(x=0.4 * performer - 0.8, length=1.6 + 0.05 * performer)
        for action, ending in ENDINGS.items():
            person = [(0, stance), (0.4, stance), (1.5, stance.but(**ending))]
            levels = millimetres(sensor.film(person, seconds=2))
            masked = (levels * (levels < 1000 * room - 200)).repeat(3, axis=0)
            name = f"nturgb+d_depth_masked/S001C001P{performer:03}R001A{action:03}"
            write_pictures(folder / name, masked, "MDepth-{:08}.png")
    return folder


@pytest.fixture(scope="module")
def model(ntu, tmp_path_factory):
    out, clips = tmp_path_factory.mktemp("model"), training_clips(ntu, None, depth=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lessons, "MOST_VIEWS", 4)
        train_depth(clips, DEPTH, out, Recipe(70), lambda _: nullcontext(no_progress))
    return out


def test_ntu_s_names_give_the_label_the_subject_and_the_split(ntu):
    clips = read_labelled(ntu, depth=True)
    assert sorted((c.label, c.group, c.use) for c in clips) == [
        (label, f"p{performer}", "test" if performer == 3 else "train")
        for label in ("nausea", "none")
        for performer in (1, 2, 3)
    ]


def test_selection_keeps_what_is_seldom_zero_and_the_network_has_the_paper_s_size():
    frames = np.zeros((10, FEATURES), np.float32)
    frames[:5, :127], frames[:1, 127:477] = 1, 2
    assert [len(Selection(frames, t).kept) for t in (50, 89, 90, 100)] == [127, 127, 477, FEATURES]
    weights = I2I(Selection(frames, 50), 9).parameters()
    assert sum(each.numel() for each in weights) == pytest.approx(0.58e6, rel=0.01)
    with pytest.raises(ConfigError, match="no feature is zero in at most 40%"):
        Selection(frames, 40)


def test_it_knows_a_new_subject_and_classify_reads_depth(ntu, model):
    tested = [clip for clip in read_labelled(ntu, depth=True) if clip.use == "test"]
    assert on_depth([model], tested, DEPTH, no_progress)[model].score.top1 == 100
    (found,) = records(lowlux("classify", tested[0].path, "--model", model, "--json"))
    assert found["label"] == tested[0].label == "nausea"


def test_its_actions_are_events_in_a_whole_room(model):
    person = [*WALKS_IN, (5, HERE), (6.1, HERE.but(**ENDINGS[48]))]
    camera = Camera(kind="depth", action_model=model)
    frames = list(Sensor().film(person, seconds=7.5))
    with Analyzer("none") as analyzer:
        events = [each for each in analyzer.events_in(frames, camera) if each.raised_s > 4.7]
        assert [(each.kind, each.action) for each in events] == [("action", "nausea")]
        assert not list(analyzer.events_in(frames, camera.model_copy(update={"action_events": ()})))


def test_a_model_must_suit_its_camera(model, yolo):
    with pytest.raises(ConfigError, match="for a camera with `kind: depth`"):
        yolo.driver(Camera(action_model=model))
    with pytest.raises(ConfigError, match="no model knows 'wave'; they know nausea"):
        yolo.driver(Camera(kind="depth", action_model=model, action_events="wave"))


def test_the_sweep_learns_nothing_from_the_clips_that_it_tests(ntu, monkeypatch):
    monkeypatch.setattr(lessons, "MOST_VIEWS", 1)
    monkeypatch.setattr(lessons, "SCHEDULE", lessons.Schedule(1, 0, 2e-3))
    monkeypatch.setattr(sweep, "FOLDS", 2)
    unmarked = [sweep.replace(clip, use="") for clip in read_labelled(ntu, depth=True)]
    found = lessons.find_lessons(sweep.by_subject(unmarked), DEPTH, 0, no_progress)
    tested = [each for each in found if each.clip.use == "test"]
    assert len({each.clip.group for each in tested}) == 1 and not any(len(e.views) for e in tested)
    few, many = (next(sweep.on_other_subjects(found, threshold, 1)) for threshold in (10, 90))
    assert few.features < many.features and many.score.clips == 2
    frames = [trial.score.clips for trial in sweep.on_shuffled_frames(found, 90)]
    assert sum(frames) == 6 * 16
