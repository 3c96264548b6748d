"""Figures that were first found as a part of the background: furniture, or someone very still."""

from collections.abc import Sequence

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats, Pixels
from lowlux.core.geometry import iou
from lowlux.core.skeleton import BONES, HEAD, SEEN
from lowlux.track.background import Background
from lowlux.track.person import Person

LIMB_WIDTH = 0.6  # torsos
STANDS_OUT, STIRRED = 0.35, 0.3  # shares of a body that differ from the background
UNMOVED_IOU = 0.7


class Fixtures:
    """Those of one background. When that is learned anew, so are they."""

    def __init__(self) -> None:
        self._met: set[int] = set()
        self._bodies: dict[int, Flags] = {}  # of those that are still part of the background
        self._first_boxes: dict[int, Floats] = {}  # of all that were, until they are confirmed

    def has_stirred(self, person: Person) -> bool:
        """Whether a figure has ever been more than a part of the room."""
        return person.id not in self._bodies

    def stands_at(self, box: Floats) -> bool:
        """Whether a figure is just where one of them was first found."""
        return any(
            iou(box[None], first[None]) > UNMOVED_IOU for first in self._first_boxes.values()
        )

    def update(self, people: Sequence[Person], background: Background, block: int) -> None:
        """Once one stirs, the background behind it is unknown. `block` is as the thumbnail's."""
        ids = {person.id for person in people}
        doubted = {person.id for person in people if not person.confirmed}
        self._met &= ids
        self._bodies = {id: body for id, body in self._bodies.items() if id in ids}
        self._first_boxes = {id: box for id, box in self._first_boxes.items() if id in doubted}
        for person in people:
            if person.id not in self._met:
                self._met.add(person.id)
                body = _body(person, background.hidden.shape, block)
                if body.any() and background.foreground[body].mean() < STANDS_OUT:
                    self._bodies[person.id], self._first_boxes[person.id] = body, person.box
            if (baked := self._bodies.get(person.id)) is not None and (
                person.confirmed or background.foreground[baked].mean() > STIRRED
            ):
                background.hide(self._bodies.pop(person.id))


def _body(person: Person, shape: tuple[int, ...], block: int) -> Flags:
    mask: Pixels = np.zeros(shape, np.uint8)
    thickness = max(round(LIMB_WIDTH * person.torso / block), 1)
    joints = person.keypoints
    points = (joints[:, :2] / block).astype(np.int32)
    bones = [points[[a, b]] for a, b in BONES if min(joints[a, 2], joints[b, 2]) >= SEEN / 2]
    # The face is often unseen from above or behind, but its place is still guessed well.
    cv2.polylines(mask, [*bones, points[[5, HEAD[0], 6]]], False, (1,), thickness)
    return mask.view(bool)
