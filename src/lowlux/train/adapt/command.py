"""`lowlux adapt`: from a site's footage to a model folder, if that sees better."""

import logging
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import torch

from lowlux.core.errors import ModelError
from lowlux.core.progress import ProgressBar
from lowlux.models.trained import check_unused, write_folder
from lowlux.train.adapt import review
from lowlux.train.adapt.check import Comparison, checked
from lowlux.train.adapt.material import Material, Sources, gather
from lowlux.train.adapt.student import Student
from lowlux.train.adapt.supply import Supply, prepared
from lowlux.train.adapt.tuning import tune
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.pose.network import Additions
from lowlux.train.synthesis.design import Design

log = logging.getLogger(__name__)

SHEET = "darkness.png"
REVIEWED = 24  # examples

CARD = """\
# YOLO11n-pose, adapted to a site's darkness by lowlux

Lit frames go to the stock network. Dark ones go to this denoiser and to `pose-night.onnx`.
Use the folder with `--pose`, or as a camera's `pose`.

## Training
- {minutes:g} minutes with seed {seed}, on {photos} lit pictures and {references} dark references.
- Synthesis: `{method}`. {sheet} shows it beside the real darkness. {joints}
- LPAC-Net's low-light blocks: {low_light}. Keypoint decoder: {decoder}.

## Figures
{figures}

## Limits
It is for the cameras that the references came from, at their present settings. It derives from
Ultralytics' weights, so it is under AGPL-3.0, and it may reveal something of the footage.
"""


@dataclass(frozen=True)
class Recipe:
    minutes: float = 30
    seed: int = 0
    design: Design = field(default_factory=Design)
    additions: Additions = field(default_factory=Additions)


def adapt(
    sources: Sources, out: Path, recipe: Recipe, bar: ProgressBar, *, even_if_worse: bool = False
) -> Comparison:
    """Raises `ModelError`, and leaves no model, unless it does better than the stock one."""
    check_unused(out)
    learned, aside = gather(sources, recipe.seed, bar)
    checkpoints = checkpoint_folder(out, recipe, learned.pictures)
    student, joints = trained(learned, out, checkpoints, recipe, bar)
    graphs, found = checked(student, aside, checkpoints, bar)
    if not even_if_worse:
        found.insist(f"Look at {out / SHEET}, and try more --minutes or more footage")
    card = CARD.format(
        **vars(recipe),
        photos=len(learned.photos),
        references=len(learned.references),
        method=recipe.design.method,
        sheet=SHEET,
        joints=joints,
        low_light="yes" if recipe.additions.low_light else "no",
        decoder=recipe.additions.decoder or "none",
        figures=found.words,
    )
    write_folder(out, graphs, card)
    shutil.rmtree(checkpoints)
    return found


def trained(
    material: Material, out: Path, checkpoints: Path, recipe: Recipe, bar: ProgressBar
) -> tuple[Student, str]:
    """And what became of the labelled joints, in words."""
    supply, seconds = prepared(
        material.photos,
        material.references,
        recipe.design,
        60 * recipe.minutes,
        checkpoints,
        recipe.seed,
        bar,
    )
    joints = _reviewed(supply, out / SHEET)
    torch.manual_seed(recipe.seed)
    student = Student(recipe.additions)
    with bar("tuning") as progress:
        for share in tune(student, supply, seconds, checkpoints / "student.pt"):
            progress(share, 1)
    return student, joints


def _reviewed(supply: Supply, sheet: Path) -> str:
    numbers = range(min(len(supply.stock) or REVIEWED, REVIEWED))
    examples = list(map(supply.example, numbers))
    review.write_sheet(sheet, examples, list(map(supply.reference, numbers)))
    stayed, told = review.joints_in_place(examples)
    words = f"Of {told} joints that can be told in it, {stayed} are where their labels say."
    if review.have_moved(stayed, told):
        raise ModelError(
            f"the synthesis moves or erases people, so nothing was learned. {words} See {sheet}"
        )
    log.info("%s shows the synthetic darkness. %s", sheet, words)
    return words
