"""The check that a user's model must pass before its opinion on falls replaces the shipped one."""

from dataclasses import dataclass

import numpy as np

from lowlux.action.recogniser import SHIPPED, fall_odds
from lowlux.alarm.verdict import NEEDED_ODDS, RULES_ODDS
from lowlux.core.actions import ACTIONS, FALL, NONE
from lowlux.train.actions.examples import TakeExamples
from lowlux.train.actions.fitting import logits_of
from lowlux.train.actions.graph import read_network
from lowlux.train.actions.network import ActionNetwork
from lowlux.train.motion.simulation import simulated_takes

SEED = 2**32  # no training seed is as large
TAKES, WINDOWS = 150, 2000
THRESHOLDS = np.array([NEEDED_ODDS, NEEDED_ODDS - RULES_ODDS])  # alone, and with the rules
SHARES = {FALL: 2, "lie_down": 1, NONE: 1}
FEWER_CAUGHT, MORE_FALSE = 1.0, 0.2  # percentage points that chance could account for


@dataclass(frozen=True)
class FallCheck:
    """The percentages of the falls, and of their look-alikes, that each model calls a fall."""

    caught: float
    false: float
    shipped_caught: float
    shipped_false: float

    @property
    def passed(self) -> bool:
        as_many = self.caught >= self.shipped_caught - FEWER_CAUGHT
        return as_many and self.false <= self.shipped_false + MORE_FALSE

    @property
    def words(self) -> str:
        return (
            f"it caught {self.caught:.1f}% of simulated falls, with {self.false:.1f}% false, where "
            f"the shipped model has {self.shipped_caught:.1f}% and {self.shipped_false:.1f}%"
        )


def check_falls(network: ActionNetwork, outputs: tuple[str, ...]) -> FallCheck:
    examples = TakeExamples(list(simulated_takes(TAKES, SEED)), SHARES)
    batch = examples.draw(WINDOWS, np.random.default_rng(SEED))
    may_be = batch.allowed[:, ACTIONS.index(FALL)]
    kinds = may_be & (batch.allowed.sum(axis=1) == 1), ~may_be
    figures = []
    for model, names in (network, outputs), (read_network(SHIPPED), ACTIONS):
        says_fall = fall_odds(logits_of(model, batch.windows), names)[:, None] >= THRESHOLDS
        figures += [100 * float(says_fall[kind].mean()) for kind in kinds]
    return FallCheck(*figures)
