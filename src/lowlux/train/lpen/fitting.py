"""The training loop of `lowlux train lpen`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from lowlux.train.device import best_device, lay_out
from lowlux.train.lpen.examples import Collages
from lowlux.train.lpen.maps import masked_loss
from lowlux.train.lpen.network import LpenNetwork
from lowlux.train.lpen.start import fold_norms
from lowlux.train.muon import Muon
from lowlux.train.steps import timed_steps

MOST_COLLAGES = 8  # in a step
FRESH_RATE, TRAINED_RATE = 1e-2, 2e-4
WARM_UP, COOLING = 0.02, 0.7  # shares of the time
WEIGHT_DECAY = 0.05


def fit(
    network: LpenNetwork,
    collages: Collages,
    rate: float,
    seed: int,
    seconds: float,
    checkpoint: Path,
) -> Iterator[float]:
    """Yields the share done."""
    lay_out(network.to(best_device()).train(), torch.channels_last)
    kernels = [p for p in network.parameters() if p.ndim == 4 and p.shape[1] > 3]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    rates = {
        Muon(kernels, rate): rate,
        torch.optim.Adam(others, betas=(0.9, 0.99), fused=True): rate / 2,
    }
    with _a_thread_for_each_core() as (pool, count):
        for step, share in timed_steps(seconds, checkpoint, [network, *rates]):
            rngs = np.random.default_rng([seed, step]).spawn(count)
            gradients = pool.map(partial(_gradients, network, collages), rngs)
            for parameter, *parts in zip(network.parameters(), *gradients, strict=True):
                parameter.grad = sum(parts, torch.zeros_like(parameter))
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


@contextmanager
def _a_thread_for_each_core() -> Iterator[tuple[ThreadPoolExecutor, int]]:
    """These layers are too small to share out, so each core takes a collage of its own."""
    cores = torch.get_num_threads()
    count = min(cores, MOST_COLLAGES) if best_device().type == "cpu" else MOST_COLLAGES
    torch.set_num_threads(max(cores // count, 1))
    try:
        with ThreadPoolExecutor(count, "collage") as pool:
            yield pool, count
    finally:
        torch.set_num_threads(cores)


def _gradients(network: LpenNetwork, collages: Collages, rng: Generator) -> tuple[Tensor, ...]:
    parameters = list(network.parameters())
    image, drawn = (
        torch.from_numpy(each[None]).to(parameters[0].device, memory_format=torch.channels_last)
        for each in collages.make(rng)
    )
    return torch.autograd.grad(masked_loss(network.stages(image), drawn), parameters)
