"""Recorded takes: a folder of `.npz` files, and the `takes.csv` that names them."""

import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from lowlux.core.errors import ConfigError
from lowlux.core.table import read_table
from lowlux.train.motion.take import FPS, HIPS, UP, Take, norm

HELD_OUT_EVERY = 5
# Few subjects lie down, so chance must not decide which side they are on.
HELD_OUT = {"hdm05_dg", "hdm05_tr", "cmu113"}
KEPT = {"hdm05_bd", "hdm05_bk", "hdm05_mm", "cmu111", "accad_male1", "cmu140"}
REVERSED = {
    "lie_down": "get_up_from_floor",
    "get_up_from_floor": "lie_down",
    "lie_down_and_get_up": "lie_down_and_get_up",
    "stand_up": "sit",
    "sit": "stand_up",
}
MORE_STRIDES, RUNNING_SPEED, WORST_SEAM = 8, 1.6, 0.5
REST_SPEED, REST_BEFORE_S, REST_AFTER_S = 0.4, 1, 3


def read_takes(folder: Path) -> list[Take]:
    takes = []
    for row in read_table(folder / "takes.csv", ["file", "subject", "label"]):
        try:
            with np.load(row.path(folder)) as stored:
                joints = stored["joints"].astype(np.float32)
        except (OSError, EOFError, KeyError, ValueError, BadZipFile) as error:
            raise ConfigError(f"{row.place}: {row.text('file')} is no readable take") from error
        takes.append(Take(joints, row.text("label"), row.text("subject")))
    return takes


def is_held_out(take: Take) -> bool:
    """Whether the shipped model has never seen its subject."""
    by_chance = zlib.crc32(take.source.encode()) % HELD_OUT_EVERY == 0
    return take.source in HELD_OUT or (by_chance and take.source not in KEPT)


def with_reversals(takes: list[Take]) -> list[Take]:
    """Lying down, played backwards, is getting up."""
    both_ways = [take for take in takes if take.kind in REVERSED]
    return takes + [replace(t, joints=t.joints[::-1], kind=REVERSED[t.kind]) for t in both_ways]


def with_more_strides(take: Take) -> Take:
    """A runner crosses the studio in two seconds. Else a long window could never be a run."""
    hips = take.middle(HIPS)
    way = hips * (1 - UP)
    poses = (take.joints - way[:, None]).reshape(len(hips), -1)
    running = norm(np.gradient(way, axis=0)) * FPS > RUNNING_SPEED
    states = np.hstack([poses, 2 * np.gradient(poses, axis=0)])
    loops = [
        (float(norm(states[last] - states[first])), first, last)
        for first in range(len(hips) if take.kind == "run" else 0)
        for last in range(first + FPS // 2, min(first + FPS, len(hips)))
        if running[first:last].all()
    ]
    seam, first, last = min(loops, default=(np.inf, 0, 0))
    if seam > WORST_SEAM:
        return take
    step = way[last] - way[first]
    strides = [take.joints[first:last] + count * step for count in range(MORE_STRIDES + 1)]
    parts = take.joints[:first], *strides, take.joints[last:] + MORE_STRIDES * step
    return replace(take, joints=np.concatenate(parts, dtype=np.float32))


def with_rests(take: Take) -> Take:
    """Takes stop as soon as the action does. Someone who has come to rest stays so for a while."""
    hips = take.middle(HIPS)
    first, last = (norm(np.diff(hips, axis=0))[[0, -1]] * FPS < REST_SPEED) | (
        hips[[0, -1], 1] < 0.3
    )
    frames = (first * REST_BEFORE_S * FPS, last * REST_AFTER_S * FPS)
    return replace(take, joints=np.pad(take.joints, (frames, (0, 0), (0, 0)), mode="edge"))
