"""The training loop of `lowlux train joint`. It resumes where it was stopped."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from lowlux.action.clips import telling_span
from lowlux.action.trail import Trail
from lowlux.core.arrays import Flags
from lowlux.train.actions.examples import Batch
from lowlux.train.actions.fitting import Draw, losses
from lowlux.train.actions.lessons import OWN
from lowlux.train.adapt.student import teacher_on
from lowlux.train.adapt.supply import Supply
from lowlux.train.device import best_device
from lowlux.train.joint import stages
from lowlux.train.joint.chain import Chain, Reread, Window
from lowlux.train.joint.clips import Glimpse
from lowlux.train.joint.stages import Stage
from lowlux.train.steps import counted_steps

# Of each batch's windows, some pass through the pose network, with some frames of each.
CPU_COUNTS, GPU_COUNTS = (3, 2, 4), (16, 8, 32)  # those windows, their frames, and labelled stills


@dataclass(frozen=True, eq=False)
class DarkClip:
    trail: Trail
    allowed: Flags
    glimpses: Sequence[Glimpse]


class JointFitting:
    def __init__(
        self, chain: Chain, clips: Sequence[DarkClip], draw: Draw, stills: Supply, seed: int
    ) -> None:
        self._device = best_device()
        self._chain, self._teacher = chain.to(self._device), teacher_on(self._device)
        self._clips, self._draw, self._stills, self._seed = clips, draw, stills, seed
        self._counts = CPU_COUNTS if self._device.type == "cpu" else GPU_COUNTS

    def state_dict(self) -> list[Tensor]:
        return [torch.from_numpy(clip.trail.rows) for clip in self._clips]

    def load_state_dict(self, state: list[Tensor]) -> None:
        for clip, rows in zip(self._clips, state, strict=True):
            clip.trail.rows[:] = rows.numpy()

    def run(self, plan: Sequence[Stage], clips: int, folder: Path) -> Iterator[tuple[int, int]]:
        """Yields the steps done, and their total. An epoch is as many windows as `clips`."""
        lengths = [max(math.ceil(stage.epochs * clips / stage.batch), 1) for stage in plan]
        for number, (stage, steps) in enumerate(zip(plan, lengths, strict=True)):
            first, checkpoint = sum(lengths[:number]), folder / f"stage-{number}.pt"
            optimiser = self._begin(stage)
            for step in counted_steps(steps, checkpoint, (self._chain, optimiser, self)):
                self._step(stage, optimiser, first + step, (step + 0.5) / steps * stage.epochs)
                yield first + step + 1, sum(lengths)

    def class_loss(self, rng: Generator) -> tuple[Tensor, Reread]:
        """Of windows whose frames pass through the whole chain; and those windows."""
        chosen = [self._clips[n] for n in rng.integers(len(self._clips), size=self._counts[0])]
        read = self._chain.reread([self._window(clip, rng) for clip in chosen])
        return self._cross_entropy(read.rows, np.array([clip.allowed for clip in chosen])), read

    def _begin(self, stage: Stage) -> torch.optim.Optimizer:
        parts, recogniser = self._chain.parts(), self._chain.recogniser
        for name, parameters in parts.items():
            for parameter in parameters:
                parameter.requires_grad_(name in stage.parts)
        recogniser.train().dropout.p = stage.dropout
        freed = [p for name in stage.parts for p in parts[name]]
        late = set(self._chain.student.pose.late())
        groups = [p for p in freed if p in late], [p for p in freed if p not in late]
        return torch.optim.AdamW(
            [{"params": each} for each in (*groups, recogniser.parameters())],
            weight_decay=stage.weight_decay,
        )

    def _step(
        self, stage: Stage, optimiser: torch.optim.Optimizer, step: int, epoch: float
    ) -> None:
        rng, count = np.random.default_rng([self._seed, step]), self._counts[2]
        torch.manual_seed(rng.integers(2**32))
        live, read = self.class_loss(rng)
        cached = Batch.joined([self._draw(rng) for _ in range(stage.batch // OWN)])
        recalled = self._cross_entropy(
            torch.from_numpy(cached.windows).to(self._device), cached.allowed
        )
        classes = recalled.lerp(live, self._counts[0] / stage.batch)
        stills = self._stills.batch(step, count, self._device)
        pose = self._chain.student.loss(stills, self._teacher) + read.doubt
        optimiser.zero_grad()
        total = stages.POSE_WEIGHT * pose + stages.CLASS_WEIGHT * classes
        (total + stages.ENHANCEMENT_WEIGHT * read.enhancement).backward()
        windows, frames, _ = self._counts
        rates = (
            stage.late_rate_for(windows * frames + count),
            stage.pose_rate,
            stage.recogniser_rate,
        )
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            torch.nn.utils.clip_grad_norm_(group["params"], stages.MOST_GRADIENT)
            group["lr"] = rate * stage.share_of_rates(epoch)
        optimiser.step()

    def _window(self, clip: DarkClip, rng: Generator) -> Window:
        times_s = clip.trail.times_s
        ends = [g for g in clip.glimpses if times_s[g.row] >= telling_span(clip.trail)[0]]
        last = ends[rng.integers(len(ends))] if ends else clip.glimpses[-1]
        whole = Window(clip.trail, float(times_s[last.row]), ())
        within = [g for g in clip.glimpses if g.row <= last.row and whole.step_of(g) >= 0]
        chosen = rng.permutation(len(within))[: self._counts[1]]
        return Window(clip.trail, whole.end_s, [within[index] for index in chosen])

    def _cross_entropy(self, rows: Tensor, allowed: Flags) -> Tensor:
        return losses(
            self._chain.recogniser(rows)[0], torch.from_numpy(allowed).to(rows.device)
        ).mean()
