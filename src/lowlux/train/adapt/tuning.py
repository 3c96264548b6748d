"""The training loop of `lowlux adapt`."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn

from lowlux.train.adapt.student import Student, teacher_on
from lowlux.train.adapt.supply import Supply
from lowlux.train.device import best_device
from lowlux.train.muon import Muon, split_kernels
from lowlux.train.steps import timed_steps

CPU_BATCH, GPU_BATCH = 8, 32
DENOISER_RATE, EARLY_RATE, LATE_RATE, ADDED_RATE = 5e-4, 1.2e-4, 2.5e-5, 5e-4
WARM_UP, MOST_GRADIENT = 0.03, 10.0


def tune(student: Student, supply: Supply, seconds: float, checkpoint: Path) -> Iterator[float]:
    """Yields the share done."""
    device = best_device()
    teacher, count = teacher_on(device), CPU_BATCH if device.type == "cpu" else GPU_BATCH
    rates = _optimisers(student.to(device))
    for step, share in timed_steps(seconds, checkpoint, [student, *rates]):
        student.zero_grad()
        student.loss(supply.batch(step, count, device), teacher).backward()
        nn.utils.clip_grad_norm_(student.parameters(), MOST_GRADIENT)
        for optimiser, rate in rates.items():
            optimiser.param_groups[0]["lr"] = rate * min(share / WARM_UP, 1 - share)
            optimiser.step()
        yield share


def _optimisers(student: Student) -> dict[torch.optim.Optimizer, float]:
    pose, rates = student.pose, dict[torch.optim.Optimizer, float]()
    for parameters, rate in (
        (list(student.denoiser.parameters()), DENOISER_RATE),
        (pose.early(), EARLY_RATE),
    ):
        kernels, others = split_kernels(parameters)
        rates |= {Muon(kernels, rate): rate, torch.optim.Adam(others, fused=True): rate}
    for parameters, rate in (pose.late(), LATE_RATE), (pose.added, ADDED_RATE):
        rates |= {torch.optim.Adam(parameters, fused=True): rate} if parameters else {}
    return rates
