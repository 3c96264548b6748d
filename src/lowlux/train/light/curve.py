"""Zero-DCE++ (Li, Guo and Loy, 2021): LPAC-Net's enhancer, and its losses, which need no goal."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 32
ITERATIONS = 8
SHRINK = 8  # the curves are estimated at this fraction of the size
EXPOSURE = 0.45  # the authors' 0.6 is brighter than the photos that pose networks learn on
SPATIAL_WEIGHT, EXPOSURE_WEIGHT, COLOUR_WEIGHT, SMOOTHNESS_WEIGHT = 1, 10, 5, 1600


def _separable(inputs: int, outputs: int) -> nn.Module:
    depthwise = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, padding_mode="replicate")
    return nn.Sequential(depthwise, nn.Conv2d(inputs, outputs, 1))


class CurveNetwork(nn.Module):
    """Takes and gives RGB from 0 to 1, with sides that are multiples of `SHRINK`."""

    def __init__(self) -> None:
        super().__init__()
        self.inward = nn.ModuleList(_separable(n, WIDTH) for n in (3, WIDTH, WIDTH, WIDTH))
        self.outward = nn.ModuleList(_separable(2 * WIDTH, n) for n in (WIDTH, WIDTH, 3))

    def forward(self, picture: Tensor) -> Tensor:
        return bend(picture, self.curves(picture))

    def curves(self, picture: Tensor) -> Tensor:
        """The map A, at the picture's size. Negative values brighten."""
        features, skips = functional.avg_pool2d(picture, SHRINK), []
        for layer in self.inward:
            skips.append(features := layer(features).relu())
        skips.pop()
        for layer in self.outward:
            features = layer(torch.cat([skips.pop(), features.relu()], dim=1))
        return functional.interpolate(features.tanh(), scale_factor=float(SHRINK), mode="bilinear")


def bend(picture: Tensor, curves: Tensor) -> Tensor:
    for _ in range(ITERATIONS):
        picture = picture + curves * (picture * picture - picture)
    return picture


def curve_loss(picture: Tensor, curves: Tensor) -> Tensor:
    smoothness = SMOOTHNESS_WEIGHT * 6 * _roughness(curves)
    return enhancement_loss(picture, bend(picture, curves)) + smoothness


def enhancement_loss(picture: Tensor, bent: Tensor) -> Tensor:
    grey = bent.mean(dim=1, keepdim=True)
    change = functional.avg_pool2d(grey - picture.mean(dim=1, keepdim=True), 4)
    spatial = 2 * _roughness(change)  # each of a cell's four neighbours
    exposure = (functional.avg_pool2d(grey, 16) - EXPOSURE).square().mean()
    means = bent.mean(dim=(2, 3))
    colour = ((means - means.roll(1, dims=1)).pow(4).sum(dim=1) + 1e-12).sqrt().mean()
    return SPATIAL_WEIGHT * spatial + EXPOSURE_WEIGHT * exposure + COLOUR_WEIGHT * colour


def _roughness(maps: Tensor) -> Tensor:
    return maps.diff(dim=2).square().mean() + maps.diff(dim=3).square().mean()
