"""The people of a batch of pictures, and the cells that are to find each."""

from dataclasses import dataclass

import torch
from torch import Tensor

from lowlux.train.pose.network import Cells, rows_of

BEST_CELLS, SCORE_POWER, OVERLAP_POWER = 10, 0.5, 6.0
TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Targets:
    """Padded with empty boxes to the same number of people in each picture.

    Attributes:
        joints: (pictures, people, 17, 3), ending in 1 where labelled, 0 where hidden, and -1 for a
            joint that these labels never have.
        unsure: (pictures, n, 4) boxes that may hold someone.
        is_complete: (pictures,) Outside all those boxes there is nobody.
    """

    boxes: Tensor
    joints: Tensor
    unsure: Tensor
    is_complete: Tensor


@dataclass(frozen=True, eq=False)
class Assignment:
    """(pictures, n) `cells`, each with its `person`, and the `quality` that it is to score."""

    cells: Tensor
    person: Tensor
    quality: Tensor

    def of(self, by_person: Tensor) -> Tensor:
        return rows_of(by_person, self.person)


def inside(points: Tensor, boxes: Tensor) -> Tensor:
    """(pictures, boxes, points)"""
    points, boxes = points[:, None], boxes[:, :, None]
    return ((points > boxes[..., :2]) & (points < boxes[..., 2:])).all(-1)


def box_area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).prod(-1)


def box_iou(first: Tensor, second: Tensor) -> Tensor:
    low, high = first[..., :2].maximum(second[..., :2]), first[..., 2:].minimum(second[..., 2:])
    shared = (high - low).clamp(min=0).prod(-1)
    return shared / (box_area(first) + box_area(second) - shared + TINY)


@torch.no_grad()
def assign(cells: Cells, targets: Targets) -> Assignment:
    """Task-aligned (Feng et al., 2021): the cells in a box that already do best at it."""
    overlap = box_iou(cells.boxes[:, None], targets.boxes[:, :, None])
    overlap = overlap * inside(cells.centres, targets.boxes)
    fitness = cells.logits.sigmoid()[:, None] ** SCORE_POWER * overlap**OVERLAP_POWER
    best = fitness.topk(BEST_CELLS)
    chosen = torch.zeros_like(fitness).scatter(2, best.indices, 1) * overlap
    is_owner = (chosen == chosen.amax(1, keepdim=True)) & (chosen > 0)
    fitness = fitness * is_owner
    # Each person's fittest cell is to score as much as their best box overlaps.
    quality = fitness / fitness.amax(2, keepdim=True).clamp(min=1e-30) * chosen.amax(2, True)
    person = torch.arange(fitness.shape[1]).to(best.indices)[:, None].expand_as(best.indices)
    parts = best.indices, person, quality.gather(2, best.indices)
    return Assignment(*(part.flatten(1) for part in parts))
