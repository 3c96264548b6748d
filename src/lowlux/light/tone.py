"""The gain that brings a dark picture up to the brightness that pose networks learned on."""

from dataclasses import dataclass

import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels

TARGET_LEVEL = 0.45  # of white
MAX_GAIN = 1.0  # whites per grey level: beyond this there is only quantisation to amplify
BLACK_SHARE = 0.7  # of the darkest part's level, which is taken for the sensor's offset
HEADROOM = 1.1
COARSE_SIDE = 40


@dataclass(frozen=True)
class Tone:
    """The grey levels of a picture's darkest, typical and brightest parts."""

    black: float
    level: float
    white: float

    @classmethod
    def of(cls, picture: Pixels | Floats) -> "Tone":
        """Measured on a coarse copy, where noise has averaged out and a lamp is a few cells."""
        size = COARSE_SIDE, COARSE_SIDE
        coarse = cv2.resize(picture.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        cells = np.sort(coarse.reshape(COARSE_SIDE**2, -1).mean(axis=1))
        darkest, bright, brightest = (cells[int(len(cells) * at)] for at in (0.01, 0.9, 0.995))
        level = np.minimum(cells, bright).mean()
        return cls(float(BLACK_SHARE * darkest), float(level), float(brightest))

    @property
    def gain(self) -> float:
        """Whites per grey level."""
        return TARGET_LEVEL / max(self.level - self.black, TARGET_LEVEL / MAX_GAIN)

    def towards(self, other: "Tone", weight: float) -> "Tone":
        pairs = (self.black, other.black), (self.level, other.level), (self.white, other.white)
        return Tone(*(ours + weight * (theirs - ours) for ours, theirs in pairs))

    def lift(self, picture: Floats) -> Pixels:
        """A plain gain, bent (Reinhard's curve) as far as it takes to keep lit parts unclipped."""
        white = max(HEADROOM * self.gain * (self.white - self.black), 1)
        gained = np.maximum((picture - self.black) * self.gain, 0)
        bent = gained * (1 + gained / white**2) / (1 + gained)
        return np.asarray(cv2.convertScaleAbs(bent, alpha=255), np.uint8)
