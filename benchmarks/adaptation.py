"""UDAPose's ablations at a CPU's scale: keypoint AP after adapting in each of several ways.

    python benchmarks/adaptation.py ../shared/data/coco DARK_TRAIN DARK_TEST RUNS [--rows ...]

DARK_TRAIN and DARK_TEST hold the darkened pictures of those two lists. The first are only ever
references. Minutes are of processor time, so that rows compare on a busy machine too. Finished rows
are kept in RUNS and not run again, and a stopped one resumes.
"""

import argparse
import json
import shutil
import time
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from lowlux import Analyzer
from lowlux.core.light_steps import DEFAULT_STEPS
from lowlux.evaluate.keypoint_labels import read_labels
from lowlux.evaluate.pose import AP_MIN_SCORE, score_poses
from lowlux.models.devices import open_device
from lowlux.models.trained import write_folder
from lowlux.pose.estimator import load_estimator, load_night_estimator
from lowlux.pose.look import Look
from lowlux.track.credence import MIN_NIGHT_SCORE
from lowlux.track.survey import VIDEO_SIDE
from lowlux.train import timed
from lowlux.train.adapt import review
from lowlux.train.adapt.examples import with_hidden_joints
from lowlux.train.adapt.material import Sources, gather
from lowlux.train.adapt.student import Student
from lowlux.train.adapt.supply import LCIM_SHARE, STOCKING_SHARE, Supply, prepared
from lowlux.train.adapt.tuning import tune
from lowlux.train.pictures.photo import labelled_photos
from lowlux.train.pose.network import Additions
from lowlux.train.synthesis.design import Design
from lowlux.train.synthesis.fast import fast
from lowlux.video.still import read_still

FULL, PLAIN = Design("udapose"), Additions()
ROWS = {
    "fast": (Design(), PLAIN),
    "fast+dca": (Design(), Additions(decoder="dca")),
    "fast+sum": (Design(), Additions(decoder="sum")),
    "fast+low-light": (Design(), Additions(low_light=True)),
    "ella": (Design("ella"), PLAIN),
    "histograms": (None, PLAIN),
    "vae": (replace(FULL, ain=False, lcim_scales=0), PLAIN),
    "vae+ain": (replace(FULL, lcim_scales=0), PLAIN),
    "vae+ain+lcim": (replace(FULL, dhf=False), PLAIN),
    "udapose": (FULL, PLAIN),
    "udapose+dca": (FULL, Additions(decoder="dca")),
    **{f"scales-{n}": (replace(FULL, lcim_scales=n), PLAIN) for n in (1, 2, 3)},
    "fast-as-few": (None, PLAIN),
}
UNTRAINED = {"well-lit": frozenset(), "light-stage": DEFAULT_STEPS}
MASKED_ROWS, HIDDEN_JOINTS = {"light-stage", "fast", "fast+dca", "fast+sum"}, (3, 6)
TIMED_ROUNDS = 31


def no_bar(_):
    return nullcontext(lambda *_: None)


def histograms_matched(lit, reference, _):
    shares = (lit.reshape(-1, 3).argsort(0).argsort(0) + 0.5) / lit[..., 0].size
    levels = np.sort(reference.picture.reshape(-1, 3), axis=0)
    return np.take_along_axis(levels, (shares * len(levels)).astype(int), 0).reshape(lit.shape)


def supply_for(row, material, seconds, runs):
    photos, references = material.photos, material.references
    if row == "histograms":
        return Supply(photos, references, histograms_matched, 0), seconds
    if row == "fast-as-few":  # as many pictures as the VAE had time for, and as long with them
        supply = Supply(photos, references, fast, 0)
        count = json.loads((runs / "udapose.json").read_text())["pictures"]
        supply.stock = [torch.from_numpy(supply.made(number).dark) for number in range(count)]
        return supply, (1 - LCIM_SHARE - STOCKING_SHARE) * seconds
    if row == "udapose+dca" and (runs / "udapose.json").exists():  # the very same pictures
        for name in "lcim.pt", "dark.pt":
            shutil.copy(runs / "udapose" / name, runs / row)
    return prepared(photos, references, ROWS[row][0], seconds, runs / row, 0, no_bar)


