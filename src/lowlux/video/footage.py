"""Opens a recording of either kind of camera."""

from pathlib import Path

from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.video.depth_files import ARRAY_SUFFIXES, DepthStack, is_stack
from lowlux.video.reader import VideoFile

Footage = VideoFile | DepthStack


def open_footage(path: Path, camera: Camera) -> Footage:
    if camera.is_depth and is_stack(path):
        return DepthStack(path, camera)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        raise InputError(f"{path}: not a video; if it is depth, give --depth or `kind: depth`")
    return VideoFile.of(path, camera)
