"""UDAPose's synthesis: the lit picture's latent in a reference's style, with its noise."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from diffusers import AutoencoderKL
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor

from lowlux.core.arrays import Floats, Pixels
from lowlux.models.folder import obtain
from lowlux.models.sources import VAE_WEIGHTS
from lowlux.train.steps import timed_steps
from lowlux.train.synthesis.design import Design
from lowlux.train.synthesis.diffusion import StyleTransfer, with_statistics_of
from lowlux.train.synthesis.filters import AIN_MEAN, STYLE_MEAN, high_passed, matched, normalised
from lowlux.train.synthesis.lcim import Injector, reconstruction_loss
from lowlux.train.synthesis.reference import Reference, patch_of

LATENT_SCALE = 0.18215
TRAINING_MEANS = (0.3, 0.5)
CPU_CROPS, GPU_CROPS = (1, 48), (8, 256)  # how many in a step, and their side
RATE = 4e-6  # at the authors' width. A narrower one takes larger steps
OLD_NAMES = {"query": "to_q", "key": "to_k", "value": "to_v", "proj_attn": "to_out.0"}


def stable_diffusion_vae() -> Any:
    with torch.device("meta"):
        vae = AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            block_out_channels=(128, 256, 512, 512),
            layers_per_block=2,
        )
    weights = {
        re.sub("|".join(OLD_NAMES), lambda old: OLD_NAMES[old[0]], name): tensor
        for name, tensor in load_file(obtain("vae") / VAE_WEIGHTS).items()
    }
    vae.load_state_dict(weights, assign=True)
    return vae


class Udapose:
    """Without a `transfer`, the latent only takes on the style's mean and spread."""

    def __init__(
        self, vae: Any, design: Design, transfer: StyleTransfer | None, device: torch.device
    ) -> None:
        self._injector = Injector(vae, design.lcim_width, design.lcim_scales).to(device)
        self._design, self._transfer, self._device = design, transfer, device

    def fit(
        self, references: Sequence[Reference], seconds: float, checkpoint: Path, seed: int
    ) -> Iterator[tuple[float, float]]:
        """LCIM learns to give references back. Yields the share done, and the loss."""
        merges, injector = self._injector.merges, self._injector
        if not merges:
            return
        count, side = CPU_CROPS if self._device.type == "cpu" else GPU_CROPS
        optimiser = torch.optim.AdamW(merges.parameters())
        for step, share in timed_steps(seconds, checkpoint, [merges, optimiser]):
            rng = np.random.default_rng([seed, step])
            chosen = [references[index] for index in rng.integers(len(references), size=count)]
            patches = [
                self._lifted(
                    patch_of(each.picture, (side, side), rng), rng.uniform(*TRAINING_MEANS)
                )
                for each in chosen
            ]
            goal = self._as_input(patches)
            output = injector(injector.latent(goal), self._as_input(list(map(self._fine, patches))))
            (loss := reconstruction_loss(output, goal)).backward()
            optimiser.param_groups[0]["lr"] = RATE / self._design.lcim_width * (1 - share)
            optimiser.step()
            optimiser.zero_grad()
            yield share, loss.item()

    @torch.no_grad()
    def __call__(self, lit: Pixels, reference: Reference, rng: Generator) -> Floats:
        patch, injector = patch_of(reference.picture, lit.shape, rng), self._injector
        pictures = self._as_input([lit.astype(np.float32), self._lifted(patch, STYLE_MEAN)])
        content, style = (LATENT_SCALE * injector.latent(pictures)).chunk(2)
        latent = (self._transfer or with_statistics_of)(content, style) / LATENT_SCALE
        detail = self._as_input([self._fine(self._lifted(patch, AIN_MEAN))])
        output = injector(latent, detail)[0].permute(1, 2, 0).cpu().numpy()
        return matched(output.mean(2, keepdims=True) if reference.is_video else output, patch)

    def _lifted(self, patch: Floats, mean: float) -> Floats:
        return normalised(patch, mean) if self._design.ain else patch

    def _fine(self, patch: Floats) -> Floats:
        return high_passed(patch) if self._design.dhf else patch

    def _as_input(self, pictures: Sequence[Floats]) -> Tensor:
        rgb = np.stack([np.broadcast_to(each, (*each.shape[:2], 3)) for each in pictures])
        return torch.from_numpy(rgb).float().permute(0, 3, 1, 2).to(self._device) / 127.5 - 1
