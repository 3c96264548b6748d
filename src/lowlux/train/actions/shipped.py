"""`lowlux train recogniser`: the recipe of the model that ships."""

import shutil
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from lowlux.action.recogniser import PART
from lowlux.analysis import Analyzer
from lowlux.core.actions import ACTIONS, FALL
from lowlux.core.errors import ConfigError
from lowlux.core.progress import Progress, ProgressBar
from lowlux.evaluate.action_labels import read_labelled, with_use
from lowlux.evaluate.curves import write_curves
from lowlux.evaluate.falls import read_clips
from lowlux.evaluate.pose_cache import cached_trails
from lowlux.models.trained import Repertoire, check_unused, write_folder
from lowlux.train.actions.encoding import Design
from lowlux.train.actions.examples import Batch, Stretch, TakeExamples
from lowlux.train.actions.fitting import Fitting, Schedule, logits_of, losses
from lowlux.train.actions.footage import action_stretches, fall_stretches
from lowlux.train.actions.graph import read_network, recogniser_graph
from lowlux.train.actions.mixture import SIMULATED_SHARES, Mixture
from lowlux.train.actions.network import ActionNetwork
from lowlux.train.actions.viewings import AtNight, training_viewings
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.motion.mocap import is_held_out, read_takes, with_more_strides, with_rests
from lowlux.train.motion.simulation import simulated_takes

POSE = "blazepose"  # its licence lets its skeletons go into weights that ship
TAKES, VALIDATION_EVERY, VALIDATION_WINDOWS = 6000, 40, 1000
EPOCHS, STEPS, LEARNING_RATE = 40, 300, 3e-3
TESTED_WINDOWS = 4000

CARD = """\
# lowlux action recogniser

LPAC-Net's Bi-LSTM with attention, {parameters:,} parameters. It reads 4.8 s of one person's joints
and box, from any pose model, and scores the actions in the table below. It cannot know `pour`: none
of its data shows that.

## Training
- Command: `lowlux train recogniser MOCAP --falls FALLS.csv --actions ARID.csv \
--out DIR --seed {seed} --scale {scale:g}{start}`
- {steps} steps, each on new windows through random cameras, bodies and errors.
- {simulated} takes simulated with MuJoCo, {simulated_falls} of them falls.
- {recorded} recorded takes. Their labels are model-labelled, and refined by geometry.
- Skeletons from `{pose}` in the train rows of {fall_clips} fall-study clips and \
{action_clips} dark action clips.
- Sources and licences: {credit}

## Figures
Windows of recorded subjects that it has not seen, through random cameras, lit and dark. These are
simulated views, and few subjects stand behind some rows. One CMU actor may have several subject
numbers, and so be on both sides.

| Action | Windows | Right |
|---|---|---|
{figures}

The effect on alarms, for the model that ships, is in docs/accuracy.md.

## Limits
Its falls are simulated or acted. It knows no children, wheelchairs or walking frames, and no camera
that looks straight down. It is one half of the fall decision, and no medical device.
"""


@dataclass(frozen=True)
class Sources:
    """Motion capture, tables of fall and action clips, and perhaps a model folder to go on from."""

    mocap: Path
    falls: Path
    actions: Path
    credit: str
    start: Path | None = None


