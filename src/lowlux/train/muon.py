"""The Muon optimiser (Jordan et al., 2024), for convolutions and matrices on a CPU.

PyTorch's own takes matrices only, and works in 16 bits, which most processors emulate slowly.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

MOMENTUM = 0.9
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def split_kernels(parameters: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
    """The convolutions' kernels that suit Muon, and the rest."""
    kernels = [p for p in parameters if p.ndim == 4 and p[0].numel() >= len(p)]
    return kernels, [p for p in parameters if all(p is not kernel for kernel in kernels)]


class Muon(torch.optim.Optimizer):
    """Steps along the momentum with its singular values evened out, at the size of Adam's steps."""

    def __init__(self, kernels: Iterable[Tensor], lr: float) -> None:
        super().__init__(kernels, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
                momentum.lerp_(kernel.grad, 1 - MOMENTUM)
                direction = _orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
                size = 0.2 * max(direction.shape) ** 0.5
                kernel.sub_(direction.view(kernel.shape), alpha=group["lr"] * size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:  # the same result, from smaller products
        return _orthogonalised(matrix.T).T.contiguous()
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.square().sum().sqrt() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
