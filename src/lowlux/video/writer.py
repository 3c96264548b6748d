"""Writes H.264 that any browser or phone plays."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av.video.stream import VideoStream

from lowlux.core.errors import InputError
from lowlux.core.files import describe
from lowlux.core.frame import Frame
from lowlux.video.timing import ANALYSIS_FPS

TIME_BASE = Fraction(1, 1000)


class VideoWriter:
    """An MP4 file whose frames keep their times. Raises `InputError` if it cannot be written."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stream: VideoStream | None = None
        with self._reporting():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._container = av.open(f"file:{path}", "w", "mp4", {"movflags": "faststart"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, frame: Frame) -> None:
        with self._reporting():
            if self._stream is None:
                options = {"crf": "21", "preset": "veryfast", "bf": "0"}
                self._stream = self._container.add_stream("libx264", ANALYSIS_FPS, options)
                self._stream.width, self._stream.height = (side + side % 2 for side in frame.size)
                self._stream.codec_context.time_base = TIME_BASE
            picture = av.VideoFrame.from_ndarray(frame.pixels, format="rgb24")
            picture.pts, picture.time_base = round(frame.time_s / TIME_BASE), TIME_BASE
            self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        with self._reporting(), self._container:
            if self._stream is not None:
                self._container.mux(self._stream.encode())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._path}: cannot be written: {describe(error)}") from error
        except av.FFmpegError as error:
            raise InputError(f"{self._path}: cannot be written: {error.strerror}") from error
