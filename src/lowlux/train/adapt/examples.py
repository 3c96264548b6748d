"""Training examples: a crop of a lit photo, and the same as the denoiser would get it at night."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.geometry import centre, sides
from lowlux.light.stage import tone_of
from lowlux.pose.yolo import PADDING_GREY
from lowlux.train.pictures.photo import Photo, rotation
from lowlux.train.pose.targets import Targets
from lowlux.train.synthesis.reference import Reference, Synthesis

LYING_SHARE, LYING_DEG, LEANING_DEG = 0.08, (55, 125), 5
DUSK_SHARE = 0.2  # the paper's lit share: the same network serves all that the gate calls dark
MOST_MERGED, MOVING_SHARE = 7, 0.6
GAIN_SPREAD = 0.15
MOST_BLUR = 1.0  # pixels: long exposures and encoders leave night video soft
HIDDEN_SHARE, MOST_HIDDEN, HIDING_SIZE = 0.05, 6, 0.07  # of examples; joints; of the box's side


@dataclass(frozen=True)
class Framing:
    """How large people are for the denoiser, and then for the pose network.

    Attributes:
        side: Of a crop, which the pose network gets enlarged to `shown`.
        person: A share of that side, within the limits of `zoom` on the photo.
        room_share: Of the crops, which are from anywhere.
    """

    side: int
    shown: int
    person: tuple[float, float]
    zoom: tuple[float, float]
    room_share: float = 0


STILLS = Framing(256, 256, (0.5, 1.5), (0.55, 1.2))
# Video is restored at about half a photo's size, and every look enlarges that.
VIDEO = Framing(144, 192, (0.5, 1.1), (0.25, 0.9), 0.15)


def framing_for(references: Sequence[Reference]) -> Framing:
    return VIDEO if all(each.is_video for each in references) else STILLS


@dataclass(frozen=True, eq=False)
class Example:
    """`dark` is RGB, after the gain."""

    lit: Photo
    dark: Pixels
    is_grey: bool = False


@dataclass(frozen=True, eq=False)
class Batch:
    """Pictures are RGB from 0 to 1. The `targets` are in the pixels of `lit`."""

    lit: Tensor
    dark: Tensor
    is_grey: Tensor
    targets: Targets


def crop_of(photo: Photo, rng: Generator, framing: Framing = STILLS) -> Photo:
    """Around one of its people, who is sometimes laid down."""
    side, box = framing.side, photo.boxes[rng.choice(len(photo.boxes), p=_chances(photo.boxes))]
    zoom = float(np.clip(rng.uniform(*framing.person) * side / sides(box).max(), *framing.zoom))
    degrees = rng.uniform(*LYING_DEG) if rng.random() < LYING_SHARE else rng.normal(0, LEANING_DEG)
    turn = math.radians(degrees) * rng.choice([-1, 1])
    axes = zoom * rotation(turn)
    axes[:, 0] *= rng.choice([-1, 1])
    size = np.array(photo.pixels.shape[1::-1])
    reach = np.minimum(0.45 * side / zoom, size / 2)
    middle = centre(box) + rng.normal(0, 0.1, 2) * side / zoom
    if rng.random() < framing.room_share:
        middle = rng.random(2) * size
    middle = middle.clip(reach, size - reach)
    return photo.warped(np.column_stack([axes, side / 2 - axes @ middle]), (side, side))


def _chances(boxes: Floats) -> Floats:
    return np.asarray(sides(boxes).max(axis=1) / sides(boxes).max(axis=1).sum())


def as_sent(dark: Floats, reference: Reference) -> Floats:
    """In a still's whole levels, or in grey as video is."""
    levels = dark.clip(0, 255)
    return levels.mean(axis=2, keepdims=True) if reference.is_video else levels.round()


def lifted(dark: Floats, gain: float = 1) -> Pixels:
    """By the light stage's gain, as RGB."""
    tone = tone_of(dark)
    picture = replace(tone, level=tone.black + (tone.level - tone.black) / gain).lift(dark)
    return np.broadcast_to(picture.reshape(dark.shape), (*dark.shape[:2], 3)).copy()


