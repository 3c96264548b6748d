"""The LPEN paper's comparison: pose models under the same rules.

    python benchmarks/pose_models.py DATA LIT yolo blazepose LPEN_FOLDER [--only pck falls]

LIT is the prepared set of lit test clips. The "room" is CAUCAFall's, with its test subjects.
"""

import argparse
import json
import math
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from ablation import TIMERS, measure
from speed import LOWLUX, in_turns, metered
from stages import network_fps
from workloads import one_frame

from lowlux import Analyzer, Camera
from lowlux.core.anatomy import trunk_lean_deg
from lowlux.core.skeleton import SEEN
from lowlux.evaluate.falls import read_clips
from lowlux.evaluate.pose import AP_MIN_SCORE, score_poses
from lowlux.models import on_openvino
from lowlux.models.devices import open_device
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.credence import LYING_DEG
from lowlux.track.survey import VIDEO_SIDE
from lowlux.train.lpen.teaching import tracked_photos
from lowlux.train.pictures.photo import Photo, as_labels
from lowlux.video.reader import VideoFile

ROOM, TEACHER, TEACHER_SURE = "caucafall", "yolo", 0.5
EVERY = 5  # of ten frames a second


def room_clips(data):
    return [c.path for c in read_clips(data / "falls/clips.csv", "test") if ROOM in c.name]


def teachers_labels(data):
    """What `lowlux pose` is sure of; and the labels that `train lpen` would make, by posture."""
    stills = []
    with Analyzer(TEACHER) as teacher:
        for clip in room_clips(data):
            with VideoFile(clip) as video:
                for frame in list(video)[::EVERY]:
                    poses = teacher.poses_in(frame.pixels, TEACHER_SURE)
                    joints = np.dstack([poses.keypoints[..., :2], poses.keypoints[..., 2] >= SEEN])
                    nobody = np.zeros((0, 4))
                    stills.append(Photo("", frame.pixels, poses.boxes, joints, nobody, True))
    queue = InferenceQueue.on(open_device(), TEACHER)
    tracked = tracked_photos(room_clips(data), Camera(), queue, len(stills), lambda *_: None)
    queue.close()
    lying = [p for p in tracked if abs(trunk_lean_deg(p.joints[0]) or 0) > LYING_DEG]
    return {
        "stills": [photo for photo in stills if len(photo.boxes)],
        "labels": tracked,
        "upright labels": [photo for photo in tracked if photo not in lying],
        "lying labels": lying,
    }


def pck(pose, data, labels):
    with Analyzer(pose) as analyzer:
        found = {
            p: analyzer.poses_in(p.pixels, AP_MIN_SCORE) for p in set().union(*labels.values())
        }
    figures = {}
    for name, photos in labels.items():
        score = score_poses({as_labels(photo): found[photo] for photo in photos})
        figures[f"PCK against {len(photos)} of the teacher's {name}"] = score.pck
    coco = evaluated("pose", data / "coco/test.json", "--pose", pose)
    return figures | {"COCO PCK": coco["pck"], "COCO AP": coco["ap"]}


def falls(pose, lit):
    clips, figures = read_clips(lit / "clips.csv"), {}
    with Analyzer(pose) as analyzer:
        for name, is_room in ("the room", True), ("other rooms", False):
            chosen = [clip for clip in clips if (ROOM in clip.name) == is_room]
            score = measure(analyzer, chosen, Camera(timers=TIMERS), 0)
            figures[f"Falls in {name}"] = (
                "{caught} of {falls}; {false_alarms} of {others} false; missed {missed}".format(
                    **score
                )
            )
    return figures


def trespass(pose, data):
    zones, street = Path(__file__).with_name("street.yaml"), data / "street"
    score = evaluated(
        "trespass", street / "pets.mp4", street / "pets.csv", "--config", zones, "--pose", pose
    )
    return {"Trespass in the street": "{caught} of {stays}; {extra_alarms} extra".format(**score)}


def evaluated(*arguments):
    return json.loads(metered(*LOWLUX, "evaluate", *arguments, "--json").output)


def size(pose, data):
    """Of the networks that run on a whole picture with one person. A multiply-add counts as two."""
    with VideoFile(room_clips(data)[-1]) as video:
        frame = list(video)[40]
    runs, run = [], on_openvino._Network.run

    def noting(network, pixels, *settings):
        runs.append((network, pixels.shape))
        return run(network, pixels, *settings)

    queue = InferenceQueue.on(open_device(), pose)
    with patch.object(on_openvino._Network, "run", noting):
        queue.estimator.find(frame.pixels, Look.whole(frame.size, VIDEO_SIDE), 0.25)
    queue.close()
    weights, flops = {}, 0
    for network, shape in runs:
        layers = network._taking_bytes(shape).get_ordered_ops()
        layers = [layer for layer in layers if layer.get_type_name().endswith("Convolution")]
        kernels = [math.prod(layer.input(1).get_shape()) for layer in layers]
        weights[network] = sum(kernels)
        outputs = (layer.output(0).get_partial_shape() for layer in layers)
        # Those with a dynamic shape run at a few cells only.
        places = [math.prod(list(each.to_shape())[2:]) if each.is_static else 0 for each in outputs]
        flops += 2 * np.dot(kernels, places)
    return {
        "Million weights": round(sum(weights.values()) / 1e6, 2),
        "GFLOPs": round(flops / 1e9, 2),
    }, frame


def costs(poses, data):
    """In turns, since a shared machine's speed drifts."""
    clips = room_clips(data)[::2]
    frames = 0
    for clip in clips:
        with VideoFile(clip) as video:
            frames += sum(1 for _ in video)
    with tempfile.TemporaryDirectory() as scratch:
        one = one_frame(data, Path(scratch, "one.mp4"))
        starts, runs = (
            in_turns({p: [*LOWLUX, "analyze", *each, "--pose", p] for p in poses}, 3)
            for each in ([one], clips)
        )
    for pose in poses:
        figures, frame = size(pose, data)
        yield (
            pose,
            figures
            | {
                "Whole pictures a second": round(network_fps(pose, frame.pixels)),
                "Frames a second, analyze": round(frames / runs[pose].wall_s),
                "Start, one frame and exit, s": round(starts[pose].wall_s, 1),
                "Peak memory, MB": round(runs[pose].megabytes),
            },
        )


def main():
    parts = ["pck", "falls", "trespass", "cost"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("lit", type=Path)
    parser.add_argument("poses", nargs="+")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    labels = teachers_labels(args.data) if "pck" in args.only else {}
    measures = {
        "pck": lambda pose: pck(pose, args.data, labels),
        "falls": lambda pose: falls(pose, args.lit),
        "trespass": lambda pose: trespass(pose, args.data),
    }
    for pose in args.poses:
        for part in filter(measures.get, args.only):
            print(pose, json.dumps(measures[part](pose)), flush=True)
    for pose, figures in costs(args.poses, args.data) if "cost" in args.only else ():
        print(pose, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
