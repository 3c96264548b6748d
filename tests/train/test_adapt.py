import json
import shutil
from contextlib import nullcontext
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.command import lowlux
from support.scenes import ROOM, at_night
from support.videos import write_video

from lowlux import Analyzer, Camera, Frame, load_config
from lowlux.cli.choosing import chosen_models
from lowlux.core.errors import ConfigError, ModelError
from lowlux.core.poses import Poses
from lowlux.models.devices import open_device
from lowlux.models.trained import read_manifest
from lowlux.pose.queue import InferenceQueue
from lowlux.video.reader import VideoFile
from lowlux.video.still import write_still

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train import steps  # noqa: E402
from lowlux.train.adapt import check, command, review  # noqa: E402
from lowlux.train.adapt.check import Comparison, Sight  # noqa: E402
from lowlux.train.adapt.material import Sources, gather  # noqa: E402
from lowlux.train.adapt.student import Student  # noqa: E402
from lowlux.train.adapt.supply import Supply  # noqa: E402
from lowlux.train.adapt.teacher import taught_photos  # noqa: E402
from lowlux.train.light.graphs import picture_graph  # noqa: E402
from lowlux.train.pictures.footage import LitFrame  # noqa: E402
from lowlux.train.pictures.photo import labelled_photos  # noqa: E402
from lowlux.train.pose.network import Additions  # noqa: E402
from lowlux.train.synthesis.fast import fast  # noqa: E402


def no_bar(_):
    return nullcontext(lambda *_: None)


@pytest.fixture(scope="module")
def walk(data):
    with VideoFile(data / "falls/caucafall/s01-walk.mp4") as video:
        return [cv2.pyrDown(frame.pixels) for frame in video]


@pytest.fixture(scope="module")
def site(yolo, walk, tmp_path_factory):
    """A folder with a day's and a night's recording."""
    folder = tmp_path_factory.mktemp("site")
    write_video(folder / "day.mp4", walk[::3], fps=3)
    write_video(folder / "night.mp4", at_night(walk[:70:7], electrons=200, mean_level=25), fps=1)
    return folder


@pytest.fixture(scope="module")
def material(site):
    return gather(Sources([site]), 0, no_bar)


@pytest.fixture(scope="module")
def adapted(site, material, tmp_path_factory):
    """So short a run may come out either way, so the verdict is tested on its own."""
    out = tmp_path_factory.mktemp("adapted")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "gather", lambda *_: material)
        patch.setattr(check, "MOST_CHECKED", 4)
        recipe = command.Recipe(minutes=0.04)
        found = command.adapt(Sources([site]), out, recipe, no_bar, even_if_worse=True)
    return out, found


def test_lit_footage_teaches_and_some_moments_are_set_aside(material):
    learned, aside = material
    assert len(learned.photos) >= 5 and all(each.is_video for each in learned.references)
    assert aside.photos and not {p.group for p in learned.photos} & {p.group for p in aside.photos}
    assert not {r.stretch for r in learned.references} & {r.stretch for r in aside.references}


def test_the_folder_is_whole_and_reports_before_and_after(adapted):
    out, found = adapted
    assert found.before.upright > 0 and found.after.upright > 0
    assert found.words in (out / "README.md").read_text() and (out / command.SHEET).exists()
    assert {"pose", "pose-night", "denoiser"} <= read_manifest(out).parts.keys()
    assert not list(out.glob("unfinished*"))


def test_a_camera_s_own_folder_changes_its_nights_and_not_its_days(yolo, adapted, walk, tmp_path):
    (config := tmp_path / "site.yaml").write_text(f"cameras: {{hall: {{pose: {adapted[0]}}}}}")
    for pictures, is_same in (walk[:4], True), (at_night(walk[:4], electrons=30), False):
        frames = [Frame(number / 10, picture) for number, picture in enumerate(pictures)]
        own, stock = (
            yolo.trail_in(frames, camera).rows[-1]
            for camera in (load_config(config).camera("hall"), Camera())
        )
        assert own.any() and np.allclose(own, stock, atol=0.01) == is_same


@pytest.mark.parametrize(
    ("text", "asked", "chosen"),
    [
        ("{pose: blazepose, cameras: {a: {}}}", None, "blazepose"),
        ("{pose: blazepose, cameras: {a: {pose: YOLO}}}", None, "yolo"),
        ("{cameras: {a: {pose: yolo}}}", "blazepose", "blazepose"),
    ],
)
def test_files_get_the_option_s_model_or_the_camera_s_or_the_site_s(tmp_path, text, asked, chosen):
    (config := tmp_path / "site.yaml").write_text(text)
    camera, pose = chosen_models(config, None, None, asked)
    assert (camera.pose, pose) == (None, chosen)


def test_it_runs_in_batches_too(adapted, walk):
    dark = at_night(walk[:1], electrons=30)[0]
    with Analyzer(adapted[0]) as plain, Analyzer(adapted[0], device="onnx-cpu") as batched:
        first, second = plain.poses_in(dark, 0.1), batched.poses_in(dark, 0.1)
    assert first.keypoints[0] == pytest.approx(second.keypoints[0], abs=0.5)


