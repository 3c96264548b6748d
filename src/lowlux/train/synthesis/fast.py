"""Synthesis without a network: darkening in linear light, and then the reference's own noise."""

import cv2
import numpy as np
from numpy.random import Generator

from lowlux.core.arrays import Floats, Pixels
from lowlux.train.sensor import SCENE_GAMMA
from lowlux.train.synthesis.reference import RANKS, Reference, patch_of

# Noise that is clipped at black straightens a camera's response, on average.
RESPONSE = (1 / SCENE_GAMMA, 0.75)
EXPOSURE_SPREAD = 0.2  # a part of a room is darker or brighter than the whole
CONTRAST = (0.6, 1.1)  # of the lit picture's, however plain or lamplit the reference is
WHITEST = 6.0  # times the mean light


def fast(lit: Pixels, reference: Reference, rng: Generator) -> Floats:
    light = cv2.pow(lit.astype(np.float32) / 255, SCENE_GAMMA)
    if reference.is_video:
        light = light.mean(axis=2, keepdims=True)
    light = np.minimum(light / max(float(light.mean()), 1e-4), WHITEST)
    shown = cv2.pow(light, rng.uniform(*RESPONSE)).reshape(light.shape)
    middle = max(float(shown.mean()), 1e-3)
    usual = float(reference.spread.mean() / max(reference.mean.mean(), 1e-3))
    contrast = np.clip(usual * middle / max(float(shown.std()), 1e-3), *CONTRAST)
    exposure = np.exp(rng.normal(0, EXPOSURE_SPREAD))
    # Half of the reference's colour is taken for its scene's, and not its light's.
    mean = np.sqrt(reference.mean * reference.mean.mean())
    levels = mean * (1 + contrast * (exposure * shown / middle - 1))
    return _with_noise(levels.clip(0).astype(np.float32), reference, rng)


def _with_noise(levels: Floats, reference: Reference, rng: Generator) -> Floats:
    ranks = (patch_of(reference.ranks, levels.shape, rng) + 0.5) * (RANKS / 256) - 0.5
    channels = []
    for channel, (known, quantiles) in enumerate(reference.responses):
        level = levels[..., channel]
        row = np.interp(level, known, np.arange(len(known))).astype(np.float32)
        rank = np.ascontiguousarray(ranks[..., channel])
        drawn = cv2.remap(quantiles, rank, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        # Beyond the levels that the reference shows, the noise of the nearest stays.
        darker = np.minimum(level / max(float(known[0]), 1e-3), 1)
        channels.append(drawn * darker + np.maximum(level - known[-1], 0))
    return np.stack(channels, axis=2, dtype=np.float32)
