"""Reads a video file as timestamped frames."""

import itertools
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.files import check_file, describe
from lowlux.core.frame import Deferred, Frame
from lowlux.video.depth import NotDepthError, depth_frame, levels_of, mixed_sizes
from lowlux.video.picture import LIMITS, MAX_PIXELS, TOO_LARGE, Unconverted, Uprighter
from lowlux.video.timing import Sampler, Timeline

DEFAULT_FPS = 25
BATCH, BATCHES_AHEAD = 4, 2  # handing over single frames costs a tenth of decoding them
MISSING_TAIL_S = 0.5  # how much shorter than its header a whole file may be
# FFmpeg also plays text as video, and follows playlists to other files.
NOT_FOOTAGE = {"tty", "bin", "xbin", "adf", "idf", "concat", "image2"}


def _open(path: Path) -> InputContainer:
    check_file(path)
    try:
        # The prefix keeps a colon in the name from being read as a protocol.
        return av.open(f"file:{path}", options=LIMITS, metadata_errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from error
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a video, or cut off before its index was written") from error


def _footage(path: Path, container: InputContainer) -> VideoStream:
    """The largest moving picture in the file."""
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context is not None and not stream.disposition & Disposition.attached_pic
    ]
    if not streams or container.format.name in NOT_FOOTAGE:
        raise InputError(f"{path}: not a video")
    stream = max(streams, key=lambda stream: stream.width * stream.height)
    if stream.width * stream.height > MAX_PIXELS:
        raise InputError(f"{path}: {TOO_LARGE}")
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    return stream