def darkened(crop: Photo, reference: Reference, synthesis: Synthesis, rng: Generator) -> Example:
    seen = as_filmed(crop, reference, rng)
    dark = as_sent(synthesis(seen.pixels, reference, rng), reference)
    if reference.is_video or rng.random() < DUSK_SHARE:
        dark = _calmer(dark, seen, rng, is_video=reference.is_video)
    return Example(crop, lifted(dark, math.exp(rng.normal(0, GAIN_SPREAD))), reference.is_video)


def as_filmed(crop: Photo, reference: Reference, rng: Generator) -> Photo:
    if not reference.is_video:
        return crop
    across, down = rng.uniform(0.1, MOST_BLUR, 2).tolist()
    soft = cv2.GaussianBlur(crop.pixels, (0, 0), sigmaX=across, sigmaY=down)
    return replace(crop, pixels=np.asarray(soft, np.uint8))


def _calmer(dark: Floats, crop: Photo, rng: Generator, *, is_video: bool) -> Floats:
    """With less noise: at dusk, or where merging has averaged what keeps still."""
    lit = crop.pixels.astype(np.float32)
    lit = lit.mean(axis=2, keepdims=True) if is_video else lit
    levels = lit.round().astype(np.intp) // 8
    clean = np.empty_like(dark)
    for channel in range(dark.shape[2]):  # what each lit level has become, on average
        level, counts = levels[..., channel], np.bincount(levels[..., channel].ravel())
        means = np.bincount(level.ravel(), dark[..., channel].ravel()) / counts.clip(1)
        known = np.flatnonzero(counts)
        clean[..., channel] = np.interp(lit[..., channel], 8 * known + 3.5, means[known])
    is_dusk = not is_video or rng.random() < DUSK_SHARE
    left = np.ones(dark.shape[:2], np.float32)
    if is_video:
        left *= rng.integers(1, MOST_MERGED + 1) ** -0.5
        for box in crop.boxes[rng.random(len(crop.boxes)) < MOVING_SHARE].astype(int):
            left[box[1] : box[3], box[0] : box[2]] = 1
        left = np.asarray(cv2.blur(left, (15, 15)), np.float32)
    left *= rng.uniform(0.1, 0.8) if is_dusk else 1
    return clean + (dark - clean) * left[..., None]


def with_hidden_joints(pixels: Pixels, photo: Photo, count: int, rng: Generator) -> Pixels:
    """Grey squares over that many of each person's joints, which a prior may yet place."""
    hidden = pixels.copy()
    for box, joints in zip(photo.boxes, photo.joints, strict=True):
        reach = HIDING_SIZE * sides(box).max()
        for point in rng.permutation(joints[joints[:, 2] > 0, :2])[:count]:
            point += rng.uniform(-0.8, 0.8, 2) * reach  # or its middle would give the joint away
            left, top, right, bottom = np.hstack([point - reach, point + reach]).clip(0).astype(int)
            hidden[top:bottom, left:right] = PADDING_GREY
    return hidden


def sometimes_hidden(example: Example, rng: Generator) -> Pixels:
    count = int(rng.integers(1, MOST_HIDDEN + 1)) if rng.random() < HIDDEN_SHARE else 0
    return with_hidden_joints(example.dark, example.lit, count, rng)


def batch_of(examples: Sequence[Example], shown: int, device: torch.device) -> Batch:
    def pictures(each: list[Pixels]) -> Tensor:
        return torch.from_numpy(np.stack(each)).to(device).permute(0, 3, 1, 2) / 255

    def padded(each: list[Floats]) -> Tensor:
        values = np.zeros((len(each), max(1, *map(len, each)), *each[0].shape[1:]), np.float32)
        for place, rows in zip(values, each, strict=True):
            place[: len(rows)] = rows
        return torch.from_numpy(values).to(device)

    enlargement = np.eye(2, 3) * shown / len(examples[0].dark)
    photos = [example.lit.warped(enlargement, (shown, shown)) for example in examples]
    targets = Targets(
        padded([photo.boxes for photo in photos]),
        padded([photo.joints for photo in photos]),
        padded([photo.unsure for photo in photos]),
        torch.tensor([photo.is_complete for photo in photos], device=device),
    )
    is_grey = torch.tensor([example.is_grey for example in examples], device=device)
    lit, dark = pictures([p.pixels for p in photos]), pictures([e.dark for e in examples])
    return Batch(lit, dark, is_grey, targets)
