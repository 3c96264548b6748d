"""The denoiser: a small U-Net that does all its work at half size or less."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 64)  # at 1/2, 1/4, 1/8 and 1/16 size


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        return features + functional.relu(self.conv(features))


class Denoiser(nn.Module):
    """Takes and gives RGB from 0 to 1, with sides that are multiples of 16.

    It is told nothing of the noise: compression makes any estimate of that unreliable.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, WIDTHS[0], 4, stride=2, padding=1)
        self.down = nn.ModuleList(
            nn.Sequential(nn.Conv2d(fine, coarse, 3, 2, 1), nn.ReLU(), _Residual(coarse))
            for fine, coarse in pairwise(WIDTHS)
        )
        self.bottom = _Residual(WIDTHS[-1])
        self.up = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(WIDTHS))
        self.mix = nn.ModuleList(_Residual(width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], 4 * 4, 3, padding=1)

    def forward(self, picture: Tensor) -> Tensor:
        scales = [self.stem(4 * (picture - 0.4))]
        for down in self.down:
            scales.append(down(scales[-1]))
        features = self.bottom(scales.pop())
        for up, mix in reversed(list(zip(self.up, self.mix, strict=True))):
            features = mix(scales.pop() + functional.interpolate(up(features), scale_factor=2.0))
        full = functional.pixel_shuffle(self.head(features), 2)
        painted, trust = full[:, :3] / 4 + 0.4, full[:, 3:]
        # Where the input is clean it passes through, with detail that half size cannot carry.
        return painted + (trust - 2).sigmoid() * (picture - painted)