class VideoFile:
    """Iterates over about ten upright frames a second.

    A damaged or cut-off file yields all that can be decoded, and then raises `InputError`.

    Args:
        rotate: Degrees to turn clockwise, after any rotation flag in the file.
        aspect: True width over height of the stored picture, in place of what the file says.
        fps: True frame rate, in place of the file's timestamps.
        depth: The settings by which to read it as `DepthFrame`s.
    """

    def __init__(
        self,
        path: Path,
        rotate: int = 0,
        aspect: float | None = None,
        fps: float | None = None,
        depth: Camera | None = None,
    ) -> None:
        self._path, self._rotate, self._aspect, self._fps = path, rotate, aspect, fps
        self._depth = depth
        self._container = _open(path)
        try:
            self._stream = _footage(path, self._container)
        except InputError:
            self._container.close()
            raise
        self._timeline = Timeline(fps or float(self._nominal_fps()))
        self.full_size = (0, 0)  # upright and not shrunk; known from the first frame on
        self._decoder = ThreadPoolExecutor(1, "decoder")
        self._decoded = 0
        self._damaged_at_s: float | None = None
        self._ends_torn = False
        self._reached_s = 0.0

    @classmethod
    def of(cls, path: Path, camera: Camera) -> Self:
        return cls(
            path, camera.rotate, camera.aspect, camera.fps, camera if camera.is_depth else None
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoder.shutdown(cancel_futures=True)
        self._container.close()

    @property
    def duration_s(self) -> float | None:
        """What the header claims, if anything."""
        if self._container.format.name == "avi":  # FFmpeg shortens its guess to fit a cut file
            return float(self._stream.frames * (self._stream.time_base or 0)) or None
        if not self._container.duration:
            return None
        duration_s = self._container.duration / av.time_base
        return duration_s - self._skipped_s if duration_s > self._skipped_s else duration_s

    @property
    def _skipped_s(self) -> float:
        """Matroska states when the last frame ends, not how long after the first that is."""
        is_matroska = self._container.format.name.startswith("matroska")
        return (self._container.start_time or 0) / av.time_base if is_matroska else 0.0

    def __iter__(self) -> Iterator[Frame]:
        sampler = Sampler()
        frames = (each for each in self._timed() if sampler.wants(each[0]))

        def decode() -> list[tuple[float, av.VideoFrame, Uprighter]]:
            return list(itertools.islice(frames, BATCH))

        ahead = deque(self._decoder.submit(decode) for _ in range(BATCHES_AHEAD))
        while batch := ahead.popleft().result():
            ahead.append(self._decoder.submit(decode))
            yield from itertools.starmap(self._as_frame, batch)
        self._check()

    def _as_frame(self, time_s: float, frame: av.VideoFrame, upright: Uprighter) -> Frame:
        if self._depth is None:
            return Deferred(time_s, Unconverted(frame, upright))
        if (shape := (frame.height, frame.width)) != upright.stored_shape:
            raise InputError(f"{self._path}: {mixed_sizes(upright.stored_shape, shape)}")
        try:
            return depth_frame(time_s, levels_of(frame), self._depth)
        except NotDepthError as error:
            raise InputError(f"{self._path}: {error}") from error

    def all_times_s(self) -> Iterator[float]:
        """In place of iterating: the time of every frame, analysed or not."""
        yield from (time_s for time_s, *_ in self._timed())
        self._check()

    def _timed(self) -> Iterator[tuple[float, av.VideoFrame, Uprighter]]:
        upright = None
        for frame in self._decode():
            stamped = frame.pts is not None and not self._fps and not self._is_raw
            time_s = self._timeline.place(frame.time if stamped else None)
            self._decoded += 1
            if frame.is_corrupt:
                self._note_damage()
            if upright is None:
                pixel_aspect = self._stream.sample_aspect_ratio
                upright = Uprighter(frame, pixel_aspect, self._rotate, self._aspect)
                self.full_size = upright.full_size
            yield time_s, frame, upright

    def _check(self) -> None:
        if complaint := self._complaint():
            raise InputError(f"{self._path}: {complaint}")

    @property
    def _is_raw(self) -> bool:
        return bool(Flags(self._container.format.flags) & Flags.no_timestamps)

    def _nominal_fps(self) -> float:
        # For a raw stream the demuxer makes up 25, while the codec's header may know better.
        stated = self._stream.codec_context.framerate if self._is_raw else None
        rates = (stated, self._stream.average_rate, self._stream.guessed_rate)
        return next((float(rate) for rate in rates if rate and rate <= 1000), DEFAULT_FPS)

    def _decode(self) -> Iterator[av.VideoFrame]:
        try:
            # Sound counts too, as the header's duration covers the longest stream.
            for packet in self._container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
                    self._reached_s = max(self._reached_s, end_s - self._skipped_s)
                if packet.stream.index == self._stream.index:
                    # In the middle of a file this flag also marks where recordings were joined.
                    self._ends_torn = packet.is_corrupt if packet.size else self._ends_torn
                    yield from self._decode_packet(packet)
        except av.FFmpegError:
            yield from self._decode_packet(None)
            self._note_damage()

    def _decode_packet(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            self._note_damage()
            return []

    def _note_damage(self) -> None:
        # Recordings often start between keyframes, which is no damage.
        if self._decoded and self._damaged_at_s is None:
            self._damaged_at_s = self._timeline.now_s

    def _complaint(self) -> str | None:
        end_s, damaged_at_s = self._timeline.now_s, self._damaged_at_s
        if not self._decoded:
            return f"no frame could be decoded: it is damaged, or {TOO_LARGE}"
        if self._decoded == 1 and self._container.format.name.endswith("_pipe"):
            return "a still picture, not a video"
        slack_s = max(MISSING_TAIL_S, 2 * end_s / self._decoded)
        if self.duration_s and self._reached_s < self.duration_s - slack_s and not self._is_raw:
            return f"breaks off at {end_s:.1f} s of {self.duration_s:.1f} s"
        if self._ends_torn or (damaged_at_s is not None and end_s - damaged_at_s < slack_s):
            return f"breaks off at {end_s:.1f} s"
        if damaged_at_s is None:
            return None
        return f"damaged at {damaged_at_s:.1f} s; what could be decoded after that was analysed"
