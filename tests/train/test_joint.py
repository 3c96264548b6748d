import json
from contextlib import nullcontext

import numpy as np
import pytest

from lowlux import Analyzer
from lowlux.action.recogniser import SHIPPED
from lowlux.cli.choosing import chosen_pose
from lowlux.core.actions import ACTIONS
from lowlux.evaluate.action_labels import read_labelled
from lowlux.models.trained import read_manifest
from lowlux.video.reader import VideoFile

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.actions import fall_check  # noqa: E402
from lowlux.train.actions.graph import read_network  # noqa: E402
from lowlux.train.adapt import check  # noqa: E402
from lowlux.train.adapt.student import Student  # noqa: E402
from lowlux.train.joint import command  # noqa: E402
from lowlux.train.joint.chain import Chain  # noqa: E402
from lowlux.train.joint.clips import glimpses  # noqa: E402
from lowlux.train.joint.fitting import DarkClip, JointFitting  # noqa: E402
from lowlux.train.joint.stages import stages  # noqa: E402
from lowlux.train.pose.network import Additions  # noqa: E402


@pytest.fixture(scope="module")
def clips(yolo, data):
    listed = [clip for clip in read_labelled(data / "arid/clips.csv", None) if clip.use == "train"]
    return [
        clip for label in ("jump", "sit") for clip in [c for c in listed if c.label == label][:2]
    ]


def test_the_class_loss_reaches_the_enhancer(yolo, clips):
    with VideoFile(clips[0].path) as video:
        trail = yolo.trail_in(video)
    before = trail.rows.copy()
    chain = Chain(Student(Additions(low_light=True)), read_network(SHIPPED))
    clip = DarkClip(trail, np.isin(ACTIONS, "sit"), glimpses(clips[0].path, trail))
    loss, read = JointFitting(chain, [clip], None, None, 0).class_loss(np.random.default_rng(0))
    biases = [branch[-1].bias for branch in chain.student.pose.yolo.head.cv3]
    slopes = torch.autograd.grad(read.doubt, biases, retain_graph=True)
    assert sum(slopes) < 0  # it is made surer of the person who was tracked
    loss.backward()
    assert all(weight.grad.any() for weight in chain.parts()["enhancer"])
    # The same network reads the frames again, so the joints are about where the tracker had them.
    moved = np.abs(trail.rows - before)[(trail.rows > 1) & (before > 1) & (trail.rows != before)]
    assert 0 < np.median(moved) < 5


def test_the_stages_unfreeze_in_turn_and_share_the_epochs():
    assert [(s.parts[-1], s.epochs) for s in stages(3, 0.1)] == [
        ("head", 40),
        ("neck", 20),
        ("enhancer", 40),
    ]
    assert [sum(s.epochs for s in stages(n, 0.1)) for n in (1, 2)] == pytest.approx([100, 100])
    last = stages(3, 1)[-1]
    assert [last.share_of_rates(n) for n in (0, 200, 400)] == pytest.approx([0, 0.5, 0])


def test_it_writes_one_folder_whose_networks_run_together(data, clips, tmp_path, monkeypatch):
    labels = json.loads((data / "coco/train.json").read_text())
    (few := tmp_path / "few.json").write_text(
        json.dumps(labels | {"images": labels["images"][:16]})
    )
    monkeypatch.setattr(fall_check, "TAKES", 8)
    monkeypatch.setattr(fall_check, "WINDOWS", 100)
    monkeypatch.setattr(check, "MOST_CHECKED", 1)
    monkeypatch.setattr(command, "REHEARSED_TAKES", 8)
    recipe = command.Recipe(scale=0.001, additions=Additions())
    out, bar = tmp_path / "joint", lambda _: nullcontext(lambda *_: None)
    command.train_joint(clips, few, data / "coco/train", out, recipe, bar, even_if_worse=True)

    assert {"denoiser", "pose-night", "recogniser"} <= read_manifest(out).parts.keys()
    assert not torch.equal(*(read_network(each).classify.weight for each in (out, SHIPPED)))
    with Analyzer(chosen_pose(None, out)) as analyzer:
        found = analyzer.classify(clips[0].path)
        assert analyzer.pose == str(out) and found.scores.keys() == {"jump", "sit"}
