"""UDAPose's steps that need no network. Pictures are floats in grey levels, with a channel axis."""

import numpy as np

from lowlux.core.arrays import Flags, Floats

AIN_MEAN, STYLE_MEAN = 0.449, 0.346  # of white: for DHF, and for the style's latent
MOST_GAIN = 64
HIGH_FROM = 0.34  # cycles a pixel. Any lower, and the reference's own people would come through


def normalised(picture: Floats, mean: float = AIN_MEAN) -> Floats:
    """AIN: one gain for all channels."""
    gain = 255 * mean / max(float(picture.mean()), 255 * mean / MOST_GAIN)
    return (picture * gain).clip(0, 255)


def high_band(height: int, width: int) -> Flags:
    """Which coefficients of `rfft2` DHF keeps."""
    fastest = np.maximum.outer(np.abs(np.fft.fftfreq(height)), np.fft.rfftfreq(width))
    return np.asarray(fastest > HIGH_FROM)[..., None]


def residual(picture: Floats) -> Floats:
    spectrum = np.fft.rfft2(picture, axes=(0, 1)) * high_band(*picture.shape[:2])
    return np.fft.irfft2(spectrum, picture.shape[:2], axes=(0, 1)).astype(np.float32)


def high_passed(picture: Floats) -> Floats:
    """DHF: the mean is put back first, or clipping would take the darker half of the noise."""
    return np.asarray((residual(picture) + picture.mean(axis=(0, 1))).clip(0, 255))


def matched(picture: Floats, reference: Floats) -> Floats:
    """With the reference's mean and spread in each channel."""
    axes = 0, 1
    scale = reference.std(axes) / np.maximum(picture.std(axes), 1e-3)
    return np.asarray((picture - picture.mean(axes)) * scale + reference.mean(axes), np.float32)
