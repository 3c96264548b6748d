"""Augmentations that have to come before the pose model, and so are cached with its results."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from lowlux.core.frame import Frame
from lowlux.evaluate.pose_cache import Viewing
from lowlux.train.sensor import Sensor

BRIGHTNESS = (0.7, 0.85, 1.15, 1.3)  # the paper's, of up to 30%
NIGHT_SIDE, NIGHT_ELECTRONS = 480, (5, 25)


def _by_name(path: Path) -> int:
    return zlib.crc32(path.name.encode(errors="replace"))


def training_viewings(path: Path) -> tuple[Viewing, Viewing]:
    """As filmed; and mirrored at another brightness, in which the pose model errs differently."""
    return Viewing(path), Viewing(path, BRIGHTNESS[_by_name(path) % len(BRIGHTNESS)], mirrored=True)


@dataclass(frozen=True)
class AtNight(Viewing):
    """A short, lit clip through a random camera in the dark. It gives real silhouettes."""

    @property
    def settings(self) -> tuple[object, ...]:
        return "night", _by_name(self.path), *super().settings

    def frames(self, video: Iterable[Frame]) -> Iterator[Frame]:
        rng, frames = np.random.default_rng(_by_name(self.path)), list(super().frames(video))
        electrons = rng.uniform(*NIGHT_ELECTRONS)
        sensor = Sensor.random(rng, video=True)
        sensor = replace(sensor, electrons=electrons, mean_level=3 * electrons**0.5)
        zoom = min(NIGHT_SIDE / max(frames[0].size), 1)
        size = [2 * round(zoom * length / 2) for length in frames[0].size]
        shrunk = (cv2.resize(frame.pixels, size, interpolation=cv2.INTER_AREA) for frame in frames)
        pictures = sensor.film([sensor.light(np.asarray(each, np.uint8)) for each in shrunk], rng)
        return map(Frame, (frame.time_s for frame in frames), pictures)
