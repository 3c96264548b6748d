"""The everyday windows that a network is nearest to calling a fall.

People walk out under a camera thousands of times for each fall. Drawn by chance, such windows are
too rare to teach that, and a network takes vanishing for falling.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from lowlux.action.recogniser import fall_odds
from lowlux.core.actions import ACTIONS, FALL
from lowlux.train.actions.augment import flipped_by_chance
from lowlux.train.actions.examples import Batch, TakeExamples
from lowlux.train.actions.fitting import logits_of
from lowlux.train.actions.network import ActionNetwork

KEPT_SHARE = 0.05
AT_ONCE = 500


class NearMisses:
    """`sources` each come with the number of their windows that are searched."""

    def __init__(
        self, network: ActionNetwork, sources: Sequence[tuple[TakeExamples, int]], rng: Generator
    ) -> None:
        drawn = Batch.joined(
            [
                source.draw(min(AT_ONCE, count - done), rng)
                for source, count in sources
                for done in range(0, count, AT_ONCE)
            ]
        )
        innocent = drawn[~drawn.allowed[:, ACTIONS.index(FALL)]]
        odds = fall_odds(logits_of(network, innocent.windows), ACTIONS)
        self._kept = innocent[odds >= np.quantile(odds, 1 - KEPT_SHARE)]

    def draw(self, count: int, rng: Generator) -> Batch:
        chosen = self._kept[rng.integers(len(self._kept), size=count)]
        return Batch(flipped_by_chance(chosen.windows, rng), chosen.allowed)
