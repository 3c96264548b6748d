"""The training loop of `lowlux train lpen`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn

from lowlux.train.device import best_device, lay_out
from lowlux.train.lpen.examples import Collages
from lowlux.train.lpen.maps import masked_loss
from lowlux.train.lpen.network import LpenNetwork
from lowlux.train.lpen.start import fold_norms
from lowlux.train.muon import Muon
from lowlux.train.steps import timed_steps

CPU_BATCH, GPU_BATCH = 1, 4  # collages
FRESH_RATE, TRAINED_RATE = 8e-3, 2e-4
WARM_UP, COOLING = 0.02, 0.7  # shares of the time
WEIGHT_DECAY = 0.1


def fit(
    network: LpenNetwork,
    collages: Collages,
    rate: float,
    seed: int,
    seconds: float,
    checkpoint: Path,
) -> Iterator[float]:
    """Yields the share done."""
    device = best_device()
    count = CPU_BATCH if device.type == "cpu" else GPU_BATCH
    lay_out(network.to(device).train(), torch.channels_last)
    kernels = [p for p in network.parameters() if p.ndim == 4 and p.shape[1] > 3]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    rates = {
        Muon(kernels, rate): rate,
        torch.optim.Adam(others, betas=(0.9, 0.99), fused=True): rate / 2,
    }
    for step, share in timed_steps(seconds, checkpoint, [network, *rates]):
        rng = np.random.default_rng([seed, step])
        images, drawn = (
            torch.from_numpy(np.stack(each)).to(device, memory_format=torch.channels_last)
            for each in zip(*(collages.make(rng) for _ in range(count)), strict=True)
        )
        network.zero_grad()
        masked_loss(network.stages(images), drawn).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        pace = min(share / WARM_UP, (1 - share) / COOLING, 1)
        for optimiser, most in rates.items():
            optimiser.param_groups[0]["lr"] = pace * most
            optimiser.step()
        for kernel in kernels:
            kernel.data.mul_(1 - pace * rate * WEIGHT_DECAY)
        yield share
    lay_out(network.cpu(), torch.contiguous_format)
    fold_norms(network)