def train_recogniser(
    sources: Sources, out: Path, seed: int, scale: float, bar: ProgressBar
) -> None:
    check_unused(out)
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    network = (
        read_network(sources.start) if sources.start else ActionNetwork(len(ACTIONS), Design())
    )
    if network.classify.out_features != len(ACTIONS):
        raise ConfigError(f"{sources.start}: has other actions than the shipped model")
    takes = read_takes(sources.mocap)
    recorded = [take for take in takes if not is_held_out(take)]
    with bar("finding poses") as progress:
        falls, actions, clip_counts = _footage(sources, progress)
    with bar("simulating") as progress:
        count, simulated = max(round(TAKES * scale), VALIDATION_EVERY), []
        for take in simulated_takes(count, seed, [t for t in recorded if FALL not in t.kind]):
            simulated.append(take)
            progress(len(simulated), count)
    aside, rng = count // VALIDATION_EVERY, np.random.default_rng([seed, 0, 1])
    validation = TakeExamples(simulated[:aside], SIMULATED_SHARES).draw(VALIDATION_WINDOWS, rng)
    mixture = Mixture(simulated[aside:], recorded, falls, actions)

    schedule = Schedule(
        EPOCHS, max(round(STEPS * scale), 1), LEARNING_RATE / (2 if sources.start else 1)
    )
    settings = seed, schedule, count, len(recorded), len(falls), len(actions), sources.start
    checkpoints = checkpoint_folder(out, settings)
    fitting = Fitting(network, schedule, seed, checkpoints / "run.pt")
    with bar("training") as progress:
        validate = partial(_loss_and_right, batch=validation)
        for step in fitting.run(mixture.draw, validate, mixture.search):
            progress(step, schedule.epochs * schedule.steps)

    unseen = [with_rests(with_more_strides(take)) for take in takes if is_held_out(take)]
    tested = TakeExamples(unseen, dict.fromkeys(ACTIONS, 1)).draw(TESTED_WINDOWS, rng)
    card = CARD.format(
        parameters=sum(parameter.numel() for parameter in fitting.best.parameters()),
        seed=seed,
        scale=scale,
        start=" --start-from EARLIER" * bool(sources.start),
        steps=schedule.epochs * schedule.steps,
        simulated=count,
        simulated_falls=Counter(take.kind for take in simulated)[FALL],
        recorded=len(recorded),
        pose=POSE,
        fall_clips=clip_counts[0],
        action_clips=clip_counts[1],
        credit=sources.credit,
        figures=_figures(fitting.best, tested),
    )
    write_curves(out, fitting.epochs)
    repertoire = Repertoire(outputs=ACTIONS, actions=ACTIONS, judges_falls=True)
    write_folder(out, {PART: recogniser_graph(fitting.best)}, card, repertoire)
    shutil.rmtree(checkpoints)


def _footage(
    sources: Sources, progress: Progress
) -> tuple[list[Stretch], list[Stretch], tuple[int, int]]:
    """The stretches of the fall clips and of the action clips, and how many clips each has."""
    falls = read_clips(sources.falls, "train")
    actions = with_use(read_labelled(sources.actions), "train", sources.actions)
    of_falls = [(c, v) for c in falls for v in (*training_viewings(c.path), AtNight(c.path))]
    of_actions = [(c.label, v) for c in actions for v in training_viewings(c.path)]
    viewings = [viewing for _, viewing in (*of_falls, *of_actions)]
    with Analyzer(POSE) as analyzer:
        trails = dict(zip(viewings, cached_trails(analyzer, viewings, progress), strict=True))
    return (
        [each for clip, viewing in of_falls for each in fall_stretches(clip, trails[viewing])],
        [
            each
            for label, viewing in of_actions
            for each in action_stretches(label, trails[viewing])
        ],
        (len(falls), len(actions)),
    )


def _loss_and_right(network: ActionNetwork, batch: Batch) -> tuple[float, float]:
    logits = logits_of(network, batch.windows)
    loss = losses(torch.from_numpy(logits), torch.from_numpy(batch.allowed)).mean().item()
    return loss, float(batch.allowed[range(len(batch)), logits.argmax(axis=1)].mean())


def _figures(network: ActionNetwork, batch: Batch) -> str:
    rows, clear = [], batch[batch.allowed.sum(axis=1) == 1]
    for index, action in enumerate(ACTIONS):
        part = clear[clear.allowed[:, index]]
        right = f"{_loss_and_right(network, part)[1]:.0%}" if len(part) else "no such subject"
        rows.append(f"| `{action}` | {len(part)} | {right} |")
    return "\n".join(rows)
