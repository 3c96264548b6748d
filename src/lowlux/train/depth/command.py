"""`lowlux train depth`: from labelled depth clips to a model folder."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from lowlux.config.schema import Camera
from lowlux.core.errors import refuse
from lowlux.core.progress import ProgressBar
from lowlux.depth.hod import FEATURES
from lowlux.depth.window import STEPS
from lowlux.evaluate.action_labels import LabelledClip, too_few
from lowlux.evaluate.curves import write_curves
from lowlux.models.trained import DEPTH_PART, check_unused, write_folder
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.depth.lessons import Course, find_lessons
from lowlux.train.export import export

CARD = """\
# lowlux depth model: I2I@{threshold}

| Action | Clips |
|---|---|
{counts}

## Training
- {epochs} epochs with seed {seed}, on {kept} of the {features:,} HoD features.
- The clips' source and licence: {credit}

## Limits
It knows the people and camera angles of its clips. Measure it on others with
`lowlux evaluate actions`.
"""


@dataclass(frozen=True)
class Recipe:
    threshold: int
    seed: int = 0
    epochs: int | None = None
    credit: str = "not stated"


def train_depth(
    clips: Sequence[LabelledClip], camera: Camera, out: Path, recipe: Recipe, bar: ProgressBar
) -> None:
    check_unused(out)
    out.mkdir(parents=True, exist_ok=True)
    with bar("finding people") as progress:
        lessons = [e for e in find_lessons(clips, camera, recipe.seed, progress) if len(e.views)]
    refuse(too_few([lesson.clip for lesson in lessons], clips, "shows a person in"))
    course = Course.of(lessons, recipe.threshold, recipe.seed)
    course.schedule = replace(course.schedule, epochs=recipe.epochs or course.schedule.epochs)
    settings = recipe.threshold, recipe.seed, course.schedule, [e.clip.label for e in lessons]
    checkpoints = checkpoint_folder(out, settings, [each.views for each in lessons])
    with bar("training") as progress:
        for done in course.run(checkpoints / "i2i.pt"):
            progress(done, 1)

    counts = Counter(lesson.clip.label for lesson in lessons)
    card = CARD.format(
        **vars(replace(recipe, epochs=course.schedule.epochs)),
        counts="\n".join(f"| {action} | {counts[action]} |" for action in course.actions),
        kept=len(course.network.selection.kept),
        features=FEATURES,
    )
    graph = export(course.network, {"window": torch.zeros(1, STEPS, FEATURES)}, ["logits"])
    write_curves(out, course.epochs)
    write_folder(out, {DEPTH_PART: graph.SerializeToString()}, card, depth_actions=course.actions)
    shutil.rmtree(checkpoints)
