"""False falls per hour, and falls caught, on simulated views of held-out subjects' motion.

    python benchmarks/mocap.py MOCAP_FOLDER --hours 12 --plot curve.png

Takes of the held-out subjects are filmed again and again by random cameras, given a pose model's
errors, and fed to the real tracker and alarms. The falls are newly simulated. No pose model runs,
so this measures the fall decision, on what the clips lack: hours, and lying down on purpose.
"""

import argparse
import json
from collections import Counter
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from lowlux import Camera, Poses
from lowlux.action.recogniser import SHIPPED, Recogniser
from lowlux.action.trail import BOX, PRESENT, RATE, joints_of
from lowlux.alarm.verdict import needed_odds
from lowlux.alarm.watch import Watch
from lowlux.core.track import Silhouette
from lowlux.track.tracker import Tracker
from lowlux.train.motion.cameras import PICTURE, as_someone_else, film
from lowlux.train.motion.mocap import is_held_out, read_takes, with_rests
from lowlux.train.motion.noise import as_sighted
from lowlux.train.motion.simulation import simulated_takes
from lowlux.train.motion.take import FPS

RULES = "rules alone"
SENSITIVITIES = (0.9, 0.7, 0.5, 0.3, 0.1)
SEED = 2**32 + 1  # no training seed is as large
LEAST_ODDS = needed_odds(max(SENSITIVITIES))
FLESH_M = 0.2
recogniser = cache(Recogniser)


def silhouette(points, metre, box):
    centred = points - points.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2]
    length, breadth = np.ptp(centred @ axes.T, axis=0) + FLESH_M * metre
    return Silhouette(box, length, breadth, np.degrees(np.arctan2(*np.abs(axes[0]))))


def tracked(take, rng):
    """The tracks at each time, in one random view."""
    frames = np.arange(0, len(take.joints) - 0.5, FPS / RATE).round().astype(int)
    joints = as_someone_else(take.joints[None, frames], rng)
    views = film(joints, joints[:, rng.integers(len(frames) // 2, len(frames))], rng)
    tracker, score, steps = Tracker(), rng.uniform(0.6, 0.9), []
    for index, row in enumerate(as_sighted(views, rng)[0].astype(float)):
        poses, shapes = Poses.empty(), {}
        if joints_of(row).any():
            poses = Poses(row[None, BOX], np.array([score]), joints_of(row)[None])
        elif row[PRESENT] and tracker.people:
            latest = max(tracker.people, key=lambda person: person.last_seen_s)
            shapes = {
                latest.id: silhouette(views.points[0, index], views.metre[0, index], row[BOX])
            }
        held = {person.id for person in tracker.people if person.confirmed and person.is_low}
        steps.append((index / RATE, tracker.update(index / RATE, poses, held, shapes)))
    return steps


def falls_raised(steps, camera, recognise=None):
    watch = Watch(camera, recognise)
    changes = (e for time_s, tracks in steps for e in watch.update(time_s, PICTURE, tracks).changes)
    return len({event.id for event in changes if event.kind == "fall"})


def trial(job):
    """The seconds of the take with a person in view, and the falls that each setting raises."""
    seed, take, seconds, model = job
    steps, readings = tracked(take, np.random.default_rng([SEED, seed])), {}

    def recognise(window):
        if (key := window.tobytes()) not in readings:
            readings[key] = recogniser(model).read(window)
        return readings[key]

    raised = Counter({RULES: falls_raised(steps, Camera())})
    for sensitivity in SENSITIVITIES:
        raised[sensitivity] = falls_raised(steps, Camera(sensitivity=sensitivity), recognise)
        suspected = any(reading.fall_odds >= LEAST_ODDS for reading in readings.values())
        if not (suspected or raised.total()):
            break  # neither half of the decision has seen anything
    return seconds * np.mean([any(t.confirmed for t in tracks) for _, tracks in steps]), raised


def measure(quiet, lead_ins, hours, fall_count, model):
    rounds = round(hours * 3600 * FPS / sum(len(take.joints) for take in quiet) + 0.5)
    simulated = (take for take in simulated_takes(10**9, SEED, lead_ins) if take.kind == "fall")
    takes = quiet * rounds + [next(simulated) for _ in range(fall_count)] * 2
    # The rests that are added around a take give alarms time, but do not count as motion.
    jobs = [(n, with_rests(t), len(t.joints) / FPS, model) for n, t in enumerate(takes)]
    with get_context("spawn").Pool() as pool:
        results = list(zip(takes, pool.map(trial, jobs, chunksize=16), strict=True))
    both_views = zip(results[-2 * fall_count : -fall_count], results[-fall_count:], strict=True)
    falls = [(t, raised, other) for (t, (seen_s, raised)), (_, (_, other)) in both_views if seen_s]
    others = [(take, *result) for take, result in results if take.kind != "fall"]
    hours = sum(seen_s for _, seen_s, _ in others) / 3600
    views, scripts = Counter(t.kind for t, _, _ in others), Counter(t.source for t, *_ in falls)
    figures = {}
    for setting in (RULES, *SENSITIVITIES):
        false = Counter(t.kind for t, _, raised in others for _ in range(raised[setting]))
        caught = Counter(take.source for take, raised, _ in falls if raised[setting])
        by_either = sum(bool(raised[setting] or other[setting]) for _, raised, other in falls)
        figures[setting] = {
            "caught": round(100 * caught.total() / len(falls), 1),
            "caught_by_two_cameras": round(100 * by_either / len(falls), 1),
            "hours": round(hours, 1),
            "false": false.total(),
            "false_per_10_hours": round(10 * false.total() / hours, 1),
            "false_by_kind": {kind: f"{n} of {views[kind]}" for kind, n in false.most_common()},
            "caught_by_script": {name: f"{caught[name]} of {n}" for name, n in scripts.items()},
        }
    return figures


def plot(figures, target):
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    points = {name: (f["false_per_10_hours"], f["caught"]) for name, f in figures.items()}
    axes.plot(*points.pop(RULES), "s", color="C1", label=RULES)
    axes.plot(
        *zip(*points.values(), strict=True), "o-", label="with the recogniser, by sensitivity"
    )
    for sensitivity, point in points.items():
        axes.annotate(sensitivity, point, xytext=(4, -12), textcoords="offset points")
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlabel="False falls per 10 hours of motion (simulated)", xlim=(-0.1, None))
    axes.set(ylabel="Simulated falls caught, %", ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(target, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("mocap", type=Path)
    parser.add_argument("--hours", type=float, default=12)
    parser.add_argument("--falls", type=int, default=500)
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    quiet = [t for t in read_takes(args.mocap) if is_held_out(t) and "fall" not in t.kind]
    figures = measure(quiet, quiet, args.hours, args.falls, args.model)
    for setting, result in figures.items():
        print(json.dumps({"setting": setting, **result}))
    if args.plot:
        plot(figures, args.plot)


if __name__ == "__main__":
    main()
