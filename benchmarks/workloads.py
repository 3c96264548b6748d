"""The clips of the speed benchmark. Those that the data lacks are made from what it has."""

import itertools
from pathlib import Path

import av
import cv2
import numpy as np

from lowlux.video.reader import VideoFile

SUB_STREAM, FULL_HD = (640, 360), (1920, 1080)
QUIET_S, QUIET_HD_S, QUIET_FPS = 600, 180, 20
TAKE_S = 20  # any shorter, and its repeating would rightly be reported as a frozen picture


def encode(target, pictures, size, fps, kilobits):
    """As a camera would: H.264 at a set rate, with a keyframe every two seconds."""
    with av.open(target, "w") as file:
        options = {"preset": "superfast", "bf": "0", "g": str(2 * fps)}
        stream = file.add_stream("libx264", fps, options, bit_rate=1000 * kilobits)
        stream.width, stream.height = size
        for picture in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())
    return target


def repeated(clip, seconds, target):
    with av.open(target, "w") as out:
        stream, offset = None, 0
        while True:
            with av.open(clip) as file:
                video = file.streams.video[0]
                if offset * video.time_base >= seconds:
                    return target
                stream = stream or out.add_stream_from_template(video)
                for packet in file.demux(video):
                    if packet.dts is not None:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        out.mux(packet)
                offset += video.duration


def resized(clip, size):
    with VideoFile(clip) as video:
        for frame in video:
            yield cv2.resize(frame.pixels, size)


def empty_room(data, size):
    return next(resized(data / "rooms/one-by-one-person-detection.mp4", size))


def quiet(data, target, size, light, noise, kilobits, seconds=QUIET_S, fps=QUIET_FPS):
    """A real empty room with a sensor's noise and a clock."""
    room = (empty_room(data, size) * light).astype(np.int16)
    rng = np.random.default_rng(0)
    grain = rng.normal(0, noise, (3 * size[1], size[0], 1)).round().astype(np.int16)

    def pictures():
        for number in range(TAKE_S * fps):
            noisy = room + grain[number * 37 % (2 * size[1]) :][: size[1]]
            picture = noisy.clip(0, 255).astype(np.uint8)
            clock, scale = f"03:14:{number // fps:02}", size[1] / 720
            yield cv2.putText(picture, clock, (10, size[1] // 15), 0, scale, (255, 255, 255), 2)

    take = encode(target.with_suffix(".take.mp4"), pictures(), size, fps, kilobits)
    return [repeated(take, seconds, target)]


def workloads(data, dark, folder, every):
    """Lists of clips by name. `dark` is a darkened set of the fall clips."""
    busy = sorted((data / "falls/caucafall").glob("*.mp4"))[::every]
    large = [folder / f"1080p-{clip.name}" for clip in busy[::4]]
    for clip, target in zip(busy[::4], large, strict=True):
        encode(target, resized(clip, FULL_HD), FULL_HD, 10, 4000)
    return {
        "busy, lit": busy,
        "busy, dark": sorted(Path(dark).glob("caucafall*.mp4"))[::every],
        "busy, 1080p": large,
        "quiet, lit": quiet(data, folder / "lit.mp4", SUB_STREAM, 1, 2, 512),
        "quiet, dark": quiet(data, folder / "dark.mp4", SUB_STREAM, 0.12, 4, 1024),
        "quiet, 1080p": quiet(data, folder / "hd.mp4", FULL_HD, 1, 2, 4000, QUIET_HD_S),
    }


def one_frame(data, target):
    clip = min((data / "falls/caucafall").glob("*.mp4"))
    return encode(target, itertools.islice(resized(clip, (720, 480)), 1), (720, 480), 10, 1000)
