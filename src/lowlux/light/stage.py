"""The part of the light stage that needs no network: the gate, merging, and the choice of gain."""

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.frame import Frame, without_border
from lowlux.core.light_steps import LightSteps
from lowlux.core.ranks import median
from lowlux.light.gate import Gate
from lowlux.light.merging import Merger
from lowlux.light.tone import BLACK_SHARE, TARGET_LEVEL, Tone
from lowlux.light.view import Night, View

STILL_SIDE = 640
WORKING_SIDE = 360  # about; video is shrunk by a whole factor, which is quick
TONE_SMOOTHING_S = 1.0
UNLIT_MARGIN, MAX_UNEVENNESS = 2.5, 5.0
SHADOW_ROOM = 0.3  # of the span from the darkest part to the typical one, kept below the darkest


class LightStage:
    """One per camera."""

    def __init__(self, steps: LightSteps) -> None:
        self._steps = steps
        self._gate = Gate()
        self._merger = Merger()
        self._tone: Tone | None = None
        self._time_s = 0.0

    def hold(self, time_s: float) -> None:
        """Nothing has changed until this time, so what was merged still holds."""
        if self._tone is not None:  # else what was merged is of an earlier night
            self._merger.hold(time_s)

    def update(self, frame: Frame) -> View:
        if not self._steps or not self._gate.update(frame):
            self._tone = None
            return View(frame)
        block = max(min(round(max(frame.size) / WORKING_SIDE), *frame.size), 1)
        reduced = _shrunk(frame.pixels, block)
        if "merge" in self._steps:
            reduced = self._merger.update(frame.time_s, reduced)
        tone = tone_of(without_border(reduced))
        if self._tone is not None and not self._merger.restarted:
            tone = self._tone.towards(
                tone, min((frame.time_s - self._time_s) / TONE_SMOOTHING_S, 1)
            )
        self._tone, self._time_s = tone, frame.time_s
        gate = self._gate
        return View(frame, Night(reduced, block, tone, gate.grain, self._steps, gate.is_smoothed))


def still_view(pixels: Pixels, steps: LightSteps) -> View:
    """A single picture, which has no earlier frames to be merged with."""
    frame, gate = Frame(0, pixels), Gate()
    if not steps or not gate.update(frame):
        return View(frame)
    block = max(max(frame.size) / STILL_SIDE, 1)
    size = [max(round(length / block), 1) for length in frame.size]
    reduced = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.float32)
    return View(frame, Night(reduced, block, tone_of(reduced), gate.grain, steps))


def _shrunk(pixels: Pixels, block: int) -> Floats:
    """Grey, since encoders leave only blotches of a dark picture's colour.

    In floats, since it has few levels, and the average lies between them.
    """
    height, width = (length // block for length in pixels.shape[:2])
    grey = cv2.cvtColor(pixels[: height * block, : width * block], cv2.COLOR_RGB2GRAY)
    reduced = cv2.resize(grey.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(reduced, np.float32)


def tone_of(picture: Floats) -> Tone:
    """Dark clothes keep their folds, and a picture that is only grainy is not made darker."""
    tone = Tone.of(picture)
    # A pool of lamplight must not take the gain from the rest of the room.
    unlit = max(UNLIT_MARGIN * median(picture[::6, ::6]), tone.level / MAX_UNEVENNESS)
    level = min(tone.level, unlit, tone.black + 255 * TARGET_LEVEL)
    darkest = tone.black / BLACK_SHARE
    black = min(max(darkest - SHADOW_ROOM * (level - darkest), 0), tone.black)
    return Tone(black, level, tone.white)
