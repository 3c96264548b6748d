"""Training pictures: collages of tight crops, which hold far more people than whole frames do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from lowlux.core.anatomy import trunk_lean_deg
from lowlux.core.arrays import Floats
from lowlux.core.geometry import centre, sides
from lowlux.light.stage import STILL_SIDE
from lowlux.pose.lpen.layout import CELL
from lowlux.train.lpen.appearance import in_other_clothes, in_other_light
from lowlux.train.lpen.mannequin import mannequin
from lowlux.train.lpen.maps import draw
from lowlux.train.pictures.photo import Photo, rotation

ROWS, WIDTH, WIDEST_CROP, MOST_MARGIN = (104, 128, 152), 320, 168, 16  # pixels
PERSON_SIDE = 128  # pixels: larger people cost more time than they teach
OF_A_STILL = (0.55, 1.1)  # the sizes at which whole pictures are looked at
CLOSEUP_SHARE, IN_CLOSEUP = 0.12, (100, 190)  # a person's length there, in pixels
ROOM_SHARE, MANNEQUIN_SHARE, MANNEQUIN_METRE = 0.08, 0.27, (45, 95)
STOOD_UP_SHARE, ANY_WAY_SHARE, LEANING_DEG, STRETCH = 0.17, 0.05, 10, 0.07
ATTEMPTS = 5  # to find a part of the room without its people


def zoom_for(photos: Sequence[Photo]) -> float:
    """By which every look is shrunk, in training and after it."""
    lengths = np.hstack([sides(p.boxes).max(axis=1) * _as_still(p) for p in photos])
    return round(float(np.clip(PERSON_SIDE / np.median(lengths), 0.5, 1)), 2)


def _as_still(photo: Photo) -> float:
    return STILL_SIDE / int(max(photo.pixels.shape))


@dataclass(frozen=True, eq=False)
class Collages:
    """`poses` are for the mannequins."""

    photos: Sequence[Photo]
    poses: Floats
    zoom: float

    def make(self, rng: Generator) -> tuple[Floats, Floats]:
        """RGB from 0 to 1 with the channels first, and what `draw` gives for it."""
        pictures, maps = [], []
        for height in rng.permutation(ROWS).tolist():
            crops: list[Photo] = []
            while sum(crop.pixels.shape[1] for crop in crops) < WIDTH:
                crops.append(self._crop(height, rng))
            pictures.append(np.hstack([in_other_light(c.pixels, rng) for c in crops])[:, :WIDTH])
            maps.append(np.dstack(list(map(draw, crops)))[..., : WIDTH // CELL])
        return np.vstack(pictures).transpose(2, 0, 1) / np.float32(255), np.hstack(maps)

    def _crop(self, height: int, rng: Generator) -> Photo:
        chance = rng.random()
        if chance < MANNEQUIN_SHARE:
            return self._with_mannequin(height, rng)
        if chance < MANNEQUIN_SHARE + ROOM_SHARE:
            return self._room((CELL * int(rng.integers(6, 16)), height), rng)
        photo = self.photos[int(rng.integers(len(self.photos)))]
        row = rng.integers(len(photo.boxes))
        box, zoom = photo.boxes[row], self._any_zoom(photo, rng)
        if rng.random() < CLOSEUP_SHARE:
            zoom = self.zoom * rng.uniform(*IN_CLOSEUP) / sides(box).max()
        axes = zoom * _any_axes(trunk_lean_deg(photo.joints[row]) or 0, rng)
        size, place = _framed(np.sqrt(sides(box) ** 2 @ (axes**2).T), height, rng)
        crop = photo.warped(np.column_stack([axes, place - axes @ centre(box)]), size)
        return replace(crop, pixels=in_other_clothes(crop, rng))

    def _any_zoom(self, photo: Photo, rng: Generator) -> float:
        return self.zoom * _as_still(photo) * math.exp(rng.uniform(*np.log(OF_A_STILL)))

    def _room(self, size: tuple[int, int], rng: Generator) -> Photo:
        for _ in range(ATTEMPTS):
            photo = self.photos[int(rng.integers(len(self.photos)))]
            axes = self._any_zoom(photo, rng) * _any_axes(rng.choice([-90, 0, 90]), rng)
            middle = rng.uniform(0.05, 0.95, 2) * photo.pixels.shape[1::-1]
            crop = photo.warped(np.column_stack([axes, np.divide(size, 2) - axes @ middle]), size)
            if not len(crop.boxes):
                break
        return crop

    def _with_mannequin(self, height: int, rng: Generator) -> Photo:
        layer, joints = mannequin(rng.choice(self.poses), rng.uniform(*MANNEQUIN_METRE), rng)
        extent = np.array(layer.shape[1::-1], float)
        size, place = _framed(extent, height, rng)
        room, corner = self._room(size, rng), place - extent / 2
        placed = cv2.warpAffine(layer, np.column_stack([np.eye(2), corner]), size)
        pixels = placed[..., :3] + room.pixels * (1 - placed[..., 3:])
        joints[:, :2] += corner
        return replace(
            room,
            pixels=pixels.clip(0, 255).astype(np.uint8),
            boxes=np.vstack([room.boxes, [*corner, *corner + extent]]),
            joints=np.vstack([room.joints, joints[None]]),
        )


def _any_axes(lean_deg: float, rng: Generator) -> Floats:
    """Close-ups stand a lying body up, and the sweep turns whoever it meets."""
    degrees, chance = rng.normal(0, LEANING_DEG), rng.random()
    if chance < STOOD_UP_SHARE:
        degrees -= 90 * round(lean_deg / 90)
    elif chance < STOOD_UP_SHARE + ANY_WAY_SHARE:
        degrees += 90 * rng.integers(1, 4)
    stretch = math.exp(rng.normal(0, STRETCH))
    sideways: Floats = np.diag([rng.choice([-1, 1]) * stretch, 1 / stretch])
    return sideways @ rotation(math.radians(degrees))


def _framed(extent: Floats, height: int, rng: Generator) -> tuple[tuple[int, int], Floats]:
    """A crop's size, and a place in it for someone's middle, which must tell nothing."""
    width = CELL * math.ceil(min(extent[0] + rng.uniform(0, MOST_MARGIN), WIDEST_CROP) / CELL)
    size = np.array([width, height])
    return (width, height), size / 2 + rng.uniform(-1, 1, 2) * (np.abs(size - extent) / 2 + 6)
