"""Training examples for the light stage: a patch of a lit photo, and a dark camera's view of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.light.tone import Tone
from lowlux.train.sensor import SCENE_GAMMA, Sensor

SIDE = 160
VIDEO_SHARE = 0.45
MOST_FRAMES = 7


@dataclass(frozen=True, eq=False)
class DarkPair:
    """`raw` is what the camera sent, `lifted` that after the gain, and `clean` the goal."""

    raw: Pixels
    lifted: Pixels
    clean: Pixels


def dark_pair(photos: Sequence[Pixels], rng: np.random.Generator) -> DarkPair:
    video = rng.random() < VIDEO_SHARE
    sensor = Sensor.random(rng, video=video)
    side = SIDE * (2 if video and rng.random() < 0.7 else 1)  # video is shrunk before denoising
    patch = _patch(photos[int(rng.integers(len(photos)))], side, rng)
    light = sensor.light(patch) * _lamplight(side, rng)
    raw = _merged(sensor, light, rng) if video else sensor.film([light], rng)[0].astype(np.float32)
    clean = _shrunk(np.asarray(100 * cv2.pow(light, 1 / SCENE_GAMMA), np.float32))
    # A patch is darker or brighter than the whole picture, by which the gain is really set.
    brightness, offset = np.exp(rng.normal(0, 0.3)), rng.uniform(0.2, 1)

    def lifted(picture: Floats, pedestal: float) -> Pixels:
        tone = Tone.of(picture)
        black = tone.black - (1 - offset) * max(tone.black - pedestal, 0)
        level = black + (tone.level - black) / float(brightness)
        return replace(tone, black=float(black), level=float(level)).lift(picture)

    return DarkPair(raw.round().astype(np.uint8), lifted(raw, sensor.pedestal), lifted(clean, 0))


def _patch(photo: Pixels, side: int, rng: np.random.Generator) -> Pixels:
    reach = min(round(side * rng.uniform(0.9, 2)), *photo.shape[:2])
    top, left = (rng.integers(length - reach + 1) for length in photo.shape[:2])
    square = photo[top : top + reach, left : left + reach]
    return np.asarray(cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA), np.uint8)


def _field(side: int, cells: int, rng: np.random.Generator) -> Floats:
    """Smooth random values of about unit spread, as (side, side, 1)."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    smooth = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth, np.float32)[..., None]


def _lamplight(side: int, rng: np.random.Generator) -> Floats:
    """Night light is often uneven."""
    shading = np.exp(_field(side, 2, rng) * (0.8 if rng.random() < 0.25 else 0))
    return np.asarray(shading / shading.mean(), np.float32)


def _merged(sensor: Sensor, light: Floats, rng: np.random.Generator) -> Floats:
    """Frames averaged over time, except in random places, where something is taken to move."""
    count = int(rng.integers(2, MOST_FRAMES + 1))
    moving = rng.random() < 0.3  # an encoder leaves other marks on what moves
    steps = rng.integers(-6, 7, 2) * moving
    lights = [np.roll(light, steps * age, (0, 1)) for age in reversed(range(count))]
    frames = [_shrunk(frame.astype(np.float32)) for frame in sensor.film(lights, rng)]
    if moving:
        return frames[-1]
    still = (2 * _field(SIDE, 5, rng) + 1.5).clip(0, 1)
    return np.asarray(still * np.mean(frames, axis=0) + (1 - still) * frames[-1], np.float32)


def _shrunk(picture: Floats) -> Floats:
    return np.asarray(cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.float32)
