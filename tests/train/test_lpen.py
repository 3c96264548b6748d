import json
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support.command import lowlux

from lowlux import Analyzer, Camera, ConfigError, Poses
from lowlux.core.geometry import centre
from lowlux.core.skeleton import HEAD, HIPS, SHOULDERS
from lowlux.core.track import Track
from lowlux.evaluate.pose import score_poses
from lowlux.models.trained import read_manifest
from lowlux.pose.lpen.layout import AS_COCO, FIELDS, HEATMAPS
from lowlux.video.reader import VideoFile

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train import steps  # noqa: E402
from lowlux.train.lpen import examples, fitting, teaching  # noqa: E402
from lowlux.train.lpen.graph import read_network  # noqa: E402
from lowlux.train.lpen.mannequin import mannequin, simulated_poses  # noqa: E402
from lowlux.train.lpen.maps import draw, masked_loss  # noqa: E402
from lowlux.train.lpen.material import Sources, gather  # noqa: E402
from lowlux.train.lpen.network import LpenNetwork  # noqa: E402
from lowlux.train.lpen.start import fold_norms, fresh_network  # noqa: E402
from lowlux.train.pictures.photo import as_labels  # noqa: E402


def no_bar(_):
    return nullcontext(lambda *_: None)


@pytest.fixture(scope="module")
def table(data, tmp_path_factory):
    """As a spreadsheet saves it. The test row names no file, so reading it would show."""
    clip = data / "falls/caucafall/s02-fall-left.mp4"
    path = tmp_path_factory.mktemp("site") / "clips.csv"
    path.write_text(f"Our clips\nFile;Split\n{clip};Training\nnot-there.mp4;test\n")
    return path


@pytest.fixture(scope="module")
def photos(table, yolo):
    return gather(Sources([table]), 40, no_bar)[0]


@pytest.fixture(scope="module")
def poses():
    return simulated_poses(3, 0)


def test_the_teacher_labels_someone_upright_and_then_on_the_floor(photos):
    assert len(photos) > 8 and all(len(photo.boxes) == 1 for photo in photos)
    (first,), (last,) = (
        np.diff(photo.boxes.reshape(2, 2), axis=0) for photo in (photos[0], photos[-1])
    )
    assert first[1] > 1.5 * first[0] and last[0] > last[1]


def test_labels_are_as_exact_as_the_teachers_reading_of_a_still(photos, yolo):
    found = {as_labels(photo): yolo.poses_in(photo.pixels) for photo in photos[:8]}
    assert score_poses(found).ap > 60  # the tracks' own joints reach about 50


def test_of_two_who_overlap_each_gets_their_own_joints():
    boxes = np.array([[100, 50, 160, 200], [115, 50, 175, 200.0]])
    joints = np.repeat(np.c_[centre(boxes), [1, 1]][:, None], 17, axis=1)
    both = Future()
    both.set_result(Poses(boxes, np.array([0.9, 0.6]), joints))
    queue = SimpleNamespace(submit=lambda *_: both)
    tracks = [Track(row, boxes[row], joints[row], 0.8, 40, 0, 1) for row in (0, 1)]
    read = [teaching._read_closely(track, tracks, None, queue).keypoints for track in tracks]
    assert np.array_equal(np.vstack(read), joints)


def test_only_so_much_of_a_long_video_is_watched(data, yolo, monkeypatch):
    monkeypatch.setattr(teaching, "WATCHED_S", 0.005)
    assert 0 < len(gather(Sources([data / "falls/caucafall/s02-walk.mp4"]), 100, no_bar)[0]) < 9


def test_what_is_unknown_costs_nothing(photos):
    photo = replace(photos[0], unsure=np.array([[0, 0, 80, 80.0]]), joints=photos[0].joints.copy())
    photo.joints[:, HEAD, 2] = -1  # as in ExLPose
    drawn = torch.from_numpy(draw(photo))[None]

    def loss(channel, row):
        maps = drawn[:, : HEATMAPS + FIELDS].clone()
        maps[0, channel, row, 2] += 0.5
        return masked_loss([maps.split([HEATMAPS, FIELDS], dim=1)] * 2, drawn).item()

    hip, nose = AS_COCO[HIPS[0]], AS_COCO[HEAD[0]]
    assert (loss(hip, 2), loss(HEATMAPS, 2), loss(nose, 20)) == (0, 0, 0)
    assert loss(HEATMAPS, 20) == pytest.approx(2 * 0.5**2) and loss(hip, 20) > 0


