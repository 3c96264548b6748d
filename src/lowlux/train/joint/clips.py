"""The dark frames of labelled clips, cut out around their person, to be read anew."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from lowlux.action.trail import BOX, POINTS, Trail
from lowlux.core.arrays import Floats, Pixels
from lowlux.core.geometry import centre, sides
from lowlux.core.light_steps import DEFAULT_STEPS
from lowlux.light.stage import LightStage
from lowlux.light.view import Night
from lowlux.train.pictures.photo import evenly
from lowlux.video.reader import VideoFile

SIDE = 192
MOST_FRAMES = 16  # of a clip
MARGIN = 1.15


@dataclass(frozen=True, eq=False)
class Glimpse:
    """Row `row` of a trail, as the denoiser gets it.

    Attributes:
        pixels: Grey. A point in them is at `corner + point * step` in the clip's picture.
    """

    row: int
    pixels: Pixels
    corner: Floats
    step: float


def glimpses(clip: Path, trail: Trail) -> list[Glimpse]:
    """Of the dark frames in which the person has a skeleton."""
    return evenly(list(_glimpses(clip, trail)), MOST_FRAMES)


def _glimpses(clip: Path, trail: Trail) -> Iterator[Glimpse]:
    rows = {
        round(t, 3): row
        for row, t in enumerate(trail.times_s.tolist())
        if trail.rows[row, POINTS].any()
    }
    light = LightStage(DEFAULT_STEPS)
    with VideoFile(clip) as video:
        for frame in video:
            night, row = light.update(frame).night, rows.get(round(frame.time_s, 3))
            if night and row is not None:
                yield _cut(night, row, trail.rows[row, BOX])


def _cut(night: Night, row: int, box: Floats) -> Glimpse:
    """Shrunk only if it must be, since that changes the noise."""
    step = max(MARGIN * float(sides(box).max()) / SIDE, night.block)
    corner, zoom = centre(box) - step * SIDE / 2, night.block / step
    matrix = np.column_stack([zoom * np.eye(2), zoom / 2 - 0.5 - corner / step])
    picture = night.brighten(night.reduced)
    pixels = cv2.warpAffine(picture, matrix, (SIDE, SIDE), borderValue=(float(picture.mean()),))
    return Glimpse(row, np.asarray(pixels, np.uint8), corner, step)
