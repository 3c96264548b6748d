"""Other clothes and light for a training picture, since a site's footage has few."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.geometry import sides
from lowlux.core.skeleton import ARM_BONES, LEG_BONES, TRUNK_BONES
from lowlux.train.pictures.photo import Photo

GARMENTS = [*TRUNK_BONES[:3], *ARM_BONES], LEG_BONES
CHANGED_SHARE, GARMENT_WIDTH, SAME_CLOTH = 0.5, 0.2, 20.0  # of garments; of a box; grey levels
GREY_SHARE, SOFT_SHARE, NOISY_SHARE = 0.2, 0.15, 0.1


def any_colour(rng: Generator) -> Floats:
    """Of clothes, which are mostly dark and dull."""
    return np.asarray(15 + 200 * rng.random() ** 2 * (1 - rng.random() * rng.random(3)))


def in_other_clothes(photo: Photo, rng: Generator) -> Pixels:
    """A garment is what lies near its bones, and has the colour that is usual along them."""
    pixels = photo.pixels.astype(np.float32)
    for box, joints in zip(photo.boxes, photo.joints, strict=True):
        width = max(round(GARMENT_WIDTH * sides(box).max()), 1)
        for bones in map(np.array, GARMENTS):
            ends = joints[bones[(joints[bones, 2] > 0).all(axis=1)], :2]
            if not len(ends) or rng.random() > CHANGED_SHARE:
                continue
            along = np.linspace(ends[:, 0], ends[:, 1], 5).reshape(-1, 2).astype(np.intp)
            columns, rows = np.minimum(along, np.array(pixels.shape[1::-1]) - 1).T
            cloth = np.median(pixels[rows, columns], axis=0)
            near = np.zeros(pixels.shape[:2], np.float32)
            cv2.polylines(near, list(ends.astype(np.int32)), False, 1, width)
            alike = np.exp(-(np.square((pixels - cloth) / SAME_CLOTH).mean(axis=2) ** 2) / 2)
            weights = cv2.blur(near, (width // 2 + 1,) * 2) * alike
            pixels += weights[..., None] * (any_colour(rng) - cloth).astype(np.float32)
    return pixels.clip(0, 255).astype(np.uint8)


def in_other_light(pixels: Pixels, rng: Generator) -> Pixels:
    grey = np.full((3, 3), 1 / 3)
    colour = (np.eye(3)[rng.permutation(3)] if rng.random() < 0.5 else np.eye(3)) - grey
    saturation = 0 if rng.random() < GREY_SHARE else rng.uniform(0.4, 1.6)
    mixed = cv2.transform(pixels, grey + saturation * colour)
    levels: Floats = np.linspace(0, 1, 256)[:, None] ** math.exp(rng.normal(0, 0.3))
    gains = rng.uniform(0.65, 1.35) * np.exp(rng.normal(0, 0.1 * saturation, 3))
    table = (255 * (gains * levels + rng.uniform(-0.03, 0.08))).clip(0, 255).astype(np.uint8)
    values = cv2.LUT(mixed, table[None]).astype(np.float32)
    if rng.random() < NOISY_SHARE:
        values += rng.uniform(2, 10) * rng.standard_normal((*pixels.shape[:2], 1), np.float32)
    if rng.random() < SOFT_SHARE:
        cv2.GaussianBlur(values, (0, 0), rng.uniform(0.4, 1.3), values)
    return values.clip(0, 255).astype(np.uint8)
