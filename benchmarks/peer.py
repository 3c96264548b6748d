"""Ultralytics, as a speed peer and as an oracle. Runs in an environment of its own.

peer.py export WEIGHTS JOBS.json       its OpenVINO graphs, beside that file
peer.py speed WEIGHTS JOBS.json RUNTIME FRAMES   at most that many; RUNTIME is openvino or torch
peer.py poses WEIGHTS SHAPE IMAGE...   JSON Lines like `lowlux pose`; SHAPE is square or fitted
"""

import itertools
import json
import os
import shutil
import sys
import tempfile
import time
import warnings
from pathlib import Path

scratch = tempfile.TemporaryDirectory()
os.environ |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": scratch.name}
os.environ["YOLO_VERBOSE"] = "false"
warnings.simplefilter("ignore")
sys.modules["openvino_telemetry"] = None

from ultralytics import YOLO, __version__  # noqa: E402


def export(weights, jobs_file):
    for size in {tuple(size) for *_, size in json.loads(jobs_file.read_text())}:
        if not (folder := exported(jobs_file, size)).exists():
            folder.parent.mkdir()
            YOLO(shutil.copy(weights, folder.parent)).export(format="openvino", imgsz=size)


def exported(jobs_file, size):
    return jobs_file.parent / "x".join(map(str, size)) / "yolo11n-pose_openvino_model"


def speed(weights, jobs_file, runtime, most_frames):
    models, began, frames = {}, time.perf_counter(), 0
    for path, stride, size in json.loads(jobs_file.read_text()):
        source = exported(jobs_file, size) if str(runtime) == "openvino" else weights
        model = models[source] = models.get(source) or YOLO(source, task="pose")
        results = model.predict(path, stream=True, vid_stride=stride, imgsz=size, device="cpu")
        frames += sum(1 for _ in itertools.islice(results, int(str(most_frames)) - frames))
    seconds = time.perf_counter() - began
    print(json.dumps({"frames": frames, "seconds": seconds, "version": __version__}))


def poses(weights, shape, *images):
    model = YOLO(weights)
    for image in images:
        (result,) = model.predict(str(image), conf=0.001, rect=str(shape) == "fitted")
        for box, joints in zip(result.boxes.data.tolist(), result.keypoints.data, strict=True):
            left, top, right, bottom, score, _ = box
            record = {"source": str(image), "score": score, "keypoints": joints.flatten().tolist()}
            print(json.dumps(record | {"box": [left, top, right - left, bottom - top]}))


if __name__ == "__main__":
    {"export": export, "speed": speed, "poses": poses}[sys.argv[1]](*map(Path, sys.argv[2:]))
