"""One camera's time, which runs on through stalls and reconnections."""

import threading

APART_S = 2.0  # stamps that disagree with the arrivals by more than this are not believed
LEAST_STEP_S = 1e-3


class CameraClock:
    """Steps by the camera's own stamps, since arrivals jitter. All `at` are monotonic times."""

    def __init__(self, at: float) -> None:
        self._time_s, self._at = 0.0, at
        self._stamp_s: float | None = None
        self._is_new = True
        self._lock = threading.Lock()

    def time_s(self, at: float) -> float:
        with self._lock:
            return self._time_s + at - self._at

    def reconnect(self) -> None:
        self._stamp_s = None

    def place(self, stamp_s: float | None, at: float) -> float:
        with self._lock:
            step_s = max(at - self._at, LEAST_STEP_S)
            if self._is_new and step_s < APART_S:
                step_s = 0  # so that a file's times are those that `analyze` gives
            elif stamp_s is not None and self._stamp_s is not None:
                stamped_s = stamp_s - self._stamp_s
                step_s = stamped_s if abs(stamped_s - step_s) < APART_S else step_s
            self._time_s, self._at = self._time_s + step_s, at
            self._stamp_s, self._is_new = stamp_s, False
            return self._time_s
