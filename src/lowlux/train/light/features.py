"""The feature loss: two pictures are alike if a trained vision network sees the same in them.

The pose network's own features would fit best, but weights trained against it would take on its
licence, and serve that one network only.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_weights

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BLOCKS = ("layer1.0", "layer1.1", "layer2.0", "layer2.1", "layer3.0")
COMPARED = ("layer1.1", "layer2.1", "layer3.0")


class FeatureLoss(nn.Module):
    """The first half of ResNet-18, frozen, from a file of timm's weights."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self._state = load_file(weights)
        self._fused: dict[str, tuple[Tensor, Tensor]] = {}

    def forward(self, output: Tensor, goal: Tensor) -> Tensor:
        with torch.no_grad():
            wanted = self._features(goal)
        pairs = zip(self._features(output), wanted, strict=True)
        gaps = [functional.mse_loss(ours, theirs) / theirs.var() for ours, theirs in pairs]
        return torch.stack(gaps).mean()

    def _features(self, picture: Tensor) -> list[Tensor]:
        mean, spread = (torch.tensor(v).view(3, 1, 1) for v in (IMAGENET_MEAN, IMAGENET_SPREAD))
        x = self._layer((picture - mean) / spread, "conv1", "bn1", 2).relu()
        x = functional.max_pool2d(x, 3, 2, 1)
        compared = []
        for block in BLOCKS:
            shrinks = f"{block}.downsample.0.weight" in self._state
            inner = self._layer(x, f"{block}.conv1", f"{block}.bn1", 1 + shrinks).relu()
            if shrinks:
                x = self._layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
            x = (x + self._layer(inner, f"{block}.conv2", f"{block}.bn2", 1)).relu()
            if block in COMPARED:
                compared.append(x)
        return compared

    def _layer(self, x: Tensor, conv: str, norm: str, stride: int) -> Tensor:
        if conv not in self._fused:
            parts = ("running_mean", "running_var", "weight", "bias")
            mean, variance, scale, shift = (self._state[f"{norm}.{part}"] for part in parts)
            kernel = self._state[f"{conv}.weight"]
            fused = fuse_conv_bn_weights(kernel, None, mean, variance, 1e-5, scale, shift)
            self._fused[conv] = fused[0].detach(), fused[1].detach()
        kernel, bias = self._fused[conv]
        return functional.conv2d(x, kernel, bias, stride, kernel.shape[-1] // 2)
