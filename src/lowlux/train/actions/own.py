"""`lowlux train actions`: from labelled clips to a model folder."""

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lowlux.action.recogniser import PART
from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.core.actions import FALL, NONE
from lowlux.core.errors import refuse
from lowlux.core.progress import Progress, ProgressBar
from lowlux.evaluate.action_labels import LabelledClip, too_few
from lowlux.evaluate.curves import write_curves
from lowlux.evaluate.pose_cache import cached_trails
from lowlux.models.trained import Repertoire, check_unused, write_folder
from lowlux.train.actions.examples import TakeExamples
from lowlux.train.actions.fall_check import check_falls
from lowlux.train.actions.graph import recogniser_graph
from lowlux.train.actions.lessons import Course, Lesson
from lowlux.train.actions.split import validation_groups
from lowlux.train.actions.viewings import training_viewings
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.motion.simulation import simulated_takes

log = logging.getLogger(__name__)

LONG_S = 10
REHEARSED_TAKES = 200
REHEARSED_SHARES = {
    **{NONE: 8, FALL: 4, "walk": 3, "lie_down": 2},
    **dict.fromkeys(("get_up", "sit", "stand_up", "pick"), 1),
}

CARD = """\
# lowlux action model

| Action | Clips |
|---|---|
{counts}

## Training
- {start}, with seed {seed}, on skeletons from `{pose}`. That model's licence may bear on this one.
- {validation}
- The clips' source and licence: {credit}

## Falls
{falls}

## Limits
It knows the people, places and camera angles of its clips. Measure it on others with
`lowlux evaluate actions`.
"""


@dataclass(frozen=True)
class Recipe:
    """`epochs` is the most that are run, in place of the default."""

    seed: int = 0
    from_scratch: bool = False
    epochs: int | None = None
    credit: str = "not stated"


def find_lessons(
    clips: Sequence[LabelledClip],
    analyzer: Analyzer,
    progress: Progress,
    camera: Camera | None = None,
) -> dict[LabelledClip, Lesson]:
    """Without the clips in which nobody is found."""
    viewings = [viewing for clip in clips for viewing in training_viewings(clip.path)]
    trails, lessons = cached_trails(analyzer, viewings, progress, camera), {}
    for clip, *both in zip(clips, trails[::2], trails[1::2], strict=True):
        if found := [trail for trail in both if len(trail)]:
            lessons[clip] = Lesson(clip.label, found, is_only_mirrored=not len(both[0]))
        else:
            log.warning("Left out %s: nobody was found in it", clip.name)
    if long := [c.name for c, each in lessons.items() if np.ptp(each.trails[0].times_s) > LONG_S]:
        log.warning(
            "%d clips, such as %s, are long. All of each is taught as its label.",
            len(long),
            long[0],
        )
    refuse(too_few(list(lessons), clips, "shows a person in"))
    return lessons


def train_actions(
    clips: Sequence[LabelledClip],
    out: Path,
    analyzer: Analyzer,
    recipe: Recipe,
    bar: ProgressBar,
    camera: Camera | None = None,
) -> None:
    check_unused(out)
    out.mkdir(parents=True, exist_ok=True)
    with bar("finding poses") as progress:
        lessons = find_lessons(clips, analyzer, progress, camera)
    groups = validation_groups(list(lessons), recipe.seed)
    aside = [clip.group in groups for clip in lessons]
    with bar("training") as progress:
        takes = list(simulated_takes(REHEARSED_TAKES, recipe.seed))
        rehearsal = TakeExamples(takes, REHEARSED_SHARES)
        course = Course(
            list(lessons.values()), rehearsal, recipe.seed, from_scratch=recipe.from_scratch
        )
        course.schedule = replace(course.schedule, epochs=recipe.epochs or course.schedule.epochs)
        labels, rows = zip(*((e.label, e.trails[0].rows) for e in lessons.values()), strict=True)
        settings = recipe.seed, recipe.from_scratch, course.schedule, aside, labels
        checkpoints = checkpoint_folder(out, settings, rows)
        for done in course.run(aside, checkpoints):
            progress(done, 1)

    judges_falls, falls = on_falls(course)
    counts = Counter(clip.label for clip in lessons)
    validation = _on_validation(course, sum(aside), len(groups))
    card = CARD.format(
        counts="\n".join(f"| {action} | {counts[action]} |" for action in course.actions),
        start="Trained from scratch"
        if recipe.from_scratch
        else "Fine-tuned from the shipped model (CC BY-SA 3.0)",
        seed=recipe.seed,
        pose=analyzer.pose,
        validation=validation,
        credit=recipe.credit,
        falls=falls,
    )
    repertoire = Repertoire(
        outputs=course.outputs, actions=course.actions, judges_falls=judges_falls
    )
    write_curves(out, course.epochs)
    write_folder(out, {PART: recogniser_graph(course.network)}, card, repertoire)
    shutil.rmtree(checkpoints)
    log.info("%s %s", validation, falls)


def _on_validation(course: Course, clips: int, groups: int) -> str:
    if not clips:
        return f"No group could be spared for validation. Epochs run: {course.best_epoch}."
    right = course.epochs[course.best_epoch - 1].validation_right or 0
    return (
        f"Epoch {course.best_epoch} was best on {clips} validation clips in {groups} groups, with "
        f"{right:.0%} right. It was then trained again for that long on all the clips."
    )


def on_falls(course: Course) -> tuple[bool, str]:
    if FALL not in course.actions:
        return False, "The shipped model still judges falls."
    check = check_falls(course.network, course.outputs)
    if check.passed:
        return True, f"This model judges falls in place of the shipped one: {check.words}."
    return False, f"The shipped model still judges falls. This one failed the check: {check.words}."
