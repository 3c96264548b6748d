"""Labelled depth clips as HoD features, and a network that has learned them."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from lowlux.action.clips import classified
from lowlux.config.schema import Camera
from lowlux.core.arrays import Floats
from lowlux.core.overlap import all_results
from lowlux.core.progress import Progress
from lowlux.depth.clips import clip_windows, subject_cutouts
from lowlux.depth.hod import FEATURES
from lowlux.depth.window import STEPS, Crop, Cutout, spread, window_features
from lowlux.evaluate.action_labels import LabelledClip
from lowlux.evaluate.curves import Epoch
from lowlux.train.actions.examples import Batch
from lowlux.train.actions.fitting import Fitting, Schedule, logits_of
from lowlux.train.depth.network import I2I, Selection
from lowlux.video.footage import depth_clip

log = logging.getLogger(__name__)

WANTED_VIEWS, MOST_VIEWS = 400, 12  # in all; of one window
VIEW_FRAMES = 24
SHIFT, STRETCH, NEARER_M, TRIMMED = 0.03, 0.06, 0.05, 0.15
BATCH, LEAST_STEPS = 32, 15
SCHEDULE = Schedule(8, 0, 4e-3)


@dataclass(frozen=True, eq=False)
class Lesson:
    """`windows` are as `classify` gets them. `views` are varied, and have frames to spare."""

    clip: LabelledClip
    windows: Floats
    views: Floats


def find_lessons(
    clips: Sequence[LabelledClip], camera: Camera, seed: int, progress: Progress
) -> list[Lesson]:
    """Test clips get no views. A clip in which nobody is found has no windows either."""
    taught = sum(clip.use != "test" for clip in clips)
    count = min(math.ceil(WANTED_VIEWS / max(taught, 1)), MOST_VIEWS)

    def lesson_of(number: int) -> Lesson:
        clip = clips[number]
        windows = clip_windows(subject_cutouts(depth_clip(clip.path, camera), camera.field_of_view))
        rng, varied = np.random.default_rng([seed, number]), count * (clip.use != "test")
        views = [_varied(window, rng) for window in windows for _ in range(varied)]
        return Lesson(
            clip,
            np.array(list(map(window_features, windows)), np.float16).reshape(-1, STEPS, FEATURES),
            np.array(views, np.float16).reshape(-1, VIEW_FRAMES, FEATURES),
        )

    lessons = all_results(lesson_of, range(len(clips)), progress)
    for lesson in (lesson for lesson in lessons if not len(lesson.windows)):
        log.warning("Nobody was found in %s", lesson.clip.name)
    return lessons


def _varied(window: Sequence[Cutout], rng: Generator) -> Floats:
    crop = Crop.around(window)
    x, y = (crop.centre + rng.normal(0, SHIFT, 2) * crop.size).tolist()
    width, height = (np.exp(rng.normal(0, STRETCH, 2)) * crop.size).tolist()
    size = width * int(rng.choice([-1, 1])), height
    varied = Crop((x, y), size, crop.distance_m + rng.normal(0, NEARER_M))
    return varied.features(spread(window, VIEW_FRAMES))


class Course:
    """`views` are (n, frames, FEATURES), with one of `labels` each. One frame makes one step."""

    def __init__(self, views: Floats, labels: Sequence[str], threshold: int, seed: int) -> None:
        self.actions = tuple(sorted(set(labels)))
        self._views, self._seed = views, seed
        self._by_action = [np.flatnonzero(np.array(labels) == action) for action in self.actions]
        torch.manual_seed(seed)
        self.network = I2I(Selection(views.reshape(-1, FEATURES), threshold), len(self.actions))
        self.schedule = replace(SCHEDULE, steps=max(LEAST_STEPS, len(views) // BATCH))
        self.epochs: list[Epoch] = []

    @classmethod
    def of(cls, lessons: Sequence[Lesson], threshold: int, seed: int) -> "Course":
        labels = [lesson.clip.label for lesson in lessons for _ in lesson.views]
        return cls(np.concatenate([lesson.views for lesson in lessons]), labels, threshold, seed)

    def run(self, checkpoint: Path) -> Iterator[float]:
        """Yields the share done."""
        fitting = Fitting(self.network, self.schedule, self._seed, checkpoint)
        for step in fitting.run(self._draw):
            yield step / self.schedule.steps / self.schedule.epochs
        self.network, self.epochs = fitting.best, fitting.epochs

    def label(self, windows: Floats) -> str | None:
        """Of one clip."""
        logits = logits_of(self.network, windows.astype(np.float32)) if len(windows) else windows
        return classified(logits, self.actions, self.actions).label

    def _draw(self, rng: Generator) -> Batch:
        """Each action as often, and each window a little shortened at its ends."""
        answers, frames = rng.integers(len(self.actions), size=BATCH), self._views.shape[1]
        chosen = np.array([rng.choice(self._by_action[answer]) for answer in answers])
        first, last = rng.uniform(0, TRIMMED, (2, BATCH))
        steps = np.linspace(first, 1 - last, min(STEPS, frames), axis=1) * (frames - 1)
        windows = self._views[chosen[:, None], steps.round().astype(np.intp)]
        return Batch(windows.astype(np.float32), np.eye(len(self.actions), dtype=bool)[answers])
