"""The pose network learns from labels, and from what it saw itself while the picture was lit."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss

from lowlux.evaluate.keypoint_labels import BODY_SHARE
from lowlux.pose.yolo import BOX_BINS
from lowlux.train.pose.network import Cells, rows_of
from lowlux.train.pose.targets import TINY, Assignment, Targets, box_area, box_iou, inside

# COCO's: how far people disagree about each joint, as a share of the body's size.
SIGMAS = torch.tensor(
    [0.026, *(s for s in (0.025, 0.035, 0.079, 0.072, 0.062, 0.107, 0.087, 0.089) for _ in "lr")]
)
BOX_WEIGHT, FOCAL_WEIGHT, KEYPOINT_WEIGHT, OKS_WEIGHT, SEEN_WEIGHT = 1.0, 0.5, 1.0, 4.0, 0.3
FOCUS = 2
LARGE_MISS = 0.2  # of the body's size
FEATURE_WEIGHT, SCORE_WEIGHT, BINS_WEIGHT = 30.0, 1.0, 0.5
ON_PEOPLE = 4.0  # times as much as the rest of the picture
IMITATED_CELLS = 40
MISSED_BELOW = 0.25


def pose_loss(cells: Cells, joints: Tensor, targets: Targets, assigned: Assignment) -> Tensor:
    """LPAC-Net's equation 14, and each joint's confidence. `joints` are of the assigned cells."""
    boxes, labels, weights = *map(assigned.of, (targets.boxes, targets.joints)), assigned.quality
    total, is_labelled = weights.sum().clamp(min=1), labels[..., 2] > 0
    misses = (joints[..., :2] - labels[..., :2]) / _body_size(boxes)
    squared = huber_loss(misses, 0 * misses, "none", LARGE_MISS).sum(-1)
    seen = binary_cross_entropy_with_logits(joints[..., 2], is_labelled.float(), reduction="none")
    per_cell = (
        BOX_WEIGHT * (1 - complete_iou(rows_of(cells.boxes, assigned.cells), boxes))
        + KEYPOINT_WEIGHT * _mean(squared, is_labelled)
        + OKS_WEIGHT * _mean(_unlikeness(misses), is_labelled)
        + SEEN_WEIGHT * _mean(seen, labels[..., 2] >= 0)
    )
    return ((per_cell * weights).sum() + FOCAL_WEIGHT * _focal(cells, targets, assigned)) / total


def _focal(cells: Cells, targets: Targets, assigned: Assignment) -> Tensor:
    goal = torch.zeros_like(cells.logits).scatter_add(1, assigned.cells, assigned.quality)
    is_known = targets.is_complete[:, None] & ~inside(cells.centres, targets.unsure).any(1)
    entropy = binary_cross_entropy_with_logits(cells.logits, goal.clamp(max=1), reduction="none")
    surprise = (goal - cells.logits.detach().sigmoid()).abs() ** FOCUS
    return (entropy * surprise * (is_known | (goal > 0))).sum()


def complete_iou(first: Tensor, second: Tensor) -> Tensor:
    """Zheng et al., 2020: less for boxes that are apart, or of another shape."""
    overlap = box_iou(first, second)
    hull = first[..., 2:].maximum(second[..., 2:]) - first[..., :2].minimum(second[..., :2])
    apart = (first - second).unflatten(-1, (2, 2)).mean(-2).square().sum(-1)
    ours, theirs = ((box[..., 2:] - box[..., :2] + 1e-4).unbind(-1) for box in (first, second))
    shape = (2 / math.pi * (torch.atan2(*ours) - torch.atan2(*theirs))).square()
    weight = (shape / (1 - overlap + shape + TINY)).detach()
    return torch.sub(overlap - apart / (hull.square().sum(-1) + TINY), weight * shape)


def imitation_loss(cells: Cells, lit: Cells, targets: Targets) -> Tensor:
    """Wherever the teacher may have missed someone, only the backbone's features are compared."""
    is_on = inside(lit.centres, targets.boxes)
    found = is_on * box_iou(lit.boxes[:, None], targets.boxes[:, :, None]).gt(0.5)
    is_missed = (found * lit.logits.sigmoid()[:, None]).amax(2, keepdim=True) < MISSED_BELOW
    is_blind = (is_on & is_missed).any(1)
    is_blind |= inside(lit.centres, targets.unsure).any(1)
    trusted = ~is_blind | (is_on & ~is_missed).any(1)

    counts = [level[0, 0].numel() for level in lit.features[2:]]
    emphasis = 1 + (ON_PEOPLE - 1) * is_on.any(1)
    weights = (*emphasis.split(counts, 1)[:2], *(emphasis * trusted).split(counts, 1))
    gaps = [
        _mean((ours - theirs).square().mean(1).flatten(), weight.flatten()) / theirs.var()
        for ours, theirs, weight in zip(cells.features, lit.features, weights, strict=True)
    ]

    scores = lit.logits.sigmoid()
    entropy = binary_cross_entropy_with_logits(cells.logits, scores, reduction="none")
    sureness, best = (scores * trusted).topk(IMITATED_CELLS)
    ours, theirs = (rows_of(each.joints, best) for each in (cells, lit))
    misses = (ours[..., :2] - theirs[..., :2]) / _body_size(rows_of(lit.boxes, best))
    seen = theirs[..., 2].sigmoid()
    bins, goal = (rows_of(each.bins, best).unflatten(-1, (4, BOX_BINS)) for each in (cells, lit))
    per_cell = (
        OKS_WEIGHT * _mean(_unlikeness(misses), seen)
        + binary_cross_entropy_with_logits(ours[..., 2], seen, reduction="none").mean(-1)
        - BINS_WEIGHT * (goal.softmax(-1) * bins.log_softmax(-1)).sum(-1).mean(-1)
    )
    outputs = (per_cell * sureness).sum() + SCORE_WEIGHT * (entropy * trusted).sum()
    return torch.add(
        FEATURE_WEIGHT * torch.stack(gaps).mean(), outputs / sureness.sum().clamp(min=1)
    )


def _body_size(boxes: Tensor) -> Tensor:
    return (BODY_SHARE * box_area(boxes)).clamp(min=1).sqrt()[..., None, None]


def _unlikeness(misses: Tensor) -> Tensor:
    """One less the object keypoint similarity, per joint."""
    return 1 - (-misses.square().sum(-1) / (8 * SIGMAS.to(misses) ** 2)).exp()


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum(-1) / (weights.sum(-1) + TINY)
