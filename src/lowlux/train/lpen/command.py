"""`lowlux train lpen`: from labelled pictures, or footage and a teacher, to a model folder."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import torch

from lowlux.analysis import Analyzer
from lowlux.core.progress import Progress, ProgressBar
from lowlux.evaluate.pose import AP_MIN_SCORE, PoseScore, score_poses
from lowlux.models.trained import LPEN_PART, LpenSettings, check_unused, write_folder
from lowlux.pose.lpen.estimator import LEAST_PCK
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.lpen.examples import Collages, zoom_for
from lowlux.train.lpen.fitting import FRESH_RATE, TRAINED_RATE, fit
from lowlux.train.lpen.graph import lpen_graph, read_network
from lowlux.train.lpen.mannequin import simulated_poses
from lowlux.train.lpen.material import Sources, gather
from lowlux.train.lpen.start import fresh_network
from lowlux.train.pictures.aside import divided_photos
from lowlux.train.pictures.photo import Photo, as_labels, evenly

WIDTH = 0.375
PHOTOS_A_MINUTE, FEWEST_PHOTOS = 50, 40  # from the teacher
TAKES_A_MINUTE, MOST_TAKES = 8, 1000  # for the mannequins
ASIDE_SHARE, MOST_CHECKED = 0.08, 100
CHECKING_S, LEAST_SHARE = 45, 0.3  # of the time, for training

CARD = """\
# LPEN, trained by lowlux

A bottom-up pose network of width {width:g}, with {parameters:,} parameters. Use the folder with
`--pose`, or as a camera's `pose`.

## Training
- {minutes:g} minutes with seed {seed}, from {start}, on {photos} pictures.
- Labels: {labels}.
- The pictures' source and licence: {credit}

## Figures
{figures}

## Limits
It knows the rooms, angles and light of its pictures, and no others: train it again when a camera
moves. Try it with `lowlux evaluate falls` before anyone relies on it.
"""


@dataclass(frozen=True)
class Recipe:
    """A network that goes on from `start_from` has that one's width."""

    minutes: float = 40
    width: float = WIDTH
    seed: int = 0
    start_from: Path | None = None
    credit: str = "not stated"


def train_lpen(sources: Sources, out: Path, recipe: Recipe, bar: ProgressBar) -> str:
    """Returns how it does on pictures that were set aside, in words."""
    began_s, all_s = monotonic(), 60 * recipe.minutes
    check_unused(out)
    torch.manual_seed(recipe.seed)
    network = read_network(recipe.start_from) if recipe.start_from else fresh_network(recipe.width)
    wanted = max(round(PHOTOS_A_MINUTE * recipe.minutes), FEWEST_PHOTOS)
    photos, labels = gather(sources, wanted, bar)
    learned, aside = divided_photos(photos, ASIDE_SHARE, recipe.seed)
    checkpoints = checkpoint_folder(out, recipe, [photo.pixels for photo in learned])

    zoom, rate = zoom_for(learned), TRAINED_RATE if recipe.start_from else FRESH_RATE
    takes = min(math.ceil(TAKES_A_MINUTE * recipe.minutes), MOST_TAKES)
    collages = Collages(learned, simulated_poses(takes, recipe.seed), zoom)
    seconds = max(all_s - (monotonic() - began_s) - CHECKING_S, LEAST_SHARE * all_s)
    with bar("training") as progress:
        for share in fit(network, collages, rate, recipe.seed, seconds, checkpoints / "run.pt"):
            progress(share, 1)

    settings = LpenSettings(width=network.width, zoom=zoom)
    with bar("checking") as progress:
        graphs = {LPEN_PART: lpen_graph(network).SerializeToString()}
        write_folder(checkpoints / "candidate", graphs, "", lpen=settings)
        score = _scored(checkpoints / "candidate", evenly(aside, MOST_CHECKED), progress)
    card = CARD.format(
        **vars(recipe) | {"width": network.width},
        parameters=sum(parameter.numel() for parameter in network.parameters()),
        start=f"`{recipe.start_from.resolve().name}`" if recipe.start_from else "scratch",
        photos=len(learned),
        labels=labels,
        figures=_in_words(score),
    )
    write_folder(out, graphs, card, lpen=settings.model_copy(update={"pck": score.pck}))
    shutil.rmtree(checkpoints)
    return _in_words(score)


def _scored(folder: Path, photos: Sequence[Photo], progress: Progress) -> PoseScore:
    found = {}
    with Analyzer(folder) as analyzer:
        for done, photo in enumerate(photos):
            progress(done, len(photos))
            found[as_labels(photo)] = analyzer.poses_in(photo.pixels, AP_MIN_SCORE, "none")
    return score_poses(found)


def _in_words(score: PoseScore) -> str:
    pck = "unknown" if score.pck is None else f"{score.pck}%"
    words = f"On {score.images} pictures that were set aside, PCK is {pck} and AP is {score.ap}."
    if (score.pck or 0) >= LEAST_PCK:
        return words
    return f"{words} That is TOO WEAK for alarms; give it more --minutes, or more footage."
