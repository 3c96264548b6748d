"""What `lowlux train lpen` learns from."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from lowlux.config.schema import Camera
from lowlux.core.errors import ConfigError, refuse
from lowlux.core.progress import ProgressBar
from lowlux.core.table import marked_for, read_table
from lowlux.models.devices import open_device
from lowlux.pose.queue import InferenceQueue
from lowlux.train.lpen.teaching import tracked_photos
from lowlux.train.pictures.photo import MOST_PHOTOS, Photo, labelled_photos
from lowlux.video.sources import find_videos

TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}


@dataclass(frozen=True)
class Sources:
    """
    Attributes:
        paths: Label files in COCO's format; and videos, folders of them, or tables of clips.
        images: The folder of the labelled pictures, if it is not beside their labels.
        teacher: The pose model that labels the rest.
    """

    paths: Sequence[Path]
    images: Path | None = None
    teacher: str | None = None
    camera: Camera = field(default_factory=Camera)


def gather(sources: Sources, wanted: int, bar: ProgressBar) -> tuple[list[Photo], str]:
    """And where their labels are from, in words. `wanted` is how many the videos are to give."""
    missing = [path for path in sources.paths if not os.path.lexists(path)]
    refuse([f"{path}: no such file or directory" for path in missing])
    labels = [path for path in sources.paths if path.suffix.lower() == ".json"]
    footage = [clip for path in sources.paths if path not in labels for clip in _clips(path)]
    videos, problems = find_videos(footage)
    refuse(list(map(str, problems)))
    if sources.images and not labels:
        raise ConfigError("--images names the pictures of a .json of labels, and there is none")
    if not videos and (sources.teacher or sources.camera != Camera()):
        raise ConfigError("--teacher and --config are for videos, and there are none")
    if sources.camera.is_depth:
        raise ConfigError("that is a depth camera, which needs no pose model")
    share = MOST_PHOTOS // (len(labels) + bool(videos))
    photos, origins = list[Photo](), [f"`{path.name}`" for path in labels]
    for path in labels:
        with bar(f"reading {path.name}") as progress:
            photos += labelled_photos(path, sources.images, progress, share)
    if videos:
        queue = InferenceQueue.on(open_device(), sources.teacher, sources.camera.light_model)
        with closing(queue), bar("following people") as progress:
            photos += tracked_photos(videos, sources.camera, queue, min(wanted, share), progress)
        teacher = Path(queue.estimator.name).name
        origins.append(f"model-labelled by `{teacher}`, whose licence may bear on this model")
    return photos, "; ".join(origins)


def _clips(path: Path) -> list[Path]:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return [path]
    return [row.path(path.parent) for row in marked_for("train", read_table(path, ["file"]), path)]
