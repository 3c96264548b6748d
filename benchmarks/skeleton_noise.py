"""How a pose model and the tracker fail on real people: upright, lying, and in real darkness.

    python benchmarks/skeleton_noise.py FALLS.csv DARK_ACTIONS.csv

The figures set the ranges in lowlux/train/motion/noise.py. So only train rows count, and the model
is `blazepose`, whose outputs may go into what ships.
"""

import sys
from pathlib import Path

import numpy as np

from lowlux import Analyzer
from lowlux.action.trail import BOX, PRESENT, RATE, STEPS, joints_of
from lowlux.core.anatomy import STANDING_TORSOS
from lowlux.core.geometry import sides
from lowlux.evaluate.action_labels import read_labelled, with_use
from lowlux.evaluate.falls import read_clips
from lowlux.evaluate.pose_cache import Viewing, cached_trails

LYING_S = 1.0  # after landing; many clips end then
LEFT_LEG, RIGHT_LEG = [13, 15], [14, 16]


def spell(trail, start_s, end_s):
    return trail.window(end_s)[STEPS - min(round((end_s - start_s) * RATE), STEPS) :]


def measure(spells):
    jitter, swaps, unseen, upright = [], [], [], []
    for rows in spells:
        joints = joints_of(rows)
        seen = joints[..., 2] > 0
        torso = sides(rows[:, BOX]).max(axis=1, initial=1) / STANDING_TORSOS
        points, has_skeleton = joints[..., :2], seen.any(axis=1)
        # White noise of size s has second differences of size s times the root of 6.
        bends = np.linalg.norm(np.diff(points, 2, axis=0), axis=-1) / torso[1:-1, None] / 12**0.5
        jitter += list(bends[seen[2:] & seen[1:-1] & seen[:-2]])
        legs, crossed = points[:, LEFT_LEG + RIGHT_LEG], points[:, RIGHT_LEG + LEFT_LEG]
        steps = [
            np.linalg.norm(now[1:] - legs[:-1], axis=-1).mean(axis=1) for now in (legs, crossed)
        ]
        both = seen[:, LEFT_LEG + RIGHT_LEG].all(axis=1)
        swaps += list((steps[1] < 0.7 * steps[0])[both[1:] & both[:-1]])
        unseen += list(1 - seen[has_skeleton, 5:].mean(axis=1))
        trunk = (points[:, 11:13] - points[:, 5:7]).sum(axis=1)[seen[:, [5, 6, 11, 12]].all(axis=1)]
        upright += list(trunk[:, 1] > 1.5 * np.abs(trunk[:, 0]))
    rows = np.concatenate(spells)
    has_skeleton = joints_of(rows)[..., 2].any(axis=1)
    return {
        "Frames without a skeleton": 1 - has_skeleton.mean(),
        "Of those, with a silhouette": rows[~has_skeleton, PRESENT].mean(),
        "Joints unseen": np.mean(unseen),
        "Median jitter, of a torso": np.median(jitter),
        "Its 95th percentile": np.percentile(jitter, 95),
        "Frames in which the legs swap": np.mean(swaps),
        "Trunks read as upright": np.mean(upright),
    }


def main(falls_table, dark_table):
    falls = read_clips(falls_table, "train")
    dark = with_use(read_labelled(dark_table), "train", dark_table)
    viewings = [Viewing(clip.path) for clip in (*falls, *dark)]
    with Analyzer("blazepose") as analyzer:
        trails = cached_trails(analyzer, viewings, lambda done, total: None)
    lit = list(zip(falls, trails, strict=False))
    conditions = {
        "Lit, no fall": [
            spell(trail, *trail.times_s[[0, -1]]) for c, trail in lit if not c.is_fall
        ],
        "Lit, lying": [spell(t, c.down_s, c.down_s + LYING_S) for c, t in lit if c.is_fall],
        "Dark": [spell(trail, *trail.times_s[[0, -1]]) for trail in trails[len(falls) :]],
    }
    figures = {name: measure(spells) for name, spells in conditions.items()}
    print("| | " + " | ".join(figures) + " |\n" + "|---" * (len(figures) + 1) + "|")
    for key in figures["Dark"]:
        print(f"| {key} | " + " | ".join(f"{each[key]:.1%}" for each in figures.values()) + " |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
