"""Opens a recording of either kind of camera."""

import os
from collections.abc import Iterator
from pathlib import Path

from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.frame import Frame
from lowlux.video.depth_files import ARRAY_SUFFIXES, DepthStack
from lowlux.video.reader import VideoFile

LONGEST_CLIP_S = 300

Footage = VideoFile | DepthStack


def depth_clip(path: Path, camera: Camera) -> Iterator[Frame]:
    """The frames of a depth clip of one action, whose person is kept in memory throughout."""
    with open_footage(path, camera.model_copy(update={"kind": "depth"})) as footage:
        for frame in footage:
            if frame.time_s > LONGEST_CLIP_S:
                raise InputError(f"{path}: longer than the limit of {LONGEST_CLIP_S} s for a clip")
            yield frame


def open_footage(path: Path, camera: Camera) -> Footage:
    is_array = path.suffix.lower() in ARRAY_SUFFIXES
    if camera.is_depth and (is_array or os.path.isdir(path)):  # noqa: PTH112
        return DepthStack(path, camera)
    if is_array:
        raise InputError(f"{path}: not a video; if it is depth, give --depth or `kind: depth`")
    return VideoFile.of(path, camera)
