"""Where training runs, and how its weights lie in memory there."""

import torch
from torch import nn


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def lay_out(network: nn.Module, layout: torch.memory_format) -> None:
    """Channels last is quicker on a processor, and the exporter wants them first."""
    network.to(memory_format=layout)  # type: ignore[call-overload]
