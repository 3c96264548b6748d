"""The one fall decision: the rules and the recogniser each give log-odds, and those are added."""

import math
from collections import deque

import numpy as np

from lowlux.action.reading import Reading
from lowlux.alarm.evidence import Drop

RULES_ODDS, ODDS_PER_DOUBLING = 1.0, 1.5  # for a drop that is just enough, and for a harder one
INNOCENT_ODDS = -2.0  # for no drop, and an ending that people also choose
NEEDED_ODDS, ODDS_PER_SENSITIVITY = 0.5, 8.0  # at the middle sensitivity, and over its range
HEARD_FOR_S = 1.5
MOST_ODDS = 6.0  # no network is ever really surer than this
MAY_BE_DOWN = 0.2  # a chance
WEIGHED_AFTER_S = 1.8  # however long the alarm waits, since the drop soon leaves the window


def needed_odds(sensitivity: float) -> float:
    return NEEDED_ODDS + ODDS_PER_SENSITIVITY * (0.5 - sensitivity)


class Verdict:
    """On the drop that began one person's time on the floor.

    Attributes:
        excused: The rules saw a drop that was too little for a fall, but left them on the floor.
    """

    def __init__(self, sensitivity: float) -> None:
        self._needed = needed_odds(sensitivity)
        self._heard: deque[tuple[float, Reading]] = deque()
        self._odds = -math.inf
        self.excused = False

    @property
    def is_fall(self) -> bool:
        return self._odds >= self._needed

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-self._odds / 2))

    def hear(self, time_s: float, reading: Reading) -> None:
        self._heard.append((time_s, reading))
        while self._heard[0][0] < time_s - HEARD_FOR_S:
            self._heard.popleft()

    def weigh(self, drop: Drop, *, looks_innocent: bool) -> None:
        """The best case for a fall stands, as the evidence fades when it leaves the window."""
        readings = [reading for _, reading in self._heard]
        odds = np.clip([r.fall_odds for r in readings] or 0, -MOST_ODDS, MOST_ODDS).mean()
        if drop.strength:
            odds += RULES_ODDS + ODDS_PER_DOUBLING * math.log2(drop.strength)
        elif looks_innocent:
            odds += INNOCENT_ODDS
        if drop.from_rest_zone:  # the recogniser cannot see zones
            odds = max(odds, self._needed, RULES_ODDS)
        self._odds = max(self._odds, float(odds))
        if drop.strength and not self.is_fall:
            self.excused |= sum(reading.went_down - MAY_BE_DOWN for reading in readings) >= 0

    def reopen(self) -> None:
        """For another drop. `excused` stays, as they have not been seen to rise in between."""
        self._odds = -math.inf
