"""For `lowlux doctor`: tries a site's cameras and destinations, and measures this machine."""

import threading
import time
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.config.site import Site
from lowlux.core.depth_frame import DepthFrame
from lowlux.core.frame import Frame
from lowlux.depth.floor import Floor
from lowlux.depth.room import Room
from lowlux.health.signal import Signal
from lowlux.service.alarm import Alarm, Message
from lowlux.service.delivery.broker import Broker
from lowlux.service.delivery.destination import TIMEOUT_S
from lowlux.service.delivery.destinations import destination_of
from lowlux.service.folder import webhook_secret
from lowlux.video.address import address_of
from lowlux.video.stream import EndOfFileError, arrivals

LOOK_S = 2.0
WARM_UP_FRAMES = 15


@dataclass(frozen=True)
class Glimpse:
    """`decoding` is the share of a core that receiving the camera takes."""

    size: tuple[int, int]
    fps: float
    fault: str | None
    decoding: float
    floor: Floor | None = None


def try_camera(camera: Camera, folder: Path) -> Glimpse:
    """Raises `StreamError`."""
    times_s: list[float] = []
    signal, fault, size, began_s = Signal(), None, (0, 0), time.thread_time()
    room = Room(camera.field_of_view)
    stream = arrivals(address_of(camera, folder), camera, threading.Event())
    try:
        for arrival in stream:
            times_s.append(arrival.at if arrival.stamp_s is None else arrival.stamp_s)
            frame = arrival.frame.at(times_s[-1])
            if isinstance(frame, DepthFrame):
                room.update(frame)
            fault, size = room.fault if camera.is_depth else signal.update(frame), frame.size
            if times_s[-1] - times_s[0] >= LOOK_S:
                break
    except EndOfFileError:
        pass
    span_s = max(times_s[-1] - times_s[0], 1e-3)
    decoding = (time.thread_time() - began_s) / span_s
    return Glimpse(
        size, (len(times_s) - 1) / span_s, fault.words if fault else None, decoding, room.floor
    )


def try_destination(name: str, site: Site) -> None:
    """Sends a `service_fault` with the cause `test`. Raises `DeliveryError`."""
    now, reason = time.time(), "this is a test from lowlux doctor; nothing is wrong"
    alarm = Alarm(str(uuid.uuid4()), "service_fault", None, now, now, reason, cause="test")
    message = Message(**vars(alarm.record()), state="raised", message_id=str(uuid.uuid4()))
    destination = destination_of(name, site, webhook_secret(site.data_dir))
    if not isinstance(destination, Broker):
        return destination.send([message], None)
    connected = threading.Event()
    destination.on_connect = connected.set
    destination.start()
    try:
        connected.wait(TIMEOUT_S)
        return destination.send([message], None)
    finally:
        destination.stop()


def frames_a_second(analyzer: Analyzer, scene: Iterable[Frame], size: tuple[int, int]) -> float:
    """How many frames the device keeps up with, of a scene at that size, as in `watch`."""
    zoom = max(size) / max((frames := list(scene))[0].size)

    def run(_: int) -> float:
        driver, spent_s = analyzer.driver(Camera()), 0.0
        for index, frame in enumerate(frames):
            pixels = np.asarray(cv2.resize(frame.pixels, None, fx=zoom, fy=zoom), np.uint8)
            began = time.monotonic()
            if driver.pipeline.wants(resized := Frame(frame.time_s, pixels)):
                driver.judge(driver.begin(resized))
            spent_s += (time.monotonic() - began) * (index >= WARM_UP_FRAMES)
        return (len(frames) - WARM_UP_FRAMES) / spent_s

    analyzer.warm_up()
    with ThreadPoolExecutor(analyzer.at_once) as pool:
        return sum(pool.map(run, range(analyzer.at_once)))
