"""From a mask of the foreground to one person's silhouette. `torso` is in the mask's pixels."""

import math

import cv2
import numpy as np

from lowlux.core.anatomy import STANDING_TORSOS
from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import gap
from lowlux.core.track import Silhouette

# In torsos, and square torsos. A body covers about 2.5 of those, and a cat 0.3.
THINNEST, PIECE_GAP, MAX_LENGTH = 0.2, 0.45, 6.0
MIN_PIECE, MIN_LOW_AREA, MIN_AREA, MAX_AREA = 0.1, 0.35, 0.8, 13.0
WHOLE_BODY, BLURRED_BODY = 1.5, 1.9
SCATTERED, STRETCHED = 1.5, 2.5
MIN_HEIGHT_SHARE, SLIM, MOVING_SHARE = 0.2, 1.5, 0.2
GHOST_EDGES = 0.7
TRIM = 1.5  # percent of the pixels on each side, so that specks don't stretch the box
SQUARE = np.ones((3, 3), np.uint8)


def choose_shape(
    mask: Flags, claims: Floats, edges: tuple[Floats, Floats], torso: float, *, low: bool
) -> Flags:
    """The piece of the mask with the most claims on it, and the claimed pieces beside that.

    `edges` are those of the picture and of the learned room. Of a `low` body, only the light
    patches may show against a dark floor.
    """
    thinnest = 3 if low else 2 * max(round(THINNEST * torso / 2), 1) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (thinnest, thinnest))
    closed = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, SQUARE, iterations=1 + low)
    solid = cv2.morphologyEx(closed, cv2.MORPH_OPEN, disc)
    count, found, stats, _ = cv2.connectedComponentsWithStats(solid)
    labels = np.asarray(found, np.intp)
    totals = np.bincount(labels.ravel(), claims.ravel(), count)
    # Where someone has left, the outline is in the learned room and not in the picture.
    rims = (labels * (solid > cv2.erode(solid, SQUARE))).ravel()
    now, before = (np.bincount(rims, strengths.ravel(), count) for strengths in edges)
    totals[(now < GHOST_EDGES * before) | (stats[:, cv2.CC_STAT_AREA] < MIN_PIECE * torso**2)] = 0
    totals[0] = 0
    boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]).astype(float)
    chosen: Flags = (totals > 0) & (gap(boxes[[totals.argmax()]], boxes)[0] < PIECE_GAP * torso)
    return chosen[labels]


def remains(mask: Flags, torso: float) -> Flags:
    """The largest group of patches, if it lies as a body does. A pet is one short patch."""
    patches = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    reach = 2 * round(PIECE_GAP * torso / 2) + 1
    count, groups = cv2.connectedComponents(cv2.dilate(patches, np.ones((reach, reach), np.uint8)))
    labels = np.asarray(groups, np.intp) * patches
    group: Flags = labels == np.bincount(labels.ravel(), patches.ravel(), count).argmax()
    solid = (group & (patches > 0)).view(np.uint8)
    _, _, width, height = cv2.boundingRect(solid)
    is_scattered = cv2.connectedComponents(solid)[0] > 2  # the background is one
    return group & (width > max((SCATTERED if is_scattered else STRETCHED) * torso, height))


def upright_shapes(mask: Flags, moving: Flags, block: int) -> list[Silhouette]:
    """The pieces that move, and are as tall and slim as a person."""
    closed = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, SQUARE, iterations=2)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(closed, cv2.MORPH_OPEN, SQUARE)
    )
    widths, heights = stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]
    tall = (heights > MIN_HEIGHT_SHARE * len(mask)) & (heights > SLIM * widths)
    shapes = []
    for label in np.flatnonzero(tall[1:]) + 1:
        piece = labels == label
        if moving[piece].mean() > MOVING_SHARE:
            shapes.append(measure_shape(piece, heights[label] / STANDING_TORSOS, block))
    return [shape for shape in shapes if shape]


def left_behind(shape: Flags, moved: Flags, torso: float) -> Flags:
    """What keeps still above a whole moving body is not its head, but a chair or a shadow."""
    rows = np.nonzero(shape & moved)[0]
    left = np.zeros_like(shape)
    if len(rows) > WHOLE_BODY * torso**2:
        top = max(int(np.percentile(rows, 2 * TRIM) - THINNEST * torso), 0)
        left[:top] = shape[:top]
    return left


def measure_shape(
    shape: Flags, torso: float, block: int, *, low: bool = False
) -> Silhouette | None:
    """None if it is too small or large to be them. `block` is picture pixels per mask pixel."""
    least = max((MIN_LOW_AREA if low else MIN_AREA) * torso**2, 2)
    if not least < np.count_nonzero(shape) < MAX_AREA * torso**2:
        return None
    rows, columns = np.divmod(np.flatnonzero(shape), shape.shape[1])
    points = (np.stack([columns, rows]) + 0.5) * block
    near, far = np.percentile(points, [TRIM, 100 - TRIM], axis=1)
    variances, axes = np.linalg.eigh(np.cov(points))
    across, down = np.abs(axes[:, 1])
    breadth, length = np.sqrt(12 * variances.clip(0)).tolist()  # as of a rectangle
    if length > MAX_LENGTH * torso * block:
        return None
    box = np.concatenate([near - block, far + block]).clip(0, np.tile(shape.shape[::-1], 2) * block)
    return Silhouette(box, length, breadth, math.degrees(math.atan2(across, down)))
