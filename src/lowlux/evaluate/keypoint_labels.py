"""Reads keypoint labels in COCO's format, or in ExLPose's variant of it."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from lowlux.core.arrays import Floats
from lowlux.core.errors import ConfigError
from lowlux.core.files import read_text
from lowlux.core.skeleton import HEAD, JOINTS

log = logging.getLogger(__name__)

MAX_MEGABYTES = 500  # COCO's training labels have 240
EXLPOSE_JOINTS = 14  # COCO's twelve below the head, then the top of the head and the neck
BODY = [joint for joint in range(len(JOINTS)) if joint not in HEAD]
BODY_SHARE = 0.53  # of the box, where the labels give no area


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Image(_Record):
    id: int | str
    file_name: str
    width: float = 0
    height: float = 0


class _Annotation(_Record):
    image_id: int | str
    bbox: tuple[float, float, float, float]
    keypoints: list[float] = []
    area: float = 0
    iscrowd: bool = False


class _Document(_Record):
    images: list[_Image]
    annotations: list[_Annotation]


@dataclass(frozen=True, eq=False)
class LabelledPerson:
    """`keypoints` is (17, 3) in COCO's order, with 0 last for a joint that has no label."""

    box: tuple[float, float, float, float]  # left, top, width, height
    keypoints: Floats
    area: float
    is_crowd: bool


@dataclass(frozen=True, eq=False)
class LabelledImage:
    """`side` is the longer side of the picture on which the labels were drawn, or 0 if unknown."""

    path: Path
    side: float
    people: list[LabelledPerson]


def read_labels(path: Path, images: Path | None = None) -> list[LabelledImage]:
    try:
        document = _Document.model_validate_json(read_text(path, MAX_MEGABYTES))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise ConfigError(f"{path}: not COCO or ExLPose labels: {place}: {first['msg']}") from error
    people = defaultdict(list)
    for annotation in document.annotations:
        if annotation.keypoints:
            people[annotation.image_id].append(_person(annotation, path))
    if not any(people[image.id] for image in document.images):
        raise ConfigError(f"{path}: none of its images has keypoints")
    names = [image.file_name.replace("\\", "/") for image in document.images]
    if re.search(r"[_-]LL\b", path.stem, re.I) and any(n.startswith("bright/") for n in names):
        log.warning("%s is named as a dark list, but names bright/ pictures: daylight.", path.name)
    if images is not None and not images.is_dir():
        raise ConfigError(f"{images}: not a folder")
    folder = images or _image_folder(path, names)
    return [
        LabelledImage(_located(folder / name), max(image.width, image.height), people[image.id])
        for name, image in zip(names, document.images, strict=True)
    ]


def _person(annotation: _Annotation, path: Path) -> LabelledPerson:
    numbers, keypoints = annotation.keypoints, np.zeros((len(JOINTS), 3))
    if len(numbers) == keypoints.size:
        keypoints[:] = np.reshape(numbers, (-1, 3))
    elif len(numbers) == 3 * EXLPOSE_JOINTS:
        keypoints[BODY] = np.reshape(numbers, (-1, 3))[: len(BODY)]
    else:
        raise ConfigError(
            f"{path}: a person in image {annotation.image_id} has {len(numbers)} keypoint numbers;"
            f" COCO has {keypoints.size} and ExLPose {3 * EXLPOSE_JOINTS}"
        )
    area = annotation.area or BODY_SHARE * annotation.bbox[2] * annotation.bbox[3]
    return LabelledPerson(annotation.bbox, keypoints, area, annotation.iscrowd)


def _located(path: Path) -> Path:
    """Darkened copies of a data set are saved as PNG, which keeps their noise."""
    copy = path.parent / f"{path.stem}.png"
    return copy if not path.is_file() and copy.is_file() else path


def _image_folder(labels: Path, names: list[str]) -> Path:
    """The folder named like the labels, or theirs, or the one above, as ExLPose has it."""
    for folder in (labels.with_suffix(""), labels.parent, labels.resolve().parent.parent):
        if any(_located(folder / name).is_file() for name in names[:20]):
            return folder
    raise ConfigError(f"{labels}: {names[0]} is not near it; name its folder with --images")
