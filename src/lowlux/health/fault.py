"""What is wrong with a camera."""

from dataclasses import dataclass

from lowlux.core.event import Cause

NO_FRAMES = "no frames have come"


@dataclass(frozen=True)
class Fault:
    """Why nothing can be seen, and since when."""

    cause: Cause
    words: str
    since_s: float
