"""How often each kind of motion raises `fall`, on motion capture seen through random cameras.

    python benchmarks/mocap.py MOCAP_FOLDER

Joints go straight to the tracker with a little noise, so this measures the rules and not the pose
model. It covers what the fall clips lack: lying down on purpose, and passing under the camera.
"""

import csv
import sys
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

import numpy as np

from lowlux import Camera, Poses
from lowlux.alarm.watch import Watch
from lowlux.track.tracker import Tracker

PICTURE = (640, 480)
TAKE_FPS, FPS = 24, 10
LONGEST_S, STILL_BEFORE_S, STILL_AFTER_S = 16, 0.5, 3.5
HIP = 8
AS_COCO = [1, 0, 0, 0, 0, *range(2, 14)]
FLESH_M = np.array([0.12, 0.03, *[0.08] * 10, 0.11, 0.11])[:, None]
UP = np.array([0, 1, 0])


def camera_around(joints, rng):
    angle, distance = rng.uniform(0, 2 * np.pi), rng.uniform(2.5, 5)
    place = np.array([distance * np.sin(angle), rng.uniform(1, 2.9), distance * np.cos(angle)])
    return place, rng.normal((0, 0.95, 0), (0.4, 0.2, 0.4)) - place


def camera_ahead(joints, rng):
    """High up at the end of their way, facing them."""
    way = (joints[-1, HIP] - joints[0, HIP]) * (1 - UP)
    if np.linalg.norm(way) < 2.5:
        return None
    way /= np.linalg.norm(way)
    place = joints[-1, HIP] * (1 - UP) + way * rng.uniform(-0.3, 1.2) + UP * rng.uniform(2.1, 3)
    return place, -way - UP * np.tan(rng.uniform(0.3, 0.8))


def sighting(joints, place, gaze, focal_px, rng):
    right = np.cross(gaze, UP)
    axes = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(gaze, right), gaze)])
    seen = (joints - place) @ axes.T
    if seen[:, 2].min() < 0.25:
        return Poses.empty()
    points = seen[:, :2] / seen[:, 2:] * focal_px + np.array(PICTURE) / 2
    metre = focal_px / seen[:, 2].mean()
    box = np.r_[(points - FLESH_M * metre).min(axis=0), (points + FLESH_M * metre).max(axis=0)]
    box = (box + rng.normal(0, 0.015 * metre, 4)).clip(0, PICTURE * 2)
    points = points[AS_COCO] + rng.normal(0, 0.025 * metre, (17, 2))
    inside = ((points > 0) & (points < PICTURE)).all(axis=1)
    if inside.sum() < 5 or (box[2:] - box[:2]).min() < 4:
        return Poses.empty()
    return Poses(box[None], np.array([0.8]), np.c_[points, 0.9 * inside][None])


def raises_fall(job):
    seed, (path, choose_camera) = job
    rng = np.random.default_rng(seed)
    joints = np.load(path)["joints"].astype(float)[: LONGEST_S * TAKE_FPS]
    if (view := choose_camera(joints, rng)) is None:
        return None
    tracker, watch, focal_px = Tracker(), Watch(Camera()), rng.uniform(380, 600)
    for time_s in np.arange(0, STILL_BEFORE_S + len(joints) / TAKE_FPS + STILL_AFTER_S, 1 / FPS):
        now = joints[np.clip(round((time_s - STILL_BEFORE_S) * TAKE_FPS), 0, len(joints) - 1)]
        tracks = tracker.update(time_s, sighting(now, *view, focal_px, rng), watch.held)
        if any(event.kind == "fall" for event in watch.update(time_s, PICTURE, tracks).changes):
            return True
    return False


def main(folder):
    with (folder / "takes.csv").open(encoding="utf-8") as table:
        takes = list(csv.DictReader(table))
    trials = [(take, camera_around) for take in takes]
    trials += [(take, camera_around) for take in takes if take["label"] in ("fall", "lie_down")] * 3
    trials += [(take, camera_ahead) for take in takes if take["label"] in ("walk", "run")] * 2
    with Pool() as pool:
        jobs = enumerate((folder / take["file"], camera) for take, camera in trials)
        results = pool.map(raises_fall, jobs, chunksize=8)
    views, alarms = Counter(), Counter()
    for (take, camera), result in zip(trials, results, strict=True):
        name = take["label"] + (", under the camera" if camera is camera_ahead else "")
        views[name] += result is not None
        alarms[name] += bool(result)
    for name in sorted(views):
        print(f"{name:28}{alarms[name]:4} of {views[name]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