def test_a_model_that_sees_worse_is_not_written(site, material, adapted, tmp_path, monkeypatch):
    def blinded(student):
        graphs = {
            n: (adapted[0] / f"{n}.onnx").read_bytes() for n in read_manifest(adapted[0]).parts
        }
        for weight in student.denoiser.parameters():
            weight.data.normal_()
        return graphs | {"denoiser": picture_graph(student.denoiser)}

    monkeypatch.setattr(command, "gather", lambda *_: material)
    monkeypatch.setattr(command, "trained", lambda *_: (Student(Additions()), ""))
    monkeypatch.setattr(check, "MOST_CHECKED", 4)
    monkeypatch.setattr(Student, "graphs", blinded)
    with pytest.raises(ModelError, match="FAILS the check on upright people"):
        command.adapt(Sources([site]), tmp_path, command.Recipe(), no_bar)
    assert not list(tmp_path.rglob("*.onnx"))


def test_lying_people_and_the_real_footage_count_on_their_own():
    someone = Poses(np.array([[0.0, 0, 9, 9]]), np.array([0.9]), np.zeros((1, 17, 3)))
    before = Sight(30, 20, [someone] * 10)
    verdicts = [
        Comparison(before, after, 9).failing
        for after in (
            Sight(35, 21, [someone] * 10),
            Sight(30, 21, [someone] * 10),
            Sight(35, 19, [someone] * 10),
            Sight(35, 21, [someone, Poses.empty()] * 5),
            Sight(35, 21, [replace(someone, scores=np.array([0.4]))] * 10),
        )
    ]
    assert verdicts == [None, "upright people", "lying people", *["the real footage"] * 2]


def test_the_teacher_finds_someone_upside_down_and_doubts_what_else_moves(yolo, walk, tmp_path):
    pictures = [picture[::-1, ::-1].copy() for picture in walk[:50:10]]
    pictures[0][10:60, 10:40] ^= 128
    queue = InferenceQueue.on(open_device(), "yolo")
    photo = taught_photos(
        [LitFrame(tmp_path, "a", each) for each in pictures], queue, lambda *_: 0
    )[0]
    queue.close()
    assert photo.joints[0, 5, 1] > photo.joints[0, 15, 1] and not photo.is_complete
    assert (np.abs(photo.unsure - (10, 10, 40, 60)).max(axis=1) < 8).any()


def test_video_is_restored_small_and_its_labels_are_enlarged_with_it(material):
    supply = Supply(material[0].photos, material[0].references, fast, 0)
    batch, first = supply.batch(0, 1, torch.device("cpu")), supply.example(0).lit
    assert (batch.dark.shape[2], batch.lit.shape[2]) == (144, 192)
    joints = batch.targets.joints[0, 0, :, :2].numpy()
    assert joints == pytest.approx(first.joints[0, :, :2] * 192 / 144, abs=1e-3)


def test_a_synthesis_that_moves_people_is_caught(material):
    supply = Supply(material[0].photos, material[0].references, fast, 0)
    examples = list(map(supply.example, range(12)))
    moved = [replace(each, dark=np.roll(each.dark, 6, axis=1)) for each in examples]
    assert not review.have_moved(*review.joints_in_place(examples))
    assert review.have_moved(*review.joints_in_place(moved))
    assert review.have_moved(*review.joints_in_place([replace(moved[0], dark=0 * moved[0].dark)]))


def test_what_is_wrong_with_the_footage_is_named(yolo, site, tmp_path):
    write_still(blank := tmp_path / "cap.png", 0 * ROOM)
    write_still(bright := tmp_path / "noon.png", ROOM)
    with pytest.raises(ConfigError, match=r"cap\.png is blank; noon\.png is bright"):
        gather(Sources([tmp_path]), 0, no_bar)
    with pytest.raises(ConfigError, match="no lit frame"):
        gather(Sources([site / "night.mp4", blank]), 0, no_bar)
    with pytest.raises(ConfigError, match="nobody was found in the lit footage"):
        gather(Sources([site / "night.mp4"], lit=[bright]), 0, no_bar)


def test_the_command_says_so_without_a_traceback(tmp_path):
    write_still(tmp_path / "cap.png", 0 * ROOM)
    result = lowlux("adapt", tmp_path, "--out", tmp_path / "out", status=2)
    assert "cap.png is blank" in result.stderr


def test_exlpose_s_missing_head_is_not_taught_as_hidden(data, tmp_path):
    shutil.copy(min((data / "coco/train").iterdir()), tmp_path / "a.jpg")
    person = {"image_id": 0, "bbox": [5, 5, 90, 90], "keypoints": [20, 30, 2] * 14}
    labels = {"images": [{"id": 0, "file_name": "a.jpg"}], "annotations": [person]}
    (path := tmp_path / "ExLPose_train_WL.json").write_text(json.dumps(labels))
    (photo,) = labelled_photos(path, None, lambda *_: None)
    assert photo.joints[0, :, 2].tolist() == [-1] * 5 + [1] * 12


def test_timed_work_resumes_with_its_step_its_time_and_its_state(tmp_path, monkeypatch):
    clock, part = [0.0], torch.nn.Linear(1, 1)
    monkeypatch.setattr(steps, "monotonic", lambda: clock[0])

    def run(stop):
        for step, share in steps.timed_steps(100, tmp_path / "a.pt", [part]):
            yield step, share, part.bias.item()
            clock[0] += 20
            part.bias.data.fill_(step)
            if step == stop:
                return

    assert len(list(run(stop=2))) == 3
    assert list(run(stop=None)) == [(2, 0.4, 1), (3, 0.6, 2), (4, 0.8, 3)]
