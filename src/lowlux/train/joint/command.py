"""`lowlux train joint`: from labelled dark clips to one folder with all three networks."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from lowlux.action.recogniser import PART
from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.core.errors import ConfigError
from lowlux.core.progress import ProgressBar
from lowlux.evaluate.action_labels import LabelledClip
from lowlux.models.trained import Repertoire, check_unused, write_folder
from lowlux.train.actions.examples import TakeExamples
from lowlux.train.actions.graph import recogniser_graph
from lowlux.train.actions.lessons import Course
from lowlux.train.actions.own import REHEARSED_SHARES, REHEARSED_TAKES, find_lessons, on_falls
from lowlux.train.adapt.check import Comparison, checked
from lowlux.train.adapt.material import divided
from lowlux.train.adapt.student import Student
from lowlux.train.adapt.supply import Supply
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.joint.chain import Chain
from lowlux.train.joint.clips import glimpses
from lowlux.train.joint.fitting import DarkClip, JointFitting
from lowlux.train.joint.stages import stages
from lowlux.train.motion.simulation import simulated_takes
from lowlux.train.pictures.footage import read_footage
from lowlux.train.pictures.photo import labelled_photos
from lowlux.train.pose.network import Additions
from lowlux.train.synthesis.fast import fast

log = logging.getLogger(__name__)

CARD = """\
# Enhancer, pose network and recogniser, trained as one by lowlux

Use the folder with `--pose`, or as a camera's `pose`. Lit frames go to the stock pose network.

## Training
- LPAC-Net's training in {stages} stages, at {scale:g} of its epochs, with seed {seed}.
- {clips} clips, {dark} of them dark, of: {actions}. Source and licence: {credit}
- {photos} labelled stills, darkened as those clips are.

## Figures
{figures}

{falls} Measure the actions on other clips with `lowlux evaluate actions`.

## Limits
It knows the people, places and cameras of its clips. The pose network is under AGPL-3.0, and the
recogniser under CC BY-SA 3.0.
"""


@dataclass(frozen=True)
class Recipe:
    stages: int = 3
    scale: float = 0.2
    seed: int = 0
    additions: Additions = field(default_factory=lambda: Additions(low_light=True))
    credit: str = "not stated"


def train_joint(
    clips: Sequence[LabelledClip],
    labelled: Path,
    images: Path | None,
    out: Path,
    recipe: Recipe,
    bar: ProgressBar,
    *,
    even_if_worse: bool = False,
) -> Comparison:
    """Raises `ModelError`, and leaves no model, unless its pose network passes the check."""
    check_unused(out)
    out.mkdir(parents=True, exist_ok=True)
    with bar("reading") as progress:
        photos = labelled_photos(labelled, images, progress)
        references = read_footage([clip.path for clip in clips], Camera(), progress).references
    if not references:
        raise ConfigError("none of these clips is dark; `lowlux train actions` is for those")
    groups = {str(clip.path): clip.group for clip in clips}  # near repeats would flatter the check
    references = [replace(each, source=groups[each.source], stretch=0) for each in references]
    learned, aside = divided(photos, references, recipe.seed)
    with Analyzer("yolo") as analyzer, bar("finding poses") as progress:
        lessons = find_lessons(clips, analyzer, progress)
    takes = list(simulated_takes(REHEARSED_TAKES, recipe.seed))
    course = Course(list(lessons.values()), TakeExamples(takes, REHEARSED_SHARES), recipe.seed)
    for_checking = {reference.source for reference in aside.references}
    dark = [
        DarkClip(lesson.trails[0], np.isin(course.outputs, lesson.label), seen)
        for clip, lesson in lessons.items()
        if clip.group not in for_checking
        if not lesson.is_only_mirrored and (seen := glimpses(clip.path, lesson.trails[0]))
    ]
    if not dark:
        raise ConfigError("nobody has a skeleton in the dark frames that are left to learn from")

    labels, rows = zip(*((e.label, e.trails[0].rows) for e in lessons.values()), strict=True)
    settings = recipe.stages, recipe.scale, recipe.seed, recipe.additions, labels
    checkpoints = checkpoint_folder(out, settings, [*rows, *learned.pictures])
    torch.manual_seed(recipe.seed)
    chain = Chain(Student(recipe.additions), course.network)
    stills = Supply(learned.photos, learned.references, fast, recipe.seed)
    fitting = JointFitting(chain, dark, course.draw(list(lessons.values())), stills, recipe.seed)
    with bar("training") as progress:
        for done, total in fitting.run(
            stages(recipe.stages, recipe.scale), len(lessons), checkpoints
        ):
            progress(done, total)

    graphs, found = checked(chain.student, aside, checkpoints, bar)
    if not even_if_worse:
        found.insist("Try a larger --scale, or `lowlux adapt`")
    course.network.cpu()
    judges_falls, falls = on_falls(course)
    card = CARD.format(
        **vars(recipe),
        clips=len(lessons),
        dark=len(dark),
        actions=", ".join(course.actions),
        photos=len(learned.photos),
        figures=found.words,
        falls=falls,
    )
    repertoire = Repertoire(
        outputs=course.outputs, actions=course.actions, judges_falls=judges_falls
    )
    write_folder(out, graphs | {PART: recogniser_graph(course.network)}, card, repertoire)
    shutil.rmtree(checkpoints)
    return found
