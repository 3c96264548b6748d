import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux.core.skeleton import MIRRORED
from lowlux.models.devices import open_device
from lowlux.models.runtime import Graph

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.adapt.examples import STILLS, Example, batch_of, crop_of  # noqa: E402
from lowlux.train.export import export_graph  # noqa: E402
from lowlux.train.pictures.photo import Photo, labelled_photos  # noqa: E402
from lowlux.train.pose.decoder import DynamicControl  # noqa: E402
from lowlux.train.pose.losses import complete_iou, imitation_loss, pose_loss  # noqa: E402
from lowlux.train.pose.low_light import AdaptiveContrast, DeformableConv  # noqa: E402
from lowlux.train.pose.network import Additions, PoseNetwork  # noqa: E402
from lowlux.train.pose.targets import assign, inside  # noqa: E402
from lowlux.train.pose.yolo import Conv  # noqa: E402

CPU, EVERYTHING = torch.device("cpu"), Additions(low_light=True, decoder="dca")


@pytest.fixture(scope="module")
def crop(yolo, data):
    photos = labelled_photos(data / "coco/train.json", None, lambda *_: None)
    photo = max((p for p in photos if len(p.boxes) == 1), key=lambda p: p.joints[..., 2].sum())
    return replace(
        crop_of(photo, np.random.default_rng(1), replace(STILLS, side=192)), unsure=np.zeros((0, 4))
    )


@pytest.fixture(scope="module")
def stock(yolo):
    return PoseNetwork(Additions())


def batched(crop):
    return batch_of([Example(crop, crop.pixels)], 192, CPU)


def test_every_addition_starts_as_the_identity_and_gets_a_gradient(stock, crop):
    network, batch = PoseNetwork(EVERYTHING), batched(crop)
    ours, theirs = network.cells(batch.lit), stock.cells(batch.lit)
    assigned = assign(ours, batch.targets)
    joints = network.joints_at(ours, assigned.cells)
    assert torch.allclose(ours.logits, theirs.logits, atol=0.01)
    assert torch.allclose(joints, stock.joints_at(theirs, assigned.cells), atol=0.05)
    pose_loss(ours, joints, batch.targets, assigned).backward()
    zeroed = [each for each in network.added if each.dim() > 1 and not each.any()]
    assert len(zeroed) == 14 and all(each.grad.any() for each in zeroed)


def nudged(network, parameters):
    torch.manual_seed(0)
    network.eval().requires_grad_(False)
    for each in parameters:
        each += 0.01 * torch.randn_like(each)
    return network


@pytest.mark.parametrize("dense", [False, True])
def test_the_rows_for_the_runtime_hold_the_decoder_s_joints(crop, dense):
    network = PoseNetwork(EVERYTHING)
    cells = nudged(network, network.added).cells(image := batched(crop).lit)
    best = cells.logits.argmax(1, keepdim=True)
    rows = [each[0] for each in network(image)] if dense else network(image, torch.tensor([-1.0]))
    grid, _, _, raw = (each[rows[1].argmax()].numpy() for each in rows)
    expected, raw = network.joints_at(cells, best)[0, 0].numpy(), raw.reshape(-1, 3)
    assert (2 * raw[:, :2] + grid[:2]) * grid[2] == pytest.approx(expected[:, :2], abs=0.05)
    assert np.abs(expected - cells.joints[0, best[0, 0]].numpy())[:, :2].max() > 0.2
    assert np.array_equal(expected[:, 2], cells.joints[0, best[0, 0], :, 2].numpy())


def test_blocks_that_sample_their_input_run_exported_at_another_size(tmp_path):
    """The whole network takes a minute to export."""
    blocks = torch.nn.Sequential(AdaptiveContrast(), DeformableConv(Conv(3, 8, 3, 2)))
    graph = export_graph(nudged(blocks, blocks.parameters()), 32, ["features"])
    (path := tmp_path / "blocks.onnx").write_bytes(graph.SerializeToString())
    pixels = np.random.default_rng(0).integers(0, 256, (96, 64, 3), np.uint8)
    expected = blocks(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255).numpy()
    assert open_device().load(Graph(path)).run(pixels)[0] == pytest.approx(expected, abs=1e-3)


def test_dca_blends_the_prior_and_the_cue_joint_by_joint():
    torch.manual_seed(0)
    prior, cue = torch.randn(2, 17, 64)
    share = (DynamicControl()(prior, cue) - cue) / (prior - cue)
    assert share.min() > 0 and share.max() < 1
    assert share.std(1).max() < 1e-3 < share[:, 0].std()


def test_cells_are_assigned_inside_their_person_and_true_labels_cost_least(stock, crop):
    def loss(photo):
        batch = batched(photo)
        assigned = assign(cells := stock.cells(batch.lit), batch.targets)
        within = inside(cells.centres, batch.targets.boxes)[0, 0]
        assert within[assigned.cells[assigned.quality > 0]].all() and assigned.quality.max() > 0.7
        return pose_loss(cells, stock.joints_at(cells, assigned.cells), batch.targets, assigned)

    assert loss(crop) < 0.7 * loss(replace(crop, joints=crop.joints + np.array([15, 0, 0])))


@pytest.mark.parametrize("known_as", ["a label", "unsure", "nothing"])
def test_someone_whom_the_teacher_misses_is_not_taught_as_background(stock, crop, known_as):
    nobody = replace(crop, boxes=crop.boxes[:0], joints=crop.joints[:0], is_complete=False)
    kinds = {"a label": crop, "unsure": replace(nobody, unsure=crop.boxes), "nothing": nobody}
    batch = batched(kinds[known_as])
    with torch.no_grad():
        blind, cells = stock.cells(0 * batch.lit + 0.4), stock.cells(batch.lit)
    cells.logits.requires_grad_()
    imitation_loss(cells, blind, batch.targets).backward()
    assert (cells.logits.grad[0, cells.logits.argmax()] > 0) == (known_as == "nothing")


def test_complete_iou():
    box = torch.tensor([0.0, 0, 10, 10])
    assert complete_iou(box, box) == pytest.approx(1)
    assert complete_iou(box, box + 20) == pytest.approx(-800 / 1800)
    assert complete_iou(box, torch.tensor([0.0, 2.5, 10, 7.5])) < 0.5


@given(st.floats(-math.pi, math.pi), st.floats(0.8, 1.5), st.booleans())
def test_labels_follow_their_pixels_through_any_turn_and_mirror(turn, zoom, mirrored):
    pixels, joints = np.zeros((64, 64, 3), np.uint8), np.zeros((1, 17, 3))
    pixels[20:24, 38:42], joints[0, 5], joints[0, 11:13] = 255, (40, 22, 1), (32, 36, 1)
    photo = Photo("a", pixels, np.array([[22.0, 16, 44, 44]]), joints, np.zeros((0, 4)), True)
    axes = zoom * np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    axes[:, 0] *= -1 if mirrored else 1
    warped = photo.warped(np.column_stack([axes, 32 - axes @ (32, 32)]), (64, 64))
    x, y, _ = warped.joints[0, MIRRORED[5] if mirrored else 5]
    assert np.argwhere(warped.pixels[..., 0] > 128).mean(axis=0) + 0.5 == pytest.approx(
        (y, x), abs=0.6
    )
