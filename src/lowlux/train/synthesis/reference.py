"""One real dark picture, and what can be told from it of the camera's noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from lowlux.core.arrays import Floats, Pixels
from lowlux.train.synthesis.filters import high_band

LEVELS, RANKS = 12, 32
SMOOTHING = (9, 9)
FLAT_SHARE = 0.5
LEAST_PIXELS = 8 * LEVELS * RANKS


@dataclass(frozen=True, eq=False)
class Reference:
    """As the light stage gets it, in the camera's own levels: (height, width, channels).

    Attributes:
        source: Its file.
        picture: A still has three channels. Video has one, and is shrunk but not merged.
        earlier: For video, a frame from a moment before.
        stretch: Of that video. References from the same one are too alike to check each other.
    """

    source: str
    picture: Floats
    earlier: Floats | None = None
    stretch: int = 0

    @property
    def is_video(self) -> bool:
        return self.earlier is not None

    @cached_property
    def spread(self) -> Floats:
        """Of the scene without its noise, by channel."""
        return np.asarray(_smoothed(self.picture).std(axis=(0, 1)))

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.picture.mean(axis=(0, 1)))

    @cached_property
    def responses(self) -> list[tuple[Floats, Floats]]:
        """By channel: rising levels, and for each the quantiles of the pixels that it gives.

        Noise grows with the light, and is clipped at black. A table needs no model of either.
        """
        smooth = _smoothed(self.picture)
        slope = np.hypot(*np.gradient(_smoothed(smooth).mean(axis=2)))
        is_flat = slope <= np.quantile(slope, FLAT_SHARE)
        tables = []
        for levels, pixels in zip(smooth[is_flat].T, self.picture[is_flat].T, strict=True):
            usable = len(levels) // (LEVELS * RANKS) * LEVELS * RANKS
            ordered = pixels[:usable][np.argsort(levels[:usable], kind="stable")]
            quantiles = np.sort(ordered.reshape(LEVELS, -1)).reshape(LEVELS, RANKS, -1).mean(axis=2)
            rising = np.maximum.accumulate(quantiles.mean(axis=1)) + 1e-4 * np.arange(LEVELS)
            tables.append((rising, quantiles))
        return tables

    @cached_property
    def ranks(self) -> Pixels:
        """The noise's pattern without its strength: from 0 to 255, each as likely."""
        if self.earlier is None:
            noise = _with_low_band(self.picture, np.random.default_rng(0))
        else:  # a difference has the encoder's blotches too, which DHF would remove
            noise = self.picture - self.earlier
            noise = noise - _smoothed(_smoothed(noise))
        # An encoder repeats whole blocks exactly.
        noise = noise + np.random.default_rng(0).normal(0, 0.02, noise.shape).astype(np.float32)
        strength = np.sqrt(np.maximum(_smoothed(noise * noise), 1e-6))
        return np.asarray(255.99 * ndtr(noise / strength), np.uint8)


class Synthesis(Protocol):
    """Gives a lit RGB picture as that reference's camera would have sent it in the dark."""

    def __call__(self, lit: Pixels, reference: Reference, rng: Generator, /) -> Floats: ...


def patch_of(picture: Floats | Pixels, size: tuple[int, ...], rng: Generator) -> Floats:
    """Never resized, which would smooth the noise. A small picture is mirrored to fill it."""
    short = [(0, max(want - has, 0)) for want, has in zip(size[:2], picture.shape, strict=False)]
    whole = np.pad(picture, [*short, (0, 0)], "symmetric")
    top, left = (
        rng.integers(has - want + 1) for want, has in zip(size[:2], whole.shape[:2], strict=True)
    )
    patch = whole[top : top + size[0], left : left + size[1]]
    return patch[:: rng.choice([1, -1]), :: rng.choice([1, -1])].astype(np.float32)


def _smoothed(picture: Floats) -> Floats:
    return np.asarray(cv2.blur(picture, SMOOTHING), np.float32).reshape(picture.shape)


def _with_low_band(picture: Floats, rng: Generator) -> Floats:
    """DHF's residual, and noise as strong in the band that it removes.

    Fine noise averages out in the first layers. It is the coarse kind that hides people.
    """
    smooth = _smoothed(picture)
    strength = np.sqrt(np.maximum(_smoothed((picture - smooth) ** 2), 1e-4))
    real = np.fft.rfft2((picture - smooth) / strength, axes=(0, 1))
    drawn = np.fft.rfft2(rng.standard_normal(picture.shape, np.float32), axes=(0, 1))
    spectrum = np.where(high_band(*picture.shape[:2]), real, drawn)
    return np.fft.irfft2(spectrum, picture.shape[:2], axes=(0, 1)).astype(np.float32)
