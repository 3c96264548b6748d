"""The training loop, for any source of examples. It can be stopped, and resumes where it was."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar, cast

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from lowlux.core.arrays import Floats
from lowlux.evaluate.curves import Epoch
from lowlux.train.actions.examples import Batch
from lowlux.train.checkpoints import Stateful, restore, save
from lowlux.train.muon import Muon

WARM_UP, WEIGHT_DECAY, MOST_GRADIENT = 0.05, 1e-4, 1.0
SMOOTHING = 0.01
AT_ONCE = 256

Network = TypeVar("Network", bound=torch.nn.Module)  # its first output is the logits
Draw = Callable[[Generator], Batch]
Prepare = Callable[[Network, int, Generator], None]  # for an epoch of that many steps
Validate = Callable[[Network], tuple[float, float]]  # the loss, and the share right


@dataclass(frozen=True)
class Schedule:
    """Training stops once `patience` epochs in a row have not lowered the validation loss.

    Without it the last epoch counts as the best, which suits examples that never repeat.
    """

    epochs: int
    steps: int
    learning_rate: float
    patience: int | None = None


def losses(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy, where any of the allowed answers is right."""
    return logits.logsumexp(-1) - logits.masked_fill(~allowed, -math.inf).logsumexp(-1)


@torch.no_grad()
def logits_of(network: torch.nn.Module, windows: Floats) -> Floats:
    parts = torch.from_numpy(windows).split(AT_ONCE)
    return torch.cat([network.eval()(part)[0] for part in parts]).numpy()


class Fitting(Generic[Network]):
    """`run` yields once per step. Afterwards `best` is the network of the best epoch."""

    def __init__(self, network: Network, schedule: Schedule, seed: int, checkpoint: Path) -> None:
        self._network, self._schedule, self._seed = network, schedule, seed
        self._checkpoint = checkpoint
        self._average = AveragedModel(
            network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / schedule.steps)
        )
        wide = [p for p in network.parameters() if p.dim() == 2 and min(p.shape) >= 64]
        rest = [p for p in network.parameters() if all(p is not matrix for matrix in wide)]
        self._optimisers = [
            Muon(wide, lr=0),
            torch.optim.AdamW(rest, weight_decay=WEIGHT_DECAY, fused=True),
        ]
        self.best = copy.deepcopy(network)
        self.epochs: list[Epoch] = []

    def run(
        self,
        draw: Draw,
        validate: Validate[Network] | None = None,
        prepare: Prepare[Network] | None = None,
    ) -> Iterator[int]:
        """Yields the steps done."""
        self.epochs = [Epoch(**epoch) for epoch in restore(self._checkpoint, self._parts) or ()]
        while not self._is_done:
            first = len(self.epochs) * self._schedule.steps
            if prepare:
                rng = np.random.default_rng([self._seed, first, 2])
                prepare(self._network, self._schedule.steps, rng)
            results = []
            for step in range(first, first + self._schedule.steps):
                results.append(self._step(step, draw))
                yield step + 1
            loss, right = np.mean(results, axis=0).tolist()
            averaged = cast(Network, self._average.module)
            self.epochs.append(Epoch(loss, right, *(validate(averaged) if validate else ())))
            if self.best_epoch == len(self.epochs):
                self.best.load_state_dict(averaged.state_dict())
            save(self._checkpoint, [vars(epoch) for epoch in self.epochs], self._parts)

    @property
    def best_epoch(self) -> int:
        """From 1."""
        if self._schedule.patience is None:
            return len(self.epochs)
        checked = [-(epoch.validation_loss or 0) for epoch in self.epochs]
        return max(range(len(checked)), key=lambda index: (checked[index], index)) + 1

    @property
    def _is_done(self) -> bool:
        done, schedule = len(self.epochs), self._schedule
        stale = done and schedule.patience and done - self.best_epoch >= schedule.patience
        return done >= schedule.epochs or bool(stale)

    def _step(self, step: int, draw: Draw) -> tuple[float, float]:
        # Each step has its own seed, so that a resumed run goes on as the whole one would have.
        rng = np.random.default_rng([self._seed, step])
        torch.manual_seed(rng.integers(2**32))
        batch = draw(rng)
        allowed = torch.from_numpy(batch.allowed)
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            logits = self._network.train()(torch.from_numpy(batch.windows))[0].float()
        loss = losses(logits, allowed).mean()
        (loss - SMOOTHING * logits.log_softmax(-1).mean()).backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), MOST_GRADIENT)
        done = (step + 1) / (self._schedule.epochs * self._schedule.steps)
        share = min(done / WARM_UP, 0.51 + 0.49 * math.cos(math.pi * done))
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = share * self._schedule.learning_rate
            optimiser.step()
            optimiser.zero_grad()
        self._average.update_parameters(self._network)
        return loss.item(), allowed.gather(1, logits.argmax(1, keepdim=True)).float().mean().item()

    @property
    def _parts(self) -> list[Stateful]:
        return [self._network, self._average, self.best, *self._optimisers]
