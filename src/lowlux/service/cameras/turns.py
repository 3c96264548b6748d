"""Shares the cores between cameras when there are too few, and tells when one gets too little."""

import threading
from collections import deque

EMPTY_WAITS_S = 0.4  # how much longer a camera with nobody in view waits for each turn
OVER_S = 5.0
LEAST_FPS_WITH_PERSON, LEAST_FPS = 3.0, 1.0


class Turns:
    """A semaphore that serves whoever has been due for longest."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._waiting: list[float] = []
        self._changed = threading.Condition()

    def take(self, last_turn_at: float, *, has_person: bool, wait_s: float) -> bool:
        due_at = last_turn_at + (0 if has_person else EMPTY_WAITS_S)
        with self._changed:
            self._waiting.append(due_at)
            got = self._changed.wait_for(
                lambda: self._free > 0 and due_at <= min(self._waiting), wait_s
            )
            self._waiting.remove(due_at)
            self._free -= got
            self._changed.notify_all()
            return got

    def give_back(self) -> None:
        with self._changed:
            self._free += 1
            self._changed.notify_all()


class Pace:
    """A camera's last few seconds. A slow camera that loses no frames is not starved."""

    def __init__(self) -> None:
        self._turns: deque[tuple[float, int]] = deque(maxlen=200)

    def note(self, at: float, dropped: int) -> None:
        """`dropped` is the count since the start."""
        self._turns.append((at, dropped))

    def fps(self, at: float) -> float:
        return len(self._recent(at)) / OVER_S

    def is_starved(self, at: float, dropped: int, *, has_person: bool) -> bool:
        recent = self._recent(at)
        earlier = next((n for then, n in reversed(list(self._turns)) if then <= at - OVER_S), 0)
        least_fps = LEAST_FPS_WITH_PERSON if has_person else LEAST_FPS
        return len(recent) < least_fps * OVER_S and dropped - earlier > len(recent)

    def _recent(self, at: float) -> list[float]:
        return [then for then, _ in list(self._turns) if then > at - OVER_S]
