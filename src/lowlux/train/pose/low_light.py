"""LPAC-Net's low-light blocks. Each wraps a pretrained layer, and starts out changing nothing."""

from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from lowlux.train.pose.yolo import Conv, YoloPose

REDUCTION = 4
CONTRAST_WIDTH, CONTRAST_SHRINK = 8, 8
DILATIONS, DILATED_WIDTH = (2, 4), 32
SHRINKING_LAYERS, C3_LAYERS, BACKBONE_END, NECK_CONVS = (0, 1, 3, 5, 7), (2, 4, 6, 8), 10, (17, 20)

Layer = TypeVar("Layer", nn.Conv2d, nn.Linear)


def zeroed(layer: Layer) -> Layer:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def sampled(features: Tensor, points: Tensor) -> Tensor:
    """(n, channels, rows, columns) of a map at (n, rows, columns, 2) points, in its own pixels."""
    # Counted, since an exported graph takes any size.
    size = torch.stack([torch.ones_like(features[0, 0]).sum(axis)[0] for axis in (1, 0)])
    return functional.grid_sample(features, 2 * points / size - 1, align_corners=False)


class ChannelGate(nn.Module):
    """Equation 10, doubled so that it starts at 1."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(width, width // REDUCTION, 1)
        self.excite = zeroed(nn.Conv2d(width // REDUCTION, width, 1))

    def forward(self, features: Tensor) -> Tensor:
        summary = self.squeeze(features.mean((2, 3), keepdim=True)).relu()
        return features * (2 * torch.sigmoid(self.excite(summary)))


class AdaptiveContrast(nn.Module):
    """Equation 5."""

    def __init__(self) -> None:
        super().__init__()
        self.strength = nn.Sequential(
            nn.AvgPool2d(CONTRAST_SHRINK),
            nn.Conv2d(3, CONTRAST_WIDTH, 3, padding=1),
            nn.ReLU(),
            zeroed(nn.Conv2d(CONTRAST_WIDTH, 1, 3, padding=1)),
            nn.Tanh(),
            nn.Upsample(scale_factor=float(CONTRAST_SHRINK), mode="bilinear"),
        )

    def forward(self, image: Tensor) -> Tensor:
        return torch.addcmul(image, self.strength(image), image - image.mean((1, 2, 3), True))


class LowLightConv(nn.Module):
    """Equation 9: the gate sits between the convolution and its batch norm."""

    def __init__(self, layer: Conv) -> None:
        super().__init__()
        self.layer, self.gate = layer, ChannelGate(layer.conv.out_channels)

    def forward(self, features: Tensor) -> Tensor:
        return functional.silu(self.layer.bn(self.gate(self.layer.conv(features))))


class DilatedContext(nn.Module):
    """Equation 8, as a residual."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dilated = nn.ModuleList(
            nn.Conv2d(width, DILATED_WIDTH, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.mix = zeroed(nn.Conv2d(width + len(DILATIONS) * DILATED_WIDTH, width, 1))

    def forward(self, features: Tensor) -> Tensor:
        contexts = [functional.silu(layer(features)) for layer in self.dilated]
        return torch.add(features, self.mix(torch.cat([features, *contexts], 1)))


class DeformableConv(nn.Module):
    """A pretrained 3x3 convolution of stride 2, whose nine taps learn to move."""

    taps: Tensor

    def __init__(self, layer: Conv) -> None:
        super().__init__()
        self.layer, self.offsets = layer, zeroed(nn.Conv2d(layer.conv.in_channels, 18, 3, 2, 1))
        steps = torch.arange(-1.0, 2)
        self.register_buffer("taps", torch.cartesian_prod(steps, steps).flip(1), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        offsets = self.offsets(features)
        rows, columns = ((offsets[:, 0] * 0 + 1).cumsum(axis) - 1 for axis in (1, 2))
        centres = 2 * torch.stack([columns, rows], -1)[:, None] + 0.5
        points = centres + self.taps[:, None, None] + offsets.unflatten(1, (9, 2)).movedim(2, -1)
        taps = sampled(features, points.flatten(1, 2)).unflatten(2, (9, -1)).flatten(1, 2)
        mixed = functional.conv2d(taps, self.layer.conv.weight.flatten(1)[..., None, None])
        return functional.silu(self.layer.bn(mixed))


def add_low_light_blocks(network: YoloPose) -> None:
    layers = network.model

    def convolution(number: int) -> Conv:
        layer = layers[str(number)]
        assert isinstance(layer, Conv)
        return layer

    def width(number: int) -> int:
        return int(layers[str(number)].get_parameter("cv2.conv.weight").shape[0])

    for number in SHRINKING_LAYERS:
        layers[str(number)] = LowLightConv(convolution(number))
    for number in NECK_CONVS:
        layers[str(number)] = DeformableConv(convolution(number))
    for number in C3_LAYERS:  # EnhancedC3, equation 7
        layers[str(number)] = nn.Sequential(layers[str(number)], ChannelGate(width(number)))
    end = str(BACKBONE_END)
    layers[end] = nn.Sequential(layers[end], DilatedContext(width(BACKBONE_END)))
    layers["0"] = nn.Sequential(AdaptiveContrast(), layers["0"])
