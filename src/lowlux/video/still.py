"""Reads and writes still pictures."""

import io
from pathlib import Path

import av
import cv2

from lowlux.core.arrays import Pixels
from lowlux.core.errors import InputError
from lowlux.core.files import check_file, describe
from lowlux.video.picture import LIMITS, TOO_LARGE, Uprighter

MAX_MEGABYTES = 400


def read_still(path: Path) -> Pixels:
    """RGB at full size, turned as its EXIF orientation says."""
    return Uprighter(frame := decoded_still(path), longest_side=None)(frame)


def decoded_still(path: Path) -> av.VideoFrame:
    if check_file(path) > MAX_MEGABYTES * 10**6:
        raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB for a picture")
    unreadable = f"{path}: not a picture, or {TOO_LARGE}"
    try:
        # Given a name, FFmpeg would trust its ending and expand any % in it.
        with av.open(io.BytesIO(path.read_bytes()), "r", options=LIMITS) as container:
            if not container.format.name.endswith(("_pipe", "gif", "apng")):
                raise InputError(unreadable)
            stream = container.streams.video[0]
            stream.codec_context.options = dict(LIMITS)
            return next(container.decode(stream))
    except (av.FFmpegError, StopIteration, IndexError) as error:
        raise InputError(unreadable) from error
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from error


def write_still(path: Path, pixels: Pixels) -> None:
    """As PNG or JPEG, whichever the name ends in."""
    _, encoded = cv2.imencode(path.suffix, pixels[..., ::-1])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encoded.tobytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {describe(error)}") from error
