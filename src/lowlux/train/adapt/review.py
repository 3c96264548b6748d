"""A look at synthetic darkness before anything learns from it: by eye, and by its joints."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.train.adapt.examples import Example, lifted
from lowlux.train.synthesis.reference import Reference
from lowlux.video.still import write_still

COLUMNS = 6
PATCH, SEARCH, IN_PLACE = 16, 8, 3  # pixels each way
RECOGNISED = 0.6  # a correlation
LEAST_JOINTS, LEAST_IN_PLACE = 20, 0.6


def write_sheet(path: Path, examples: Sequence[Example], references: Sequence[Reference]) -> None:
    """Each example with the reference that it was made from. All darkness is brightened alike."""
    shown = examples[:COLUMNS]
    real = [_corner(lifted(each.picture), shown[0].dark.shape) for each in references[:COLUMNS]]
    rows = {
        "lit": [_with_joints(each.lit.pixels, each) for each in shown],
        "synthetic": [_with_joints(each.dark, each) for each in shown],
        "real": real,
    }
    strips = [np.hstack(pictures) for pictures in rows.values()]
    for name, strip in zip(rows, strips, strict=True):
        for colour, thickness in ((0, 0, 0), 4), ((255, 255, 255), 1):
            cv2.putText(strip, name, (6, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, thickness)
    write_still(path, np.vstack(strips))


def _corner(pixels: Pixels, shape: tuple[int, ...]) -> Pixels:
    padded = np.pad(pixels, [(0, shape[0]), (0, shape[1]), (0, 0)])
    return padded[: shape[0], : shape[1]]


def _with_joints(pixels: Pixels, example: Example) -> Pixels:
    marked = pixels.copy()
    for x, y in _labelled_points(example).tolist():
        cv2.circle(marked, (round(x), round(y)), 2, (0, 255, 0), -1)
    return marked


def _labelled_points(example: Example) -> Floats:
    joints = example.lit.joints
    return joints[joints[..., 2] > 0, :2]


def joints_in_place(examples: Sequence[Example]) -> tuple[int, int]:
    """How many labelled joints stayed, of those whose surroundings can be told in the dark."""
    stayed = told = 0
    for example in examples:
        lit, dark = (_smoothed(each) for each in (example.lit.pixels, example.dark))
        reach = PATCH + SEARCH
        for x, y in _labelled_points(example).astype(int).tolist():
            if not (reach <= x < lit.shape[1] - reach and reach <= y < lit.shape[0] - reach):
                continue
            around = dark[y - reach : y + reach, x - reach : x + reach]
            patch = lit[y - PATCH : y + PATCH, x - PATCH : x + PATCH]
            likeness = cv2.matchTemplate(around, patch, cv2.TM_CCOEFF_NORMED)
            _, best, _, (column, row) = cv2.minMaxLoc(likeness)
            if best >= RECOGNISED:
                told += 1
                stayed += max(abs(column - SEARCH), abs(row - SEARCH)) <= IN_PLACE
    return stayed, told


def have_moved(stayed: int, told: int) -> bool:
    """Also if nothing at all is left of the people."""
    return not told or (told >= LEAST_JOINTS and stayed < LEAST_IN_PLACE * told)


def _smoothed(pixels: Pixels) -> Floats:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.5), np.float32)
