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
        # Each waits for its own signal. Waking all of them for each turn would take the cores.
        self._waiting: dict[threading.Event, float] = {}
        self._lock = threading.Lock()

    def take(self, last_turn_at: float, *, has_person: bool, wait_s: float) -> bool:
        served = threading.Event()
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            self._waiting[served] = last_turn_at + (0 if has_person else EMPTY_WAITS_S)
        served.wait(wait_s)
        with self._lock:
            return self._waiting.pop(served, None) is None

    def give_back(self) -> None:
        with self._lock:
            if not self._waiting:
                self._free += 1
                return
            served = min(self._waiting, key=self._waiting.__getitem__)
            del self._waiting[served]
            served.set()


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
