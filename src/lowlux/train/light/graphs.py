"""Exports the light stage's networks as graphs that give pictures, ready to use."""

import torch
from torch import Tensor, nn

from lowlux.light.enhancer import STRIDE
from lowlux.train.export import export_graph


class _AsBytes(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, picture: Tensor) -> Tensor:
        levels: Tensor = (255 * self.network(picture) + 0.5).clamp(0, 255)
        return levels.permute(0, 2, 3, 1).to(torch.uint8)


def picture_graph(network: nn.Module) -> bytes:
    model = export_graph(_AsBytes(network), STRIDE, outputs=["picture"])
    graph: bytes = model.SerializeToString()
    return graph
