"""One connection to a live source: a network camera, a USB device, or a file in real time.

FFmpeg's errors quote the address with its password, so none of their text is passed on.
"""

import errno
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.frame import Deferred, Frame
from lowlux.video.address import Address, Device, Network
from lowlux.video.depth import NotDepthError, depth_frame, levels_of
from lowlux.video.footage import open_footage
from lowlux.video.picture import MAX_PIXELS, Unconverted, Uprighter
from lowlux.video.reader import DEFAULT_FPS
from lowlux.video.timing import Timeline

OPEN_S, READ_S = 10.0, 4.0  # a read takes up to twice as long to give up
NO_PICTURE_S = 30.0  # from outside, since FFmpeg has been known to hang despite its own limits
STALE_S, MAX_PACKETS = 1.5, 1000
UNSTAMPED_FORMATS = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}  # FFmpeg makes their times up
SEGMENTED_FORMATS = {"hls", "dash"}
NETWORK = {
    "protocol_whitelist": "rtsp,rtsps,rtp,srtp,udp,tcp,tls,http,https,crypto",
    "allowed_media_types": "video",
    "analyzeduration": "1000000",
    "fpsprobesize": "0",
    "max_pixels": str(MAX_PIXELS),
}


class StreamError(InputError):
    """The connection failed or ended."""


class LoginError(StreamError):
    """Trying again at once could lock the camera's account."""


class EndOfFileError(StreamError):
    """A file has been played to its end."""


@dataclass(frozen=True)
class Arrival:
    """A decoded frame.

    Attributes:
        stamp_s: By the camera's clock, rising within one connection. None if it has none.
        at: When it came, by the monotonic clock.
        frame: Its time means nothing yet.
    """

    stamp_s: float | None
    at: float
    frame: Frame


def arrivals(address: Address, camera: Camera, stop: threading.Event) -> Iterator[Arrival]:
    """Ends when `stop` is set, and else with a `StreamError`."""
    if isinstance(address, Path):
        return _played(address, camera, stop)
    return _received(address, camera, stop)


def _played(path: Path, camera: Camera, stop: threading.Event) -> Iterator[Arrival]:
    try:
        with open_footage(path, camera) as file:
            began = time.monotonic()
            for frame in file:
                if stop.wait(began + frame.time_s - time.monotonic()):
                    return
                yield Arrival(frame.time_s, time.monotonic(), frame)
    except InputError as error:
        raise StreamError(str(error)) from None
    raise EndOfFileError("the file has ended")


def _received(
    address: Network | Device, camera: Camera, stop: threading.Event
) -> Iterator[Arrival]:
    receiver, timeline = _Receiver(address), Timeline(DEFAULT_FPS)
    upright, skipping, shown_at = None, False, time.monotonic()
    try:
        while not stop.is_set():
            if time.monotonic() - shown_at > NO_PICTURE_S:
                raise StreamError("it sends no picture that can be decoded")
            if (received := receiver.take()) is None:
                continue
            at, packet = received
            # Decoding that cannot keep up skips to a keyframe, so that the lag never grows.
            skipping = time.monotonic() - at > STALE_S or (skipping and not packet.is_keyframe)
            stream: VideoStream = packet.stream
            for frame in [] if skipping else _decoded(packet):
                if upright is None or upright.stored_shape != (frame.height, frame.width):
                    upright = Uprighter(
                        frame, stream.sample_aspect_ratio, camera.rotate, camera.aspect
                    )
                shown_at = time.monotonic()
                stamped = not camera.fps and stream.container.format.name not in UNSTAMPED_FORMATS
                stamp_s = timeline.place(None if frame.pts is None else frame.time)
                picture: Frame = Deferred(0, Unconverted(frame, upright))
                if camera.is_depth:
                    picture = depth_frame(0, levels_of(frame), camera)
                elif isinstance(address, Device):  # its frames lie in memory that goes with it
                    picture = Frame(0, picture.pixels.copy())
                yield Arrival(stamp_s if stamped else None, at, picture)
    except NotDepthError as error:
        raise StreamError(f"its picture is {error}") from None
    finally:
        receiver.done.set()


def _decoded(packet: "av.Packet[Any]") -> list[av.VideoFrame]:
    try:
        return list(packet.decode())
    except av.FFmpegError:
        return []  # the next keyframe mends it


class _Receiver:
    """Empties the socket in a thread of its own, which is left behind should it hang."""

    def __init__(self, address: Network | Device) -> None:
        self.done = threading.Event()
        self._items: queue.Queue[tuple[float, av.Packet[Any]] | StreamError] = queue.Queue()
        threading.Thread(target=self._run, args=[address], name="receiver", daemon=True).start()

    def take(self) -> "tuple[float, av.Packet[Any]] | None":
        try:
            item = self._items.get(timeout=0.2)
        except queue.Empty:
            return None
        if isinstance(item, StreamError):
            raise item
        return item

    def _run(self, address: Network | Device) -> None:
        try:
            container = _open(address)
        except (av.FFmpegError, OSError, ValueError) as error:
            self._items.put(_in_words(error))
            return
        with container:
            self._items.put(self._pass_on(container))
            self.done.wait()  # the decoder belongs to the container

    def _pass_on(self, container: InputContainer) -> StreamError:
        stream = next((s for s in container.streams.video if s.codec_context is not None), None)
        if stream is None:
            return StreamError("it sends no video")
        if container.format.name in SEGMENTED_FORMATS:
            return StreamError("HLS and DASH come in bursts, seconds late; use its RTSP address")
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        try:
            for packet in container.demux():  # all, or sound alone would never look at `done`
                if self.done.is_set() or self._items.qsize() > MAX_PACKETS:
                    return StreamError("it sends faster than it can be decoded")
                if packet.size and packet.stream.index == stream.index:
                    self._items.put((time.monotonic(), packet))
        except (av.FFmpegError, OSError) as error:
            return _in_words(error)
        return StreamError("it closed the connection")


def _open(address: Network | Device) -> InputContainer:
    if isinstance(address, Device):
        return av.open(str(address.path), "r", "v4l2", timeout=(OPEN_S, READ_S))
    options = NETWORK | {"rtsp_transport": address.transport}
    return av.open(address.url, options=options, timeout=(OPEN_S, READ_S), metadata_errors="ignore")


def _in_words(error: Exception) -> StreamError:
    match error:
        case av.error.HTTPUnauthorizedError() | av.error.HTTPForbiddenError():
            return LoginError("it refused the user name or password")
        case av.error.HTTPNotFoundError():
            return StreamError("it has no stream at that path")
        case av.error.HTTPServerError():
            return StreamError("it will not play that stream: it may be busy, or have no video")
        case av.error.ExitError() | TimeoutError():
            return StreamError("it does not answer")
        case av.error.InvalidDataError():
            return StreamError("it does not answer, or not with video")
        case OSError(errno=errno.EIO):
            return StreamError("its host cannot be found or reached")
    return StreamError((getattr(error, "strerror", None) or "it cannot be opened").lower())
