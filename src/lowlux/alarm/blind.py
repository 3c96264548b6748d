"""Raises `camera_blind` when nothing could be seen for a set time."""

from lowlux.alarm.ledger import UNNUMBERED, Ledger
from lowlux.core.event import Cause, Event
from lowlux.health.fault import Fault

RECOVERED_S = 2.0  # passing headlights are no recovery


class BlindWatch:
    def __init__(self, wait_s: float) -> None:
        self._wait_s = wait_s
        self._blind_since_s: float | None = None
        self._clear_since_s: float | None = None
        self._cause: Cause | None = None
        self._cause_since_s = 0.0
        self._raised: tuple[int, Cause] | None = None

    def update(self, time_s: float, fault: Fault | None, ledger: Ledger) -> None:
        if fault is None:
            self._recover(time_s, ledger)
            return
        self._clear_since_s = None
        if self._blind_since_s is None:
            self._blind_since_s = fault.since_s
        if fault.cause != self._cause:
            self._cause, self._cause_since_s = fault.cause, max(fault.since_s, self._cause_since_s)
        # A new cause is new news: a dark room must not hide a camera that has since died.
        since_s = self._cause_since_s if self._raised else self._blind_since_s
        if time_s - since_s < self._wait_s or (self._raised and self._raised[1] == fault.cause):
            return
        if self._raised:
            ledger.close(self._raised[0], since_s)
        reason = f"blind for {time_s - since_s:.0f} s, {fault.words}"
        event = Event(UNNUMBERED, "camera_blind", since_s, time_s, 1.0, reason, cause=fault.cause)
        self._raised = ledger.open(event), fault.cause

    def _recover(self, time_s: float, ledger: Ledger) -> None:
        if self._clear_since_s is None:
            self._clear_since_s = time_s
        if time_s - self._clear_since_s >= RECOVERED_S:
            if self._raised:
                ledger.close(self._raised[0], self._clear_since_s)
            self._raised = self._blind_since_s = self._cause = None