def test_a_mannequins_joints_are_on_it_and_its_left_is_its_own(poses):
    rng, sides = np.random.default_rng(0), []
    for pose in poses[poses[:, 0, 1] > 1.4][:40]:
        layer, joints = mannequin(pose, 80, rng)
        columns, rows = joints[SHOULDERS[0] :, :2].astype(int).T
        assert (layer[rows, columns, 3] > 0.5).all() and joints[0, 1] < joints[-1, 1]
        across = joints[SHOULDERS[0], 0] - joints[SHOULDERS[1], 0]
        sides += [(across > 0) == bool(joints[0, 2])] * int(abs(across) > 22)
    assert len(sides) > 5 and np.mean(sides) > 0.8  # whoever faces us has their left on our right


@pytest.fixture
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    assert torch.get_num_threads() == 2
    torch.set_num_threads(before)


@pytest.mark.usefixtures("two_cores")
def test_it_learns_and_ends_as_the_papers_network(photos, poses, tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(steps, "monotonic", lambda: next(ticks) / 100)
    monkeypatch.setattr(examples, "ROWS", (128,))
    collages, rng = examples.Collages(photos[:1], poses, 0.6), np.random.default_rng(1)
    image, drawn = (
        torch.from_numpy(np.stack(each))
        for each in zip(*(collages.make(rng) for _ in range(4)), strict=True)
    )
    torch.manual_seed(0)
    network = fresh_network(0.125)
    before = masked_loss(network.stages(image), drawn)
    for _ in fitting.fit(network, collages, fitting.FRESH_RATE, 0, 1.0, tmp_path / "run.pt"):
        pass
    assert masked_loss(network.stages(image), drawn) < 0.97 * before
    assert network.state_dict().keys() == LpenNetwork(0.125).state_dict().keys()


def test_folding_the_added_norms_changes_nothing():
    network, image = fresh_network(0.125), torch.rand(2, 3, 32, 32)
    for values in network.parameters():
        values.data += 0.05 * torch.randn_like(values)
    network(image)
    before = network.eval()(image)
    fold_norms(network)
    assert all(
        torch.allclose(*pair, atol=1e-4) for pair in zip(before, network(image), strict=True)
    )


def test_the_command_writes_a_folder_that_the_pipeline_runs(data, tmp_path, caplog):
    labels = json.loads((data / "coco/train.json").read_text())
    (tmp_path / "few.json").write_text(json.dumps(labels | {"images": labels["images"][:12]}))
    sources = tmp_path / "few.json", "--images", data / "coco/train"
    settings = "--minutes", 0.02, "--width", 0.125, "--credit", "{ours}"
    result = lowlux("train", "lpen", *sources, "--out", out := tmp_path / "mine", *settings)
    assert "TOO WEAK" in result.stdout and "{ours}" in (out / "README.md").read_text()
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "lpen.onnx", "model.json"]
    assert read_manifest(out).lpen.width == read_network(out).width == 0.125
    assert read_network(out).cpm.conv[0].weight[:, :, 1, 1].diagonal().mean() > 0.3  # not a new one
    with Analyzer(out) as analyzer, VideoFile(data / "falls/caucafall/s01-fall-left.mp4") as video:
        list(analyzer.events_in((frame for frame in video if frame.time_s < 0.3), Camera()))
    assert "it will miss people" in caplog.text


@pytest.mark.parametrize(
    ("name", "images", "words"),
    [
        ("gone.mp4", None, "no such file"),
        ("", None, "no videos"),
        ("a.mp4", "pictures", "--images"),
    ],
)
def test_bad_sources_are_named_before_any_work(tmp_path, name, images, words):
    if images:
        (tmp_path / name).touch()
    with pytest.raises(ConfigError, match=words):
        gather(Sources([tmp_path / name], images), 40, no_bar)
