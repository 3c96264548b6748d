"""Ultralytics, as a speed peer and as an oracle. Runs in an environment of its own.

peer.py speed WEIGHTS JOBS.json     frames a second of its OpenVINO export
peer.py poses WEIGHTS SHAPE IMAGE...   JSON Lines like `lowlux pose`; SHAPE is square or fitted
"""

import contextlib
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


def exported(weights, size):
    folder = Path(scratch.name, "x".join(map(str, size)))
    folder.mkdir()
    with contextlib.redirect_stdout(sys.stderr):
        graph = YOLO(shutil.copy(weights, folder)).export(format="openvino", imgsz=size)
    return YOLO(graph, task="pose")


def speed(weights, jobs_file):
    jobs = [(path, stride, tuple(size)) for path, stride, size in json.loads(jobs_file.read_text())]
    models = {size: exported(weights, size) for size in {size for *_, size in jobs}}

    def run(path, stride, size):
        results = models[size].predict(path, stream=True, vid_stride=stride, imgsz=size)
        return sum(1 for _ in results)

    for job in {job[2]: job for job in jobs}.values():
        run(*job)
    started = time.perf_counter()
    frames = sum(run(*job) for job in jobs)
    seconds = time.perf_counter() - started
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
    {"speed": speed, "poses": poses}[sys.argv[1]](*map(Path, sys.argv[2:]))
