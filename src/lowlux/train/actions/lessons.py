"""Teaches a network the actions of labelled trails, with or without the shipped model's start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import softmax

from lowlux.action.clips import clip_windows, pooled, telling_span
from lowlux.action.recogniser import SHIPPED
from lowlux.action.trail import Trail
from lowlux.core.actions import ACTIONS, FALL, NONE
from lowlux.core.arrays import Floats
from lowlux.evaluate.curves import Epoch
from lowlux.train.actions.encoding import Design
from lowlux.train.actions.examples import Batch, ClipExamples, Stretch, TakeExamples
from lowlux.train.actions.fitting import Draw, Fitting, Schedule, logits_of
from lowlux.train.actions.graph import read_network
from lowlux.train.actions.network import ActionNetwork

OWN, REHEARSED = 32, 12  # windows in a batch
DROPOUT = 0.3
LEAST_STEPS = 20  # in an epoch
FINE_TUNING, FROM_SCRATCH = Schedule(12, 0, 3e-4, patience=5), Schedule(30, 0, 3e-3, patience=10)
ALIKE = 0.25  # the shipped model's mean score for one of its actions, on clips of a new one
HEAD_START = 2.0  # in logits, for a new action over the known ones that it is made of
SAMPLED_CLIPS = 50
LEAST_SCORE = 0.05
UNCHANGED = Design()


@dataclass(frozen=True, eq=False)
class Lesson:
    """One clip's label, and its trail as filmed followed by those of its augmented copies."""

    label: str
    trails: Sequence[Trail]
    is_only_mirrored: bool = False  # nobody was found in it as filmed


def clip_scores(
    network: ActionNetwork,
    trails: Sequence[Trail],
    outputs: tuple[str, ...],
    actions: tuple[str, ...],
) -> Floats:
    """(clips, actions), as `classify` would score them."""
    windows = [np.array(list(clip_windows(trail))) for trail in trails]
    logits = logits_of(network, np.concatenate(windows))
    each = np.split(logits, np.cumsum([len(part) for part in windows])[:-1])
    return np.array([pooled(part, outputs, actions) for part in each])


class Course:
    """The network keeps an output for each shipped action, and rehearses those on simulated takes.

    Else it would call whatever it sees one of the few actions that it was taught.
    """

    def __init__(
        self,
        lessons: Sequence[Lesson],
        rehearsal: TakeExamples | None,
        seed: int,
        *,
        from_scratch: bool = False,
        design: Design = UNCHANGED,
    ) -> None:
        self.actions = tuple(sorted({lesson.label for lesson in lessons}))
        self.outputs = (*ACTIONS, *(action for action in self.actions if action not in ACTIONS))
        self._lessons, self._rehearsal, self._seed = lessons, rehearsal, seed
        self._from_scratch, self._design = from_scratch, design
        self._shipped = read_network(SHIPPED)
        self._likeness = np.reshape(
            [self._as_shipped(action) for action in self.outputs[len(ACTIONS) :]],
            (-1, len(ACTIONS)),
        )
        steps = max(LEAST_STEPS, 2 * len(lessons) // OWN)
        self.schedule = replace(FROM_SCRATCH if from_scratch else FINE_TUNING, steps=steps)
        self.network = self._new_network()
        self.epochs: list[Epoch] = []
        self.best_epoch = 0

    def run(self, aside: Sequence[bool], checkpoints: Path) -> Iterator[float]:
        """Yields the share done. Lessons set `aside` say when to stop, and are then learned too."""
        schedule, total = self.schedule, self.schedule.epochs * self.schedule.steps
        stop_at, rounds = schedule.epochs, 1 + any(aside)
        if any(aside):
            marked = list(zip(self._lessons, aside, strict=True))
            kept, checked = (
                [each for each, mark in marked if mark == side] for side in (False, True)
            )
            trial = Fitting(self._new_network(), schedule, self._seed, checkpoints / "trial.pt")
            for step in trial.run(
                self.draw(kept), lambda network: self._validate(network, checked)
            ):
                yield step / total / rounds
            stop_at, self.epochs = trial.best_epoch, trial.epochs
        schedule = replace(schedule, epochs=stop_at)
        final = Fitting(self._new_network(), schedule, self._seed, checkpoints / "final.pt")
        for step in final.run(self.draw(self._lessons)):
            yield (rounds - 1 + step / stop_at / schedule.steps) / rounds
        self.network, self.epochs, self.best_epoch = (
            final.best,
            self.epochs or final.epochs,
            stop_at,
        )

    def _as_shipped(self, action: str) -> Floats:
        """The shipped model's mean scores on the clips of one action."""
        trails = [lesson.trails[0] for lesson in self._lessons if lesson.label == action]
        windows = np.array([next(clip_windows(trail)) for trail in trails[:SAMPLED_CLIPS]])
        return np.asarray(softmax(logits_of(self._shipped, windows), axis=1).mean(axis=0))

    def _new_network(self) -> ActionNetwork:
        torch.manual_seed(self._seed)
        network = ActionNetwork(len(self.outputs), self._design, DROPOUT)
        if not self._from_scratch:
            weights = self._shipped.state_dict()
            # A new action starts as the blend of the known ones that its clips are taken for.
            blend = torch.from_numpy(np.vstack([np.eye(len(ACTIONS)), self._likeness])).float()
            new = {name: blend @ weights[name] for name in ("classify.weight", "classify.bias")}
            new["classify.bias"][len(ACTIONS) :] += HEAD_START
            network.load_state_dict(weights | new)
        return network

    def draw(self, lessons: Sequence[Lesson]) -> Draw:
        own = ClipExamples(
            [
                Stretch(trail, telling_span(trail), np.isin(self.outputs, each.label), each.label)
                for each in lessons
                for trail in each.trails
            ]
        )
        # A new action may be a known one by another name, which rehearsal must not contradict.
        alike = (self._likeness >= ALIKE) & ~np.isin(ACTIONS, (NONE, FALL))

        def draw(rng: Generator) -> Batch:
            if self._rehearsal is None:
                return own.draw(OWN, rng)
            known = self._rehearsal.draw(REHEARSED, rng)
            allowed = np.hstack([known.allowed, known.allowed @ alike.T])
            return Batch.joined([own.draw(OWN, rng), Batch(known.windows, allowed)])

        return draw

    def _validate(self, network: ActionNetwork, lessons: Sequence[Lesson]) -> tuple[float, float]:
        """Against all outputs, as events need: the best of a few may still score low."""
        trails = [lesson.trails[0] for lesson in lessons]
        scores = clip_scores(network, trails, self.outputs, self.outputs)
        scores = scores[:, [self.outputs.index(action) for action in self.actions]]
        truths = [self.actions.index(lesson.label) for lesson in lessons]
        # The floor keeps a few confident mistakes from outweighing many clips that come right.
        loss = -np.log(LEAST_SCORE + (1 - LEAST_SCORE) * scores[range(len(lessons)), truths]).mean()
        return float(loss), float((scores.argmax(axis=1) == truths).mean())
