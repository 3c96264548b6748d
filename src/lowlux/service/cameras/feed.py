"""Keeps one camera connected, and holds its newest frames for the analysis."""

import logging
import threading
import time
from collections import deque

from lowlux.config.schema import Camera
from lowlux.core.frame import Frame
from lowlux.health.fault import NO_FRAMES
from lowlux.service.cameras.clock import CameraClock
from lowlux.video.address import Address
from lowlux.video.stream import EndOfFileError, LoginError, StreamError, arrivals
from lowlux.video.timing import Sampler

log = logging.getLogger(__name__)

FIRST_RETRY_S, LAST_RETRY_S, LOGIN_RETRY_S = 0.5, 5.0, 600.0
MOST_LAG_S, MOST_FRAMES = 0.6, 10


class Feed:
    """
    Attributes:
        trouble: Why no frames come, should none come.
        dropped: The frames that analysis was too slow for.
    """

    def __init__(self, name: str, address: Address, camera: Camera, stop: threading.Event) -> None:
        self._name, self._address, self._camera, self._stop = name, address, camera, stop
        self._frames: deque[tuple[Frame, float]] = deque()
        self._arrived = threading.Condition()
        self._retry_s = FIRST_RETRY_S
        self.clock = CameraClock(time.monotonic())
        self.trouble = NO_FRAMES
        self.dropped = self.connections = 0

    def connect(self) -> None:
        """One connection, and the wait after it."""
        self.connections += 1
        self.clock.reconnect()
        try:
            self._receive()
        except EndOfFileError as error:
            if not self._camera.loop:
                self._note(str(error))
                self._stop.wait()
            self._stop.wait(0.1)
        except LoginError as error:
            self._note(f"{error}; it is tried every {LOGIN_RETRY_S / 60:.0f} minutes")
            self._stop.wait(LOGIN_RETRY_S)
        except StreamError as error:
            self._note(str(error))
            self._stop.wait(self._retry_s)
            self._retry_s = min(2 * self._retry_s, LAST_RETRY_S)

    def has_frame(self, wait_s: float) -> bool:
        with self._arrived:
            return self._arrived.wait_for(lambda: bool(self._frames), wait_s)

    def peek(self) -> Frame:
        """The oldest frame that is still fresh, or else the newest."""
        with self._arrived:
            while len(self._frames) > 1 and time.monotonic() - self._frames[0][1] > MOST_LAG_S:
                self._drop()
            return self._frames[0][0]

    def take(self) -> tuple[Frame, float]:
        """That frame, and when it came."""
        with self._arrived:
            self.peek()
            return self._frames.popleft()

    def _receive(self) -> None:
        sampler = Sampler()
        for arrival in arrivals(self._address, self._camera, self._stop):
            if self.trouble != NO_FRAMES:
                log.info("%s: connected", self._name)
            self.trouble, self._retry_s = NO_FRAMES, FIRST_RETRY_S
            if sampler.wants(time_s := self.clock.place(arrival.stamp_s, arrival.at)):
                with self._arrived:
                    self._frames.append((arrival.frame.at(time_s), arrival.at))
                    if len(self._frames) > MOST_FRAMES:
                        self._drop()
                    self._arrived.notify()

    def _drop(self) -> None:
        self._frames.popleft()
        self.dropped += 1

    def _note(self, trouble: str) -> None:
        if trouble != self.trouble:
            log.warning("%s: %s", self._name, trouble)
        self.trouble = trouble
