"""I2I at each threshold: on people whom it has not seen, or by the paper's protocol."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lowlux.core.errors import ConfigError
from lowlux.depth.hod import FEATURES
from lowlux.evaluate.action_labels import LabelledClip
from lowlux.evaluate.actions import ActionScore, score_actions
from lowlux.train.actions.fitting import logits_of
from lowlux.train.actions.split import validation_groups
from lowlux.train.depth.lessons import Course, Lesson

FOLDS = 10


@dataclass(frozen=True)
class Trial:
    """One seed or fold. `features` is how many the selection kept."""

    features: int
    score: ActionScore


def by_subject(clips: Sequence[LabelledClip]) -> list[LabelledClip]:
    """As they are marked; or if none is for testing, with whole subjects set aside."""
    if any(clip.use == "test" for clip in clips):
        return [clip for clip in clips if clip.use in ("train", "test")]
    clips = [clip for clip in clips if clip.use in ("train", "")]
    if not (aside := validation_groups(clips, 0)):
        raise ConfigError("no subject can be spared for testing; add another person's clips")
    return [replace(clip, use="test" if clip.group in aside else "train") for clip in clips]


def on_other_subjects(lessons: Sequence[Lesson], threshold: int, seeds: int) -> Iterator[Trial]:
    tested = [lesson for lesson in lessons if lesson.clip.use == "test"]
    for seed in range(seeds):
        course = _finished(Course.of(lessons, threshold, seed))
        answers = [course.label(lesson.windows) for lesson in tested]
        yield _trial(course, [lesson.clip.label for lesson in tested], answers)


def on_shuffled_frames(lessons: Sequence[Lesson], threshold: int) -> Iterator[Trial]:
    """Each frame is a sample, so its neighbours are among those that were learned."""
    frames = [np.unique(each.windows.reshape(-1, 1, FEATURES), axis=0) for each in lessons]
    labels = np.repeat([lesson.clip.label for lesson in lessons], list(map(len, frames)))
    samples, folds = np.concatenate(frames), np.random.default_rng(0).permutation(len(labels))
    for fold in range(FOLDS):
        is_tested = folds % FOLDS == fold
        course = Course(samples[~is_tested], labels[~is_tested].tolist(), threshold, fold)
        logits = logits_of(_finished(course).network, samples[is_tested].astype(np.float32))
        answers = [course.actions[best] for best in logits.argmax(axis=1)]
        yield _trial(course, labels[is_tested].tolist(), answers)


def _finished(course: Course) -> Course:
    with tempfile.TemporaryDirectory() as scratch:
        for _ in course.run(Path(scratch, "i2i.pt")):
            pass
    return course


def _trial(course: Course, truths: Sequence[str], answers: Sequence[str | None]) -> Trial:
    return Trial(len(course.network.selection.kept), score_actions(truths, answers))
