from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux import Analyzer, ConfigError, ModelError
from lowlux.core.poses import Poses
from lowlux.core.skeleton import ANKLES, KNEES, SEEN
from lowlux.evaluate.keypoint_labels import read_labels
from lowlux.evaluate.pose import score_poses
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.devices import open_device
from lowlux.pose.look import Look
from lowlux.pose.lpen.bodies import as_poses
from lowlux.pose.lpen.estimator import Lpen
from lowlux.pose.lpen.grouping import group
from lowlux.pose.lpen.layout import FIELDS, HEATMAPS, POINTS
from lowlux.pose.lpen.peaks import MOST_PEAKS
from lowlux.pose.lpen.published import published_graph
from lowlux.track.sightings import usable

torch = pytest.importorskip("torch", reason="needs the train extra")

from support.lightweight_openpose import random_weights, save_checkpoint  # noqa: E402

from lowlux.train.lpen.graph import read_network  # noqa: E402
from lowlux.train.lpen.maps import draw  # noqa: E402
from lowlux.train.pictures.photo import Photo, rotation  # noqa: E402

# About the pelvis, in COCO's order: the face, and then each pair with the left first.
HALF = [(3, -62), (7, -60), (14, -45), (22, -24), (24, -4), (9, 0), (11, 32), (12, 62)]
BODY = np.array([(0, -58), *((side * x, y) for x, y in HALF for side in (1, -1))], float)
NO_BOXES = np.zeros((0, 4))


def person(x, y, turn=0):
    return np.column_stack([BODY @ rotation(turn).T + (x, y), np.ones(17)])


def maps_of(people, size=(320, 240)):
    picture = np.zeros((*size[::-1], 3), np.uint8)
    drawn = draw(Photo("", picture, NO_BOXES, np.reshape(people, (-1, 17, 3)), NO_BOXES, True))
    return drawn[:HEATMAPS], drawn[HEATMAPS : HEATMAPS + FIELDS]


def decoded(people, size=(320, 240)):
    heatmaps, fields = maps_of(people, size)
    return as_poses(group(heatmaps, fields), heatmaps)


def test_maps_drawn_from_cocos_labels_decode_to_them(data):
    found = {}
    for image in read_labels(data / "coco/test.json"):
        zoom = np.array([640 / image.side] * 2 + [1])
        poses = decoded([each.keypoints * zoom for each in image.people], (640, 640))
        found[image] = Poses(poses.boxes, poses.scores, poses.keypoints / zoom)
    assert score_poses(found).ap >= 85


@given(st.floats(80, 240), st.floats(80, 160), st.floats(0, 6.3))
def test_a_body_comes_back_whole_and_finer_than_a_cell(x, y, turn):
    poses = decoded(joints := person(x, y, turn))
    assert len(poses) == 1 and poses.scores[0] > 0.95
    assert np.abs(poses.keypoints[0] - joints).max() < 0.5


@given(st.floats(20, 60), st.floats(-0.6, 0.6))
def test_people_whose_limbs_cross_are_kept_apart(apart, turn):
    people = np.array([person(130, 110), person(130 + apart, 135, turn)])
    poses = decoded(people)
    misses = np.abs(poses.keypoints[:, None] - people).max(axis=3)
    assert len(poses) == 2 and ((misses < 3).sum(axis=2).max(axis=0) >= 15).all()


def test_joints_without_a_peak_are_placed_but_not_seen():
    joints = person(160, 210)
    joints[KNEES + ANKLES, 2] = 0
    (found,), (box,) = (poses := decoded(joints)).keypoints, poses.boxes
    assert np.array_equal(found[:, 2] >= SEEN, joints[:, 2] > 0)
    assert (found[:, :2] > box[:2]).all() and box[3] == 240  # the picture cuts them


def test_nobody_in_empty_maps_and_few_in_noise():
    assert not len(decoded([]))
    maps = np.random.default_rng(0).random((HEATMAPS + FIELDS, 80, 80))
    assert len(group(maps[:HEATMAPS], maps[HEATMAPS:])) <= MOST_PEAKS * len(POINTS) / 3


