"""Runs the checks on a camera's picture, and names the first that fails."""

from lowlux.core.frame import Frame
from lowlux.health.fault import Fault
from lowlux.health.framing import Framing
from lowlux.health.life import Life
from lowlux.health.signal import Signal

EVERY_S = 0.45  # for the checks that compare with the distant past


class Meter:
    def __init__(self, *, has_zones: bool = False) -> None:
        self._signal, self._life, self._framing = Signal(), Life(), Framing(has_zones=has_zones)
        self._checked_s = -EVERY_S
        self._fault: Fault | None = None

    def accept_view(self, *, has_zones: bool) -> None:
        self._framing = Framing(has_zones=has_zones)

    def update(self, frame: Frame) -> Fault | None:
        if fault := self._signal.update(frame):
            # Such pictures repeat without being frozen, and show no view to compare.
            self._life.forget()
            self._fault = None
            return fault
        if frame.time_s - self._checked_s >= EVERY_S:
            self._checked_s = frame.time_s
            frozen, moved = self._life.update(frame), self._framing.update(frame)
            self._fault = frozen or moved
        return self._fault
