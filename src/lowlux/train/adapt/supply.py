"""Examples by number: made as they are needed, or beforehand where the synthesis is slow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lowlux.core.progress import ProgressBar
from lowlux.train.adapt.examples import (
    Batch,
    Example,
    batch_of,
    crop_of,
    darkened,
    framing_for,
    sometimes_hidden,
)
from lowlux.train.device import best_device
from lowlux.train.pictures.photo import Photo
from lowlux.train.steps import timed_steps
from lowlux.train.synthesis.design import Design
from lowlux.train.synthesis.ella import ella
from lowlux.train.synthesis.fast import fast
from lowlux.train.synthesis.reference import Reference, Synthesis

LCIM_SHARE, STOCKING_SHARE = 0.3, 0.55  # of the time


@dataclass
class Supply:
    """`stock` holds the dark pictures of the first examples. If there are any, they are reused."""

    photos: Sequence[Photo]
    references: Sequence[Reference]
    synthesis: Synthesis
    seed: int
    stock: list[Tensor] = field(default_factory=list)

    def reference(self, number: int) -> Reference:
        rng = np.random.default_rng([self.seed, number, 1])
        return self.references[int(rng.integers(len(self.references)))]

    def made(self, number: int) -> Example:
        rng = np.random.default_rng([self.seed, number])
        return darkened(self._crop(rng), self.reference(number), self.synthesis, rng)

    def example(self, number: int) -> Example:
        if not self.stock:
            return self.made(number)
        number %= len(self.stock)
        crop = self._crop(np.random.default_rng([self.seed, number]))
        return Example(crop, self.stock[number].numpy(), self.reference(number).is_video)

    def batch(self, step: int, count: int, device: torch.device) -> Batch:
        lessons = map(self._lesson, range(step * count, (step + 1) * count))
        return batch_of(list(lessons), framing_for(self.references).shown, device)

    def state_dict(self) -> list[Tensor]:
        return self.stock

    def load_state_dict(self, state: list[Tensor]) -> None:
        self.stock = state

    def _lesson(self, number: int) -> Example:
        example, rng = self.example(number), np.random.default_rng([self.seed, number, 2])
        return replace(example, dark=sometimes_hidden(example, rng))

    def _crop(self, rng: np.random.Generator) -> Photo:
        photo = self.photos[int(rng.integers(len(self.photos)))]
        return crop_of(photo, rng, framing_for(self.references))


def prepared(
    photos: Sequence[Photo],
    references: Sequence[Reference],
    design: Design,
    seconds: float,
    checkpoints: Path,
    seed: int,
    bar: ProgressBar,
) -> tuple[Supply, float]:
    """Also gives the seconds that are left for tuning."""
    if design.method != "udapose":
        return Supply(
            photos, references, {"fast": fast, "ella": ella}[design.method], seed
        ), seconds
    from lowlux.train.synthesis.diffusion import StyleTransfer
    from lowlux.train.synthesis.udapose import Udapose, stable_diffusion_vae

    device, folder = best_device(), design.stable_diffusion
    transfer = StyleTransfer.load(folder, device) if folder else None
    torch.manual_seed(seed)
    synthesis = Udapose(stable_diffusion_vae(), design, transfer, device)
    with bar("training LCIM") as progress:
        for share, _ in synthesis.fit(
            references, LCIM_SHARE * seconds, checkpoints / "lcim.pt", seed
        ):
            progress(share, 1)
    supply = Supply(photos, references, synthesis, seed)
    with bar("synthesising") as progress:
        for number, share in timed_steps(
            STOCKING_SHARE * seconds, checkpoints / "dark.pt", [supply]
        ):
            supply.stock.append(torch.from_numpy(supply.made(number).dark))
            progress(share, 1)
    return supply, (1 - LCIM_SHARE - STOCKING_SHARE) * seconds