class Oracle:
    """A network that reads each joint's place off a picture of the picture's own coordinates."""

    def __init__(self, joints):
        self.joints = joints

    def run(self, pixels):
        rows, columns = np.nonzero(pixels[..., 2] == 255)
        places = np.column_stack([pixels[rows, columns, :2] + 0.5, np.ones(len(rows))])
        to_input = np.linalg.lstsq(places, np.column_stack([columns, rows]) + 0.5)[0]
        joints = np.column_stack([self.joints @ to_input, self.joints[:, 2]])
        return [maps[None] for maps in maps_of(joints, pixels.shape[1::-1])]


COORDINATES = np.dstack([*np.indices((256, 256))[::-1], np.full((256, 256), 255)]).astype(np.uint8)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("zoom", [1, 0.62])
def test_looks_are_answered_in_the_pictures_pixels(turns, zoom):
    model, look = (
        Lpen("", Oracle(joints := person(120, 130, 1)), zoom),
        Look((125, 125), 1.3, (256, 256), turns),
    )
    poses = model.find(COORDINATES, look, 0.25)
    assert np.abs(poses.keypoints - joints).max() < 1
    assert len(usable(look, poses, (256, 256))) == 1
    cutting = replace(look, centre=(40, 125))
    assert not len(usable(cutting, model.find(COORDINATES, cutting, 0.25), (256, 256)))


@pytest.fixture(scope="module")
def weights():
    return random_weights()


@pytest.mark.parametrize("old_format", [True, False])
def test_the_public_checkpoint_is_read_in_both_formats(tmp_path, weights, old_format):
    parallel = {f"module.{name}": tensor for name, tensor in weights.items()}
    save_checkpoint(tmp_path / "a.pth", parallel, old_format=old_format)
    read = read_checkpoint(tmp_path / "a.pth")
    assert all(np.array_equal(read[name], tensor) for name, tensor in weights.items())


def test_it_runs_as_the_defined_network_does_on_bgr(tmp_path, weights):
    folder = save_checkpoint(tmp_path / "checkpoint_iter_370000.pth", weights)
    network = read_network(folder).eval()
    assert sum(parameter.numel() for parameter in network.parameters()) == 4_091_698
    given, pixels = [], np.ascontiguousarray(COORDINATES[:64, :96])
    network.model.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0][0]))
    with torch.no_grad():
        expected = network(torch.tensor(pixels).permute(2, 0, 1)[None] / 255)
    assert np.allclose(given[0].permute(1, 2, 0), (pixels[..., ::-1] - 128.0) / 256, atol=1e-6)
    outputs = open_device().load(published_graph(folder)).run(pixels)
    for ours, theirs in zip(outputs, expected, strict=True):
        assert theirs.std() > 0.01 and np.allclose(ours, theirs, atol=1e-3)
    with Analyzer(folder) as analyzer:
        assert (analyzer.pose, len(analyzer.identity)) == (str(folder), 64)


def test_what_is_wrong_with_a_checkpoint_folder_is_named(tmp_path, weights):
    with pytest.raises(ConfigError, match="no Lightweight OpenPose checkpoint"):
        Analyzer(tmp_path)
    save_checkpoint(path := tmp_path / "a.pth", weights | {"cpm.conv.0.bias": torch.zeros(3)})
    with pytest.raises(ModelError, match=r"cpm\.conv\.0\.bias has another shape"):
        Analyzer(tmp_path)
    with pytest.raises(ConfigError, match="named by its folder"):
        Analyzer(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ModelError, match="cut short"):
        Analyzer(tmp_path)
    (tmp_path / "b.pth.tar").touch()
    with pytest.raises(ConfigError, match="several checkpoints"):
        Analyzer(tmp_path)


def test_a_small_checkpoint_cannot_ask_for_much_memory(tmp_path):
    shared = dict.fromkeys(map(str, range(300)), torch.zeros(250_000))
    with pytest.raises(ModelError, match="more than 256 MB"):
        Analyzer(save_checkpoint(tmp_path / "a.pth", shared))


def test_an_old_checkpoints_pickle_is_never_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with pytest.raises(ModelError, match=r"it asks for _?io\.open"):
        Analyzer(save_checkpoint(tmp_path / "a.pth", {"model.0.0.weight": Touch()}))
    assert not (tmp_path / "touched").exists()
