"""A lit picture with its people, from labels or from the stock model."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.errors import ConfigError, InputError
from lowlux.core.geometry import sides
from lowlux.core.progress import Progress
from lowlux.core.skeleton import JOINTS, MIRRORED
from lowlux.evaluate.keypoint_labels import BODY_SHARE, LabelledImage, LabelledPerson, read_labels
from lowlux.light.stage import STILL_SIDE
from lowlux.pose.yolo import PADDING_GREY
from lowlux.video.still import read_still

log = logging.getLogger(__name__)

MOST_PHOTOS = 2000  # about 2 GB in memory
LEAST_JOINTS = 3
LEAST_SHOWN = 0.3  # of a box

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Photo:
    """
    Attributes:
        group: Photos of one group are too alike to check each other.
        joints: (people, 17, 3), ending as those of `Targets` do.
        unsure: Boxes that may hold someone.
        is_complete: Outside all those boxes there is nobody.
    """

    group: str
    pixels: Pixels
    boxes: Floats
    joints: Floats
    unsure: Floats
    is_complete: bool

    def warped(self, matrix: Floats, size: tuple[int, int]) -> "Photo":
        """By a 2x3 matrix. Those who are then mostly out of view become unsure."""
        zoom = abs(np.linalg.det(matrix[:, :2])) ** 0.5
        pixels = self.pixels
        if zoom < 0.7:  # or it would alias
            pixels = np.asarray(cv2.GaussianBlur(pixels, (3, 3), 0.35 / zoom), np.uint8)
        by_centres = np.column_stack([matrix[:, :2], matrix @ (0.5, 0.5, 1) - 0.5])
        warped = cv2.warpAffine(pixels, by_centres, size, borderValue=(PADDING_GREY,) * 3)
        joints = (
            self.joints[:, MIRRORED] if np.linalg.det(matrix[:, :2]) < 0 else self.joints.copy()
        )
        joints[..., :2] = joints[..., :2] @ matrix[:, :2].T + matrix[:, 2]
        joints[
            ((joints[..., :2] < 0) | (joints[..., :2] > size)).any(axis=2) & (joints[..., 2] > 0), 2
        ] = 0
        whole = _warped_boxes(self.boxes, matrix)
        boxes = whole.clip(0, np.tile(size, 2))
        shown = np.prod(
            (boxes[:, 2:] - boxes[:, :2]) / (whole[:, 2:] - whole[:, :2] + 1e-6), axis=1
        )
        kept = (shown > LEAST_SHOWN) & ((joints[..., 2] > 0).sum(axis=1) >= LEAST_JOINTS)
        unsure = np.vstack([_warped_boxes(self.unsure, matrix), boxes[~kept]])
        pixels = np.asarray(warped, np.uint8)
        return replace(self, pixels=pixels, boxes=boxes[kept], joints=joints[kept], unsure=unsure)


def rotation(turn: float) -> Floats:
    """Clockwise in the picture, in radians."""
    return np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])


def _warped_boxes(boxes: Floats, matrix: Floats) -> Floats:
    """Around the ellipse in each, as the box around a turned box would be far too large."""
    middle = (boxes[:, :2] + boxes[:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
    reach = np.sqrt(((boxes[:, 2:] - boxes[:, :2]) / 2) ** 2 @ (matrix[:, :2] ** 2).T)
    return np.hstack([middle - reach, middle + reach])


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]


def shrunk(pixels: Pixels) -> Pixels:
    zoom = min(STILL_SIDE / max(pixels.shape), 1)
    size = [max(round(length * zoom), 1) for length in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def labelled_photos(
    labels: Path, folder: Path | None, progress: Progress, most: int = MOST_PHOTOS
) -> list[Photo]:
    """From COCO's or ExLPose's format."""
    listed = [i for i in read_labels(labels, folder) if any(p.keypoints.any() for p in i.people)]
    if len(listed) > most:
        log.info("Using %d of the %d pictures in %s.", most, len(listed), labels)
    images, photos = evenly(listed, most), []
    is_ever_labelled = np.any(
        [p.keypoints[:, 2] > 0 for i in images for p in i.people] or 0, axis=0
    )
    for done, image in enumerate(images):
        progress(done, len(images))
        try:
            original = read_still(image.path)
        except InputError as error:
            log.warning("Left out %s", error)
            continue
        pixels = shrunk(original)
        zoom = max(pixels.shape) / (image.side or max(original.shape))
        boxes = np.array([person.box for person in image.people]) * zoom
        boxes[:, 2:] += boxes[:, :2]
        joints = np.array([person.keypoints for person in image.people]) * (zoom, zoom, 1)
        joints[..., 2] = np.where(is_ever_labelled, joints[..., 2] > 0, -1)
        known = (joints[..., 2] > 0).sum(axis=1) >= LEAST_JOINTS
        known &= (boxes[:, 2:] > boxes[:, :2]).all(axis=1) & [not p.is_crowd for p in image.people]
        if known.any():
            people = boxes[known], joints[known].reshape(-1, len(JOINTS), 3), boxes[~known]
            photos.append(Photo(str(image.path), pixels, *people, is_complete=True))
    if not photos:
        raise ConfigError(f"{labels}: none of its pictures has a person to learn from")
    return photos


def as_labels(photo: Photo) -> LabelledImage:
    """For scoring. Whoever is found in an unsure box counts neither way."""

    def person(box: Floats, joints: Floats) -> LabelledPerson:
        (left, top), (width, height) = box[:2].tolist(), sides(box).tolist()
        return LabelledPerson(
            (left, top, width, height), joints, BODY_SHARE * width * height, False
        )

    people = [*map(person, photo.boxes, photo.joints.clip(0))]
    people += [person(box, np.zeros(photo.joints.shape[1:])) for box in photo.unsure]
    return LabelledImage(Path(photo.group), 0, people)
