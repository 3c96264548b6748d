"""`lowlux export`, on real footage."""

import numpy as np
import pytest
from support.actors import actor
from support.command import lowlux
from support.videos import write_video

from lowlux import Analyzer, Camera, InputError, ModelError, Poses
from lowlux.cli.output import progress_bar
from lowlux.demo.scene import demo_frames

pytest.importorskip("nncf", reason="needs the export extra")

from lowlux.export import agreement, folder, samples

pytestmark = pytest.mark.usefixtures("yolo")


def test_the_plain_folder_is_the_stock_model_on_either_runtime(tmp_path, yolo):
    lowlux("export", cwd=tmp_path)
    picture = next(frame for frame in demo_frames() if frame.time_s >= 3).pixels
    for device in ("cpu", "onnx-cpu"):
        with Analyzer(tmp_path / "exported", device=device) as analyzer:
            ours, theirs = (each.poses_in(picture, light="none") for each in (analyzer, yolo))
        assert ours.keypoints == pytest.approx(theirs.keypoints, abs=0.1) and len(ours)
    assert "already holds a model" in lowlux("export", cwd=tmp_path, status=2).stderr


def test_8_bits_are_checked_and_still_raise_a_fall(tmp_path, data, monkeypatch):
    for module, name in (samples, "CALIBRATING"), (samples, "CHECKING"):
        monkeypatch.setattr(module, name, 24)
    monkeypatch.setattr(agreement, "LEAST_PEOPLE", 1)
    clips = [data / f"falls/caucafall/s02-fall-{way}.mp4" for way in ("left", "right", "forward")]
    words = folder.export_int8(tmp_path, clips[:2], Camera(), progress_bar)
    assert "lying ones" in words and words in (tmp_path / "README.md").read_text()
    assert (tmp_path / "pose.onnx").stat().st_size < 6 * 10**6  # the original has 12
    with Analyzer(tmp_path) as analyzer:
        assert [event.kind for event in analyzer.events(clips[2])] == ["fall"]


def test_footage_without_people_is_refused(tmp_path):
    video = write_video(tmp_path / "empty.mp4", np.full((8, 96, 128, 3), 90, np.uint8))
    with pytest.raises(InputError, match="too few people"):
        folder.export_int8(tmp_path / "out", [video], Camera(), progress_bar)


def test_a_network_that_loses_only_lying_people_is_refused(tmp_path, monkeypatch):
    standing, lying = (actor((0, shape))(0) for shape in ("stand", "lie"))
    found = agreement.Agreement([], [], [])
    for number in range(30):
        found.add(standing, standing)
        found.add(lying, Poses.empty() if number < 4 else lying)
    stock = folder.stock_graph(folder.obtain("yolo"), dense=False).path.read_bytes()
    monkeypatch.setattr(folder, "network_inputs", lambda *_: ([None] * 30,) * 2)
    monkeypatch.setattr(folder, "quantised", lambda *_: stock)
    monkeypatch.setattr(agreement, "compare", lambda *_: found)
    with pytest.raises(ModelError, match=r"100\.0% of 30 upright people and 86\.7% of 30 lying"):
        folder.export_int8(tmp_path / "out", [], Camera(), progress_bar)
    assert not (tmp_path / "out").exists()
