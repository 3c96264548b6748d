"""LPEN: MobileNet V1, an initial stage and one refinement stage.

Layers are named as in Lightweight OpenPose (Osokin, 2018), whose checkpoint fits at width 1.
"""

import torch
from torch import Tensor, nn

from lowlux.pose.lpen.layout import FIELDS, HEATMAPS

# Each separable block's channels, stride and dilation. It stops at an eighth of the picture.
MOBILENET = (
    *((64, 1, 1), (128, 2, 1), (128, 1, 1), (256, 2, 1), (256, 1, 1)),
    *((512, 1, 1), (512, 1, 2), *[(512, 1, 1)] * 4),
)
STEM, FEATURES, INITIAL_HEAD = 32, 128, 512
ADAPTER_BLOCKS, INITIAL_LAYERS, REFINEMENT_BLOCKS = 3, 3, 5

Maps = tuple[Tensor, Tensor]  # heatmaps, and part affinity fields


def _plain(before: int, after: int, side: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, side, padding=side // 2), nn.ReLU(inplace=True))


def _normed(convolution: nn.Conv2d) -> list[nn.Module]:
    return [convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(inplace=True)]


def _separable(before: int, after: int, stride: int = 1, dilation: int = 1) -> list[nn.Conv2d]:
    spatial = nn.Conv2d(before, before, 3, stride, dilation, dilation, groups=before, bias=False)
    return [spatial, nn.Conv2d(before, after, 1, bias=False)]


def _head(before: int, hidden: int, maps: int) -> nn.Sequential:
    return nn.Sequential(_plain(before, hidden, 1), nn.Sequential(nn.Conv2d(hidden, maps, 1)))


class _Adapter(nn.Module):
    def __init__(self, before: int, features: int) -> None:
        super().__init__()
        self.align = _plain(before, features, 1)
        pairs = (_separable(features, features) for _ in range(ADAPTER_BLOCKS))
        self.trunk = nn.Sequential(*(nn.Sequential(a, nn.ELU(), b, nn.ELU()) for a, b in pairs))
        self.conv = _plain(features, features, 3)

    def forward(self, values: Tensor) -> Tensor:
        aligned = self.align(values)
        features: Tensor = self.conv(aligned + self.trunk(aligned))
        return features


class _Refining(nn.Module):
    """Sees as far as a 7x7 convolution, for a third of the work."""

    def __init__(self, before: int, features: int) -> None:
        super().__init__()
        self.initial = _plain(before, features, 1)
        pair = (nn.Conv2d(features, features, 3, padding=n, dilation=n) for n in (1, 2))
        self.trunk = nn.Sequential(*(nn.Sequential(*_normed(each)) for each in pair))

    def forward(self, values: Tensor) -> Tensor:
        mixed = self.initial(values)
        refined: Tensor = mixed + self.trunk(mixed)
        return refined


class _Stage(nn.Module):
    def __init__(self, trunk: list[nn.Module], features: int, hidden: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(*trunk)
        self.heatmaps, self.pafs = (
            _head(features, hidden, HEATMAPS),
            _head(features, hidden, FIELDS),
        )

    def forward(self, values: Tensor) -> Maps:
        shared = self.trunk(values)
        return self.heatmaps(shared), self.pafs(shared)


class LpenNetwork(nn.Module):
    """It takes RGB from 0 to 1. `width` multiplies the channels of every hidden layer."""

    def __init__(self, width: float = 1) -> None:
        super().__init__()
        self.width = width
        channels, features = self._scaled(STEM), self._scaled(FEATURES)
        self.model = nn.Sequential(
            nn.Sequential(*_normed(nn.Conv2d(3, channels, 3, 2, 1, bias=False)))
        )
        for full, stride, dilation in MOBILENET:
            spatial, mixing = _separable(channels, channels := self._scaled(full), stride, dilation)
            self.model.append(nn.Sequential(*_normed(spatial), *_normed(mixing)))
        self.cpm = _Adapter(channels, features)
        layers: list[nn.Module] = [_plain(features, features, 3) for _ in range(INITIAL_LAYERS)]
        self.initial_stage = _Stage(layers, features, self._scaled(INITIAL_HEAD))
        inputs = [features + HEATMAPS + FIELDS, *[features] * (REFINEMENT_BLOCKS - 1)]
        layers = [_Refining(before, features) for before in inputs]
        self.refinement_stages = nn.ModuleList([_Stage(layers, features, features)])

    def stages(self, image: Tensor) -> list[Maps]:
        # The checkpoint learned from BGR bytes, less 128, over 256.
        features = self.cpm(self.model((image.flip(1) * 255 - 128) / 256))
        first = self.initial_stage(features)
        return [first, self.refinement_stages[0](torch.cat([features, *first], dim=1))]

    def forward(self, image: Tensor) -> Maps:
        return self.stages(image)[-1]

    def _scaled(self, channels: int) -> int:
        return 8 * max(round(channels * self.width / 8), 1)  # as processors work on eight at once
