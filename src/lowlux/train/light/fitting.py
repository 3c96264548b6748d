"""The training loops of the denoiser and the curve network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lowlux.core.arrays import Pixels
from lowlux.train.light.curve import CurveNetwork, curve_loss
from lowlux.train.light.dark_pairs import SIDE, DarkPair, dark_pair
from lowlux.train.light.denoiser import Denoiser
from lowlux.train.light.features import FeatureLoss
from lowlux.train.muon import Muon, split_kernels
from lowlux.train.steps import counted_steps

BATCH, CROP = 8, 96
PIXEL_WEIGHT = 2.0  # beside the feature loss, which alone would paint fine patterns
WARM_UP = 0.03

Loss = Callable[[np.random.Generator], Tensor]


@dataclass(frozen=True)
class Schedule:
    """How many examples are made, and how many steps each phase takes."""

    pairs: int = 6000
    pixel_steps: int = 5000
    feature_steps: int = 8000
    curve_steps: int = 1500

    def scaled(self, share: float) -> "Schedule":
        return Schedule(*(max(round(count * share), 2) for count in vars(self).values()))

    @property
    def total(self) -> int:
        return sum(vars(self).values())


class LightFitting:
    """`run` yields how many examples and steps are done, and resumes from what `folder` holds."""

    def __init__(self, features: FeatureLoss, folder: Path, schedule: Schedule, seed: int) -> None:
        torch.manual_seed(seed)
        self.denoiser, self.curve = Denoiser(), CurveNetwork()
        self._features, self._folder, self._schedule, self._seed = features, folder, schedule, seed
        self._pairs: list[DarkPair] = []

    def run(self, photos: Sequence[Pixels]) -> Iterator[int]:
        schedule, done = self._schedule, self._schedule.pairs
        for number in range(schedule.pairs):
            self._pairs.append(dark_pair(photos, np.random.default_rng([self._seed, number])))
            yield number + 1
        # Pixels first: those steps cost a fifth as much.
        for phase, network, loss, steps, rate in (
            ("pixels", self.denoiser, self._pixel_loss, schedule.pixel_steps, 3e-3),
            ("features", self.denoiser, self._feature_loss, schedule.feature_steps, 1.5e-3),
            ("curve", self.curve, self._curve_loss, schedule.curve_steps, 3e-3),
        ):
            yield from (done + step for step in self._fit(phase, network, loss, steps, rate))
            done += steps

    def _pixel_loss(self, rng: np.random.Generator) -> Tensor:
        _, lifted, clean = self._batch(rng)
        return functional.l1_loss(self.denoiser(lifted), clean)

    def _feature_loss(self, rng: np.random.Generator) -> Tensor:
        _, lifted, clean = self._batch(rng)
        output = self.denoiser(lifted)
        loss: Tensor = self._features(output, clean)
        return loss + PIXEL_WEIGHT * functional.l1_loss(output, clean)

    def _curve_loss(self, rng: np.random.Generator) -> Tensor:
        """It learns to work alone on a camera's frames, and also after the gain and denoiser."""
        raw, _, clean = self._batch(rng)
        pictures = torch.cat([raw[: BATCH // 2 + 1], clean[BATCH // 2 + 1 :]])
        return curve_loss(pictures, self.curve.curves(pictures))

    def _batch(self, rng: np.random.Generator) -> tuple[Tensor, ...]:
        crops = []
        for index in rng.integers(len(self._pairs), size=BATCH):
            pair, (top, left) = self._pairs[index], rng.integers(SIDE - CROP + 1, size=2)
            versions = np.stack([pair.raw, pair.lifted, pair.clean])
            crop = versions[:, top : top + CROP, left : left + CROP]
            crops.append(crop[:, :: rng.choice([1, 1, 1, -1]), :: rng.choice([1, -1])])
        return (torch.from_numpy(np.stack(crops, 1)).permute(0, 1, 4, 2, 3) / 255).unbind()

    def _fit(
        self, phase: str, network: nn.Module, loss: Loss, steps: int, rate: float
    ) -> Iterator[int]:
        kernels, others = split_kernels(list(network.parameters()))
        optimisers = Muon(kernels, rate), torch.optim.Adam(others, rate)
        parts: list[nn.Module | torch.optim.Optimizer] = [network, *optimisers]
        for before in counted_steps(steps, self._folder / f"{phase}.pt", parts):
            step = before + 1
            network.zero_grad()
            # Seeded by the step, so that a resumed run sees the same batches.
            rng = np.random.default_rng([self._seed, step, *phase.encode()])
            torch.autograd.backward(loss(rng))
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            share = step / (steps + 1)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(share / WARM_UP, 1 - share)
                optimiser.step()
            yield step
