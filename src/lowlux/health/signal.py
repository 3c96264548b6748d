"""Whether the picture holds enough of a scene, over its noise, for a fall to be seen."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame
from lowlux.core.ranks import median
from lowlux.health.fault import Fault

GRID, CELL = 8, 6  # a pixel of these 48 across is about as large as a part of a body
CLOCK_ROWS = 6
NOISE_LAG_S = 0.35  # a camera that denoises over time hides its noise from one frame to the next
SMOOTHING_S = 1.0
SWITCHED = 0.3  # the logarithm of a change of brightness, after which the noise is measured anew
ROUNDING = 0.3  # grey levels: what 8 bits and an encoder cost, where no noise shows
MIN_SIGNAL_TO_NOISE = 15.0
BODY_CONTRAST, LIGHT_PER_CONTRAST = 0.8, 3.0
HIGHEST_BLACK = 100.0  # also of a camera that amplifies only its noise
MIN_DETAIL_SHARE, MIN_DETAIL_TO_NOISE = 0.025, 1.5
DARK_BELOW = 25.0  # only names the cause
RECOVERY_MARGIN = 1.15


@dataclass(frozen=True)
class Reading:
    """In grey levels.

    Attributes:
        light: How bright the better part of the picture is. A lamp or a clock is too small for it.
        contrast: From there down to the darker part.
        detail: The strength of the edges.
    """

    light: float
    contrast: float
    detail: float
    noise: float


class Signal:
    def __init__(self) -> None:
        self._earlier: deque[tuple[float, Floats]] = deque()
        self._noise: float | None = None
        self._fault: Fault | None = None

    def update(self, frame: Frame) -> Fault | None:
        self._fault = _judge(self.read(frame), RECOVERY_MARGIN if self._fault else 1, frame.time_s)
        return self._fault

    def read(self, frame: Frame) -> Reading:
        size = (GRID * CELL,) * 2
        small = cv2.resize(frame.thumbnail.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        inner = np.asarray(small[CLOCK_ROWS:-CLOCK_ROWS], np.float32)
        levels = np.sort(inner, axis=None)
        dark, light = (float(levels[int(at * len(levels))]) for at in (0.1, 0.9))
        return Reading(
            light, light - dark, _detail(inner), self._measure_noise(frame.time_s, inner)
        )

    def _measure_noise(self, time_s: float, picture: Floats) -> float:
        earlier = self._earlier
        if earlier and abs(np.log((picture.mean() + 1) / (earlier[-1][1].mean() + 1))) > SWITCHED:
            earlier.clear()
            self._noise = None
        while len(earlier) > 1 and earlier[1][0] <= time_s - NOISE_LAG_S:
            earlier.popleft()
        if earlier:
            # Without its broad part, which is a change of light. The median leaves out people.
            change = picture - earlier[0][1]
            fine = np.abs(change - cv2.blur(change, (3, 3)))
            noise = median(fine) / (0.6745 * 2**0.5)
            weight = min((time_s - earlier[-1][0]) / SMOOTHING_S, 1)
            before = noise if self._noise is None else self._noise
            # A shaken camera is not noise, and passes.
            self._noise = before + weight * (min(noise, 2 * before + ROUNDING) - before)
        earlier.append((time_s, picture))
        return float(np.hypot(self._noise or 0, ROUNDING))


def _judge(reading: Reading, margin: float, time_s: float) -> Fault | None:
    # A body differs from the floor by a share of the light, unless that is only a raised black.
    shown = min(BODY_CONTRAST * reading.light, LIGHT_PER_CONTRAST * reading.contrast)
    signal = max(shown, BODY_CONTRAST * (reading.light - HIGHEST_BLACK)) / reading.noise
    faint = signal < MIN_SIGNAL_TO_NOISE * margin
    least_detail = max(MIN_DETAIL_SHARE * reading.light, MIN_DETAIL_TO_NOISE * reading.noise)
    if not faint and reading.detail >= least_detail * margin:
        return None
    if reading.light < DARK_BELOW or (faint and reading.noise > 2 * ROUNDING):
        words = f"too dark: the scene stands only {signal:.1f} times above the picture's noise"
        return Fault("dark", words, time_s)
    words = f"covered: the picture has no edges stronger than {reading.detail:.1f} levels of 255"
    return Fault("covered", words, time_s)


def _detail(picture: Floats) -> float:
    """The edge strength that a sixth of the picture reaches, both across and down.

    Black bars have edges one way only, and a lamp fills less than a sixth.
    """
    strengths = []
    for kernel in ((5, 1), (1, 5)):
        edges = np.abs(picture - cv2.blur(picture, kernel))
        cells = edges.reshape(-1, CELL, GRID, CELL).max(axis=(1, 3))
        strengths.append(float(np.sort(cells, axis=None)[-cells.size // 6]))
    return min(strengths)
