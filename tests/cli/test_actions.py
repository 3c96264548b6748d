"""Teaching actions, from real dark clips to events, with the real commands."""

import json
import shutil

import numpy as np
import pytest
from support.command import lowlux, records
from support.videos import write_video

pytest.importorskip("torch", reason="needs the train extra")
pytestmark = pytest.mark.usefixtures("yolo")

LABELS = {
    "Hop $x^$": ("jump/jump_11_", "jump/jump_8_"),
    "Take a seat": ("sit/sit_10_", "sit/sit_2_"),
}
HOP, SEAT = "hop_$x^$", "take_a_seat"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data):
    """Two clips of each group to train on, and a third to test, in a spreadsheet's table."""
    folder, lines = tmp_path_factory.mktemp("actions"), ["Our clips;;", "File;Label;Use"]
    for label, groups in LABELS.items():
        for group in groups:
            paths = sorted((data / "arid").glob(f"{group}*"))
            for path, use in zip(paths, ("Train", "Train", "Test"), strict=False):
                shutil.copy(path, folder)
                lines.append(f"{path.name};{label};{use}")
    write_video(folder / "empty.mp4", np.full((8, 96, 128, 3), 90, np.uint8))
    (folder / "clips.csv").write_text("\n".join([*lines, "empty.mp4;Take a seat;Train"]), "utf-16")
    return folder


def run(folder, *arguments, **options):
    return lowlux(*arguments, cwd=folder, LOWLUX_CACHE=folder / "cache", **options)


@pytest.fixture(scope="module")
def trained(folder):
    return run(folder, "train", "actions", "clips.csv", "--out", "runs/a/0", "--epochs", 2)


@pytest.fixture(scope="module")
def without_torch(folder):
    (folder / "blocked").mkdir()
    for module in ("torch", "onnx", "mujoco"):
        (folder / "blocked" / f"{module}.py").write_text("raise ImportError")
    return {"PYTHONPATH": folder / "blocked"}


def test_training_writes_a_whole_folder_and_says_what_it_did(folder, trained):
    model = folder / "runs/a/0"
    files = {"README.md", "model.json", "recogniser.onnx", "training.json"}
    assert {path.name for path in model.iterdir()} == files
    manifest = json.loads((model / "model.json").read_text())
    assert (manifest["format"], manifest["recogniser"]["actions"]) == (1, [HOP, SEAT])
    assert manifest["recogniser"]["judges_falls"] is False
    assert "Left out empty.mp4" in trained.stderr
    assert "4 validation clips in 2 groups" in (model / "README.md").read_text()
    assert len(list(folder.glob("cache/*/*.npz"))) >= 18


@pytest.mark.usefixtures("trained")
def test_classify_needs_no_torch_and_goes_on_past_a_bad_file(folder, without_torch):
    jump, sit = (min(folder.glob(f"{group}*")).name for group in ("jump_8_", "sit_2_"))
    clips = [jump, "missing.mp4", sit, "empty.mp4"]
    result = run(
        folder, "classify", *clips, "--model", "runs/a/0", "--json", status=1, **without_torch
    )
    hop, seat, nobody = records(result)
    assert (hop["source"], hop["label"], seat["label"], nobody["label"]) == (
        clips[0],
        HOP,
        SEAT,
        None,
    )
    assert sum(hop["scores"].values()) == pytest.approx(1, abs=1e-3)
    assert "missing.mp4" in result.stderr


@pytest.mark.usefixtures("trained")
def test_an_own_action_raises_events_and_falls_are_still_caught(folder, data, without_torch):
    config = "cameras: {hall: {action_model: runs/a/0, action_events: [Take a seat]}}"
    (folder / "site.yaml").write_text(config)
    fall, walk = (data / f"falls/caucafall/s02-{name}.mp4" for name in ("fall-forward", "walk"))
    sit = min(folder.glob("sit_2_*"))
    result = lowlux(
        "analyze", sit, fall, walk, "--config", folder / "site.yaml", "--json", **without_torch
    )
    events = [(event["source"], event["kind"], event["action"]) for event in records(result)]
    assert events == [(str(sit), "action", SEAT), (str(fall), "fall", None)]


@pytest.mark.usefixtures("trained")
def test_evaluation_scores_plots_and_compares(folder):
    for copy in ("a/1", "b/0", "b/1"):
        shutil.copytree(folder / "runs/a/0", folder / "runs" / copy)
    models = ("--model", "runs/a", "--model", "runs/b")
    *scores, test = records(run(folder, "evaluate", "actions", "clips.csv", *models, "--json"))
    assert [(s["model"], s["run"], s["clips"]) for s in scores][::3] == [
        ("runs/a", "0", 4),
        ("runs/b", "1", 4),
    ]
    assert scores[0]["top1"] >= 75
    assert (test["seeds"], test["difference"], test["corrected_p"]) == (2, 0, None)
    result = run(folder, "evaluate", "actions", "clips.csv", *models[:2], "--plots", "plots")
    assert "Macro F1" in result.stdout and HOP in result.stdout
    assert {path.stem for path in (folder / "plots").iterdir()} == {
        "attention",
        "confusion",
        "training",
    }


def test_faults_are_named_before_any_work(folder):
    first, second, third, fourth = (path.name for path in sorted(folder.glob("jump*"))[:4])
    rows = f"{first},a,train\n{second},a,train\n{third},lone,train\n{fourth},typo,test\n"
    (folder / "bad.csv").write_text("file,label,use\n" + rows)
    result = run(folder, "train", "actions", "bad.csv", "--out", "never", status=2)
    assert "unknown label 'typo'" in result.stderr and "'lone' has only one clip" in result.stderr
    assert not (folder / "never").exists()
    assert "unknown label 'typo'" in run(folder, "evaluate", "actions", "bad.csv", status=2).stderr


def test_an_unknown_action_in_a_config_is_an_error(folder):
    (folder / "pour.yaml").write_text("cameras: {hall: {action_events: [pour]}}")
    result = run(folder, "analyze", "empty.mp4", "--config", "pour.yaml", status=2)
    assert "no model knows 'pour'" in result.stderr