def train(row, material, seconds, runs):
    (folder := runs / row).mkdir(parents=True, exist_ok=True)
    supply, seconds = supply_for(row, material, seconds, runs)
    examples = list(map(supply.example, range(len(supply.stock) or 24)))
    review.write_sheet(folder / "darkness.png", examples, list(map(supply.reference, range(6))))
    torch.manual_seed(0)
    student = Student(ROWS[row][1])
    for _ in tune(student, supply, seconds, folder / "student.pt"):
        pass
    steps = torch.load(folder / "student.pt")[0][0]
    write_folder(folder, student.graphs(), "")
    joints = review.joints_in_place(examples)
    return {"steps": steps, "pictures": len(supply.stock) or None, "joints_in_place": joints}


def scored(analyzer, pictures, light):
    found = {image: analyzer.poses_in(pixels, AP_MIN_SCORE, light) for image, pixels in pictures}
    return score_poses(found).ap


def masked(pictures, photos, count):
    """At the picture's mean level, which the gain turns into about the grey of training."""
    rng = np.random.default_rng(0)
    for image, pixels in pictures:
        photo = photos.get(str(image.path))
        hidden = with_hidden_joints(0 * pixels, photo, count, rng) if photo else 0 * pixels
        yield image, np.where(hidden, round(pixels.mean()), pixels).astype(np.uint8)


def cost(pose, picture):
    """The night network's time over the stock one's, in turns on one look at a picture."""
    runtime, look = open_device(), Look.whole(picture.shape[1::-1], VIDEO_SIDE)
    networks = (
        load_night_estimator(load_estimator(pose, runtime), runtime),
        load_estimator("yolo", runtime),
    )

    def seconds(network):
        began = time.process_time()
        network.find(picture, look, MIN_NIGHT_SCORE)
        return time.process_time() - began

    rounds = [list(map(seconds, networks)) for _ in range(TIMED_ROUNDS)]
    return round(float(np.divide(*np.median(rounds, axis=0))), 2)


def measure(row, labels, folder, runs):
    pictures = [(image, read_still(image.path)) for image in read_labels(labels, folder)]
    light = UNTRAINED.get(row, DEFAULT_STEPS)
    with Analyzer("yolo" if row in UNTRAINED else runs / row) as analyzer:
        result = {
            "ap": scored(analyzer, pictures, light),
            "cost": cost(analyzer.pose, read_still(read_labels(labels)[0].path)),
        }
        if row in MASKED_ROWS:
            photos = {p.group: p for p in labelled_photos(labels, folder, lambda *_: None)}
            for count in HIDDEN_JOINTS:
                result[f"ap_{count}_hidden"] = scored(
                    analyzer, masked(pictures, photos, count), light
                )
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "coco", "dark_train", "dark_test", "runs":
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--rows", nargs="+", choices=[*UNTRAINED, *ROWS])
    args = parser.parse_args()
    timed.monotonic = time.process_time
    args.runs.mkdir(parents=True, exist_ok=True)
    settings, kept = f"{args.dark_train} {args.dark_test} {args.minutes}", args.runs / "settings"
    if kept.exists() and kept.read_text() != settings:
        parser.error(f"{args.runs} holds rows for {kept.read_text()}")
    kept.write_text(settings)
    sources = Sources([args.dark_train], args.coco / "train.json")
    material = cache(lambda: gather(sources, 0, no_bar)[0])
    for row in args.rows or [*UNTRAINED, *ROWS]:
        if not (path := args.runs / f"{row}.json").exists():
            work = train(row, material(), 60 * args.minutes, args.runs) if row in ROWS else {}
            found = measure(row, args.coco / "test.json", args.dark_test, args.runs)
            path.write_text(json.dumps(found | work))
        print(f"{row:15}", path.read_text(), flush=True)


if __name__ == "__main__":
    main()
