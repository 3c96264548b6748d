import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lowlux.core.geometry import iou
from lowlux.demo.scene import demo_frames

# From Ultralytics 8.4.190: `benchmarks/peer.py poses WEIGHTS square IMAGE...`, scores over 0.25.
ORACLE = [
    json.loads(line)
    for line in Path(__file__).with_name("ultralytics.jsonl").read_text().splitlines()
]


def corners(left, top, width, height):
    return [left, top, left + width, top + height]


@pytest.mark.parametrize("image", sorted({person["source"] for person in ORACLE}))
def test_yolo_gives_what_ultralytics_gives(yolo, data, image):
    theirs = [person for person in ORACLE if person["source"] == image]
    ours = yolo.poses(data / "coco/test" / image)
    assert ours.scores == pytest.approx([person["score"] for person in theirs], abs=0.03)
    assert np.abs(ours.boxes - [corners(*person["box"]) for person in theirs]).max() < 3
    joints = np.reshape([person["keypoints"] for person in theirs], (-1, 17, 3))
    assert np.abs(ours.keypoints - joints)[joints[..., 2] > 0.5, :2].mean() < 0.5


@pytest.fixture(scope="module")
def figure():
    return next(frame for frame in demo_frames() if frame.time_s >= 7.5).pixels


def test_several_people_are_found_each_the_right_way_up(analyzer, figure, tmp_path):
    part = figure[:, 300:530]
    Image.fromarray(np.hstack([part] * 3)).save(tmp_path / "three.png")
    poses = analyzer.poses(tmp_path / "three.png", 0.5)
    assert sorted(poses.keypoints[:, 0, 0] // part.shape[1]) == [0, 1, 2]
    noses, hips, ankles = poses.keypoints[:, [0, 11, 15], 1].T
    assert (noses < hips).all()
    assert (hips < ankles).all()


def test_the_two_models_agree(yolo, blazepose, figure, tmp_path):
    Image.fromarray(figure).save(tmp_path / "one.png")
    first, second = (model.poses(tmp_path / "one.png", 0.5) for model in (yolo, blazepose))
    assert iou(first.boxes, second.boxes) > 0.7
    assert np.abs(first.keypoints - second.keypoints)[..., :2].mean() < 6


def test_threads_may_share_a_model(analyzer, data):
    images = sorted((data / "coco/train").iterdir())[:4]
    alone = [analyzer.poses(image) for image in images]
    with ThreadPoolExecutor(4) as threads:
        for first, second in zip(alone, threads.map(analyzer.poses, images), strict=True):
            assert np.array_equal(first.keypoints, second.keypoints)


SPY = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "os.fork", "urllib.Request"):
        print(event, flush=True)
        raise OSError("no network in this test")
sys.addaudithook(watch)
import lowlux
lowlux.Analyzer("yolo").poses(sys.argv[1])
print([name for name in ("torch", "openvino_telemetry") if sys.modules.get(name)])
"""


@pytest.mark.usefixtures("yolo")
def test_inference_needs_no_torch_and_reports_to_nobody(figure, tmp_path, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # OpenVINO is silent in CI anyway
    Image.fromarray(figure).save(tmp_path / "one.png")
    command = [sys.executable, "-c", SPY, tmp_path / "one.png"]
    assert subprocess.check_output(command, text=True) == "[]\n"
