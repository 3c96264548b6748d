"""From a container's timestamps to seconds since the first frame, and which frames to use."""

import math

ANALYSIS_FPS = 10
RESET_S = 1.0  # a clock that goes back further was set back; less is frames out of order


class Timeline:
    """Times that start at zero and always advance, whatever the stamps do."""

    def __init__(self, nominal_fps: float) -> None:
        self.now_s = 0.0
        self._step_s = 1 / nominal_fps
        self._origin_s: float | None = None
        self._started = False

    def place(self, stamp_s: float | None) -> float:
        expected_s = self.now_s + self._step_s if self._started else 0.0
        if stamp_s is None:
            self.now_s = expected_s
        elif self._origin_s is None or stamp_s - self._origin_s < self.now_s - RESET_S:
            self._origin_s, self.now_s = stamp_s - expected_s, expected_s
        elif stamp_s - self._origin_s > self.now_s:
            self.now_s = stamp_s - self._origin_s
        else:
            self.now_s += self._step_s / 2  # slower than the stamps, so that they catch up
        self._started = True
        return self.now_s


class Sampler:
    """Picks about ten frames a second, and every frame of anything slower."""

    def __init__(self) -> None:
        self._due_s = -math.inf

    def wants(self, time_s: float) -> bool:
        period_s = 1 / ANALYSIS_FPS
        # The slack keeps a jittery 10 fps camera from losing frames that come a little early.
        if time_s < self._due_s - period_s / 4 - 1e-6:
            return False
        late = time_s > self._due_s + period_s
        self._due_s = (time_s if late else self._due_s) + period_s
        return True
