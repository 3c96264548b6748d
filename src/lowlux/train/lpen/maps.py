"""The maps that LPEN should give for a labelled picture, and the loss of its Eq. 1 to 3."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from lowlux.core.arrays import Flags, Floats
from lowlux.core.skeleton import SHOULDERS
from lowlux.pose.lpen.layout import AS_COCO, CELL, FIELDS, HEATMAPS, LIMBS, NECK, POINTS
from lowlux.train.lpen.network import Maps
from lowlux.train.pictures.photo import Photo

SIGMA, LIMB_REACH = 7.0, 8.0  # input pixels
HEATMAP_WEIGHT = 12  # the fields cover more cells, and would outweigh them


def draw(photo: Photo) -> Floats:
    """The heatmaps and the fields; then the paper's W for each, which is 0 where it is unknown."""
    down, across = (
        CELL * (np.arange(n // CELL, dtype=np.float32) + 0.5) for n in photo.pixels.shape[:2]
    )
    people = _with_necks(photo.joints)
    heatmaps = np.zeros((HEATMAPS, len(down), len(across)), np.float32)
    fields = np.zeros((len(LIMBS), 2, len(down), len(across)), np.float32)
    overlaps = np.zeros_like(fields[:, :1])
    for person in people:
        x, y = across - person[:, :1, None], down[:, None] - person[:, 1:2, None]
        bells = np.exp(-(x**2) / (2 * SIGMA**2)) * np.exp(-(y**2) / (2 * SIGMA**2))
        np.maximum(heatmaps[:-1], bells * (person[:, 2:, None] > 0), out=heatmaps[:-1])
        starts, ends = person[LIMBS.T]
        spans = (ends - starts)[:, :2, None, None]
        x, y, (dx, dy) = x[LIMBS[:, 0]], y[LIMBS[:, 0]], spans.swapaxes(0, 1)
        length = np.maximum(np.hypot(dx, dy), 1e-3)
        along = ((x * dx + y * dy) / length**2).clip(0, 1)
        covered = (x - along * dx) ** 2 + (y - along * dy) ** 2 <= LIMB_REACH**2
        covered &= np.minimum(starts, ends)[:, 2:, None] > 0
        fields += covered[:, None] * spans / length[:, None]
        overlaps += covered[:, None]
    heatmaps[-1] = 1 - heatmaps.max(axis=0)

    def inside(boxes: Floats) -> Flags:
        left, top, right, bottom = boxes.T[..., None, None]
        rows = (top <= down[:, None]) & (down[:, None] <= bottom)
        return np.asarray((rows & (left <= across) & (across <= right)).any(axis=0))

    known = inside(photo.boxes) | ~inside(photo.unsure)
    labelled = np.asarray((people[..., 2] >= 0).all(axis=0))  # ExLPose has no faces
    channels = np.r_[labelled, labelled.all(), np.repeat(labelled[LIMBS].all(axis=1), 2)]
    mask = (channels[:, None, None] & known).astype(np.float32)
    return np.vstack([heatmaps, (fields / overlaps.clip(1)).reshape(FIELDS, *known.shape), mask])


def _with_necks(joints: Floats) -> Floats:
    """Between the shoulders, or at the only one: without a neck, a body falls apart."""
    people = np.zeros((len(joints), len(POINTS), 3), np.float32)
    people[:, AS_COCO] = joints
    seen = joints[:, SHOULDERS, 2:] > 0
    people[:, NECK] = (joints[:, SHOULDERS] * seen).sum(axis=1) / seen.sum(axis=1).clip(1)
    return people


def masked_loss(stages: Sequence[Maps], drawn: Tensor) -> Tensor:
    """Summed over stages, maps and cells. `drawn` is a batch of what `draw` gives."""
    wanted, mask = drawn.chunk(2, dim=1)
    errors = [(mask * (torch.cat(maps, dim=1) - wanted).square()).sum((0, 2, 3)) for maps in stages]
    by_map = torch.stack(errors).sum(0) / len(drawn)
    return HEATMAP_WEIGHT * by_map[: len(POINTS)].sum() + by_map[len(POINTS) :].sum()
