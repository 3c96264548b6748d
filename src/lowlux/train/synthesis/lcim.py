"""UDAPose's LCIM: a reference's finest detail joins the frozen VAE's decoder at four scales."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lowlux.train.pose.low_light import zeroed

SCALES = 4


class Merge(nn.Module):
    """At `width` 1 it is as wide as the authors'."""

    def __init__(self, decoded: int, detail: int, width: float) -> None:
        super().__init__()
        inner = max(round(2 * decoded * width), 4)
        self.inward = nn.Conv2d(decoded + detail, 2 * inner, 5, padding=2)
        self.outward = zeroed(nn.Conv2d(inner, decoded, 3, padding=1))

    def forward(self, decoded: Tensor, detail: Tensor) -> Tensor:
        # The VAE's features run into the hundreds, and GEGLU would square that.
        joined = torch.cat([functional.group_norm(each, 1) for each in (decoded, detail)], 1)
        values, gates = self.inward(joined).chunk(2, 1)
        spread = decoded.detach().std((1, 2, 3), keepdim=True)
        return torch.addcmul(decoded, spread, self.outward(values * functional.gelu(gates)))


class Injector(nn.Module):
    """Pictures are from -1 to 1. Only the `merges` learn, and the coarsest `scales` are used."""

    def __init__(self, vae: Any, width: float, scales: int = SCALES) -> None:
        super().__init__()
        self.vae = vae.eval().requires_grad_(False)
        first, second, third, fourth = vae.config.block_out_channels
        widths = (fourth, third), (third, second), (second, first), (first, first)
        self.merges = nn.ModuleList(Merge(*pair, width) for pair in widths[:scales])

    @torch.no_grad()
    def latent(self, pictures: Tensor) -> Tensor:
        latent: Tensor = self.vae.encode(pictures).latent_dist.mean
        return latent

    @torch.no_grad()
    def details(self, pictures: Tensor) -> list[Tensor]:
        """The encoder's features at a quarter, a half and twice at the full size."""
        found = [features := self.vae.encoder.conv_in(pictures)]
        for block in self.vae.encoder.down_blocks[: SCALES - 1]:
            for layer in block.resnets:
                features = layer(features, None)
            found.append(features)
            features = block.downsamplers[0](features)
        return found[::-1]

    def forward(self, latent: Tensor, detailed: Tensor) -> Tensor:
        decoder, details = self.vae.decoder, self.details(detailed) if self.merges else []
        features = decoder.mid_block(decoder.conv_in(self.vae.post_quant_conv(latent)))
        for scale, block in enumerate(decoder.up_blocks):
            features = block(features)
            if scale < len(self.merges):
                features = self.merges[scale](features, details[scale])
        pictures: Tensor = decoder.conv_out(decoder.conv_act(decoder.conv_norm_out(features)))
        return pictures


def reconstruction_loss(output: Tensor, goal: Tensor) -> Tensor:
    """Equation 5: the squared error, and the spectra's gap, which counts most where it is fine."""
    ours, theirs = (torch.view_as_real(torch.fft.fft2(x)).square().sum(-1) for x in (output, goal))
    rows, columns = (2 * torch.fft.fftfreq(n).abs().to(output) for n in output.shape[2:])
    rows, columns = (u * (math.pi / 2 * u).sin() for u in (rows, columns))
    gap = (ours.log1p() - theirs.log1p()).abs() * torch.maximum(rows[:, None], columns)
    return functional.mse_loss(output, goal) + gap.mean()
