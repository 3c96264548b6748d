"""Empties the outbox for one destination. Each has its own, so that none waits for another."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from lowlux.service.alarm import Message
from lowlux.service.delivery.destination import DeliveryError, Destination, RefusedError
from lowlux.service.store.outbox import Outbox

log = logging.getLogger(__name__)

IDLE_S, FIRST_RETRY_S = 0.5, 0.25


class Courier:
    """
    Attributes:
        wake: Set when there may be something new to send.
        trouble: Why the last try failed, until one succeeds.
        is_fine: It is known to work, or has nothing to do.
    """

    def __init__(
        self,
        name: str,
        destination: Destination,
        outbox: Outbox,
        snapshot: Callable[[str], bytes | None] | None,
    ) -> None:
        """`snapshot` is given only where the user has asked for pictures."""
        self.name, self.destination = name, destination
        self._outbox, self._snapshot = outbox, snapshot
        self._retry_s = FIRST_RETRY_S
        self._failing_since: float | None = None
        self.wake = threading.Event()
        self.trouble: str | None = None
        self.is_fine = False
        self.delivered = self.failures = 0

    @property
    def failing_s(self) -> float:
        since = self._failing_since
        return 0.0 if since is None else time.monotonic() - since

    def step(self) -> None:
        self.wake.clear()
        messages = self._outbox.next_for(self.name, time.time(), gathered=self.destination.gathers)
        if not messages:
            self._note(self.destination.trouble)
            self.wake.wait(IDLE_S)
        elif not self._send(messages):
            self.wake.wait(self._retry_s)
            self._retry_s = min(2 * self._retry_s, self.destination.longest_wait_s)

    def _send(self, messages: Sequence[Message]) -> bool:
        shows = messages[0].state in ("raised", "reminder")
        picture = self._snapshot(messages[0].id) if self._snapshot and shows else None
        try:
            self.destination.send(messages, picture)
        except Exception as error:  # a library's own fault is a failure to deliver too
            is_ours = isinstance(error, DeliveryError)
            if isinstance(error, RefusedError) or not is_ours:
                self._outbox.refused(messages)
            self.failures += 1
            self._note(str(error) if is_ours else f"sending failed with {type(error).__name__}")
            return False
        self._outbox.delivered(self.name, messages)
        self._retry_s, self.delivered = FIRST_RETRY_S, self.delivered + len(messages)
        self._note(None)
        return True

    def _note(self, trouble: str | None) -> None:
        if trouble != self.trouble and (self.is_fine or self._failing_since):
            log.warning("%s: %s", self.name, trouble or "it works")
        self._failing_since = (self._failing_since or time.monotonic()) if trouble else None
        self.trouble, self.is_fine = trouble, trouble is None
