"""What the names of NTU RGB+D's clips say: setup, camera, performer, repetition and action."""

import re
from dataclasses import dataclass

from lowlux.core.actions import FALL, NONE

NAME = re.compile(r"S\d{3}C\d{3}P(\d{3})R\d{3}A(\d{3})", re.IGNORECASE)
LAST_DAILY = 40
MEDICAL = (
    *("sneeze_or_cough", "stagger", FALL, "headache", "chest_pain", "back_pain", "neck_pain"),
    *("nausea", "fan_self"),
)
TRAINING_PERFORMERS = {1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38}


@dataclass(frozen=True)
class Take:
    """Daily actions are `none`. Those of two people, and NTU 120's, have no label."""

    performer: int
    action: int

    @property
    def label(self) -> str | None:
        labels = (NONE,) * LAST_DAILY + MEDICAL
        return labels[self.action - 1] if 0 < self.action <= len(labels) else None

    @property
    def use(self) -> str:
        """By its cross-subject protocol."""
        return "train" if self.performer in TRAINING_PERFORMERS else "test"


def take_of(name: str) -> Take | None:
    return Take(int(parts[1]), int(parts[2])) if (parts := NAME.match(name)) else None
