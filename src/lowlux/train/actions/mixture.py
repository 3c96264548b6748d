"""What each of the shipped model's batches is made of."""

from collections.abc import Sequence

from numpy.random import Generator

from lowlux.train.actions import footage
from lowlux.train.actions.examples import Batch, ClipExamples, Stretch, TakeExamples
from lowlux.train.actions.mining import NearMisses
from lowlux.train.actions.network import ActionNetwork
from lowlux.train.motion.cameras import SOME_IN_HAND
from lowlux.train.motion.labelling import UNTEACHABLE
from lowlux.train.motion.mocap import with_more_strides, with_rests, with_reversals
from lowlux.train.motion.take import Take

SIMULATED, RECORDED, UPRIGHT, FALL_CLIPS, ACTION_CLIPS = 50, 22, 30, 14, 14  # windows
NEAR_MISSES = 14
SEARCHED_RECORDED, SEARCHED_SIMULATED = 32, 6  # windows, for each step that they are to last
SIMULATED_SHARES = {
    **{"fall": 40, "lie_down": 22, "none": 24, "get_up": 4},
    **{"sit": 5, "stand_up": 2, "pick": 2, "walk": 1, "wave": 4},
}
RECORDED_SHARES = {
    "none": 50,
    "lie_down": 22,
    "fall": 3,
    "get_up": 7,
    "pick": 8,
    "walk": 7,
    "run": 3,
}
UPRIGHT_SHARES = {
    **{"none": 9, "walk": 14, "run": 16, "push": 4, "drink": 6, "wave": 6},
    **dict.fromkeys(("jump", "sit", "stand_up", "turn"), 12),
}
EVERYDAY_SHARES = {"walk": 45, "none": 30, "run": 8, "turn": 7, "pick": 7, "sit": 2, "jump": 1}


class Mixture:
    def __init__(
        self,
        simulated: Sequence[Take],
        recorded: Sequence[Take],
        fall_clips: Sequence[Stretch] = (),
        action_clips: Sequence[Stretch] = (),
    ) -> None:
        usable = with_reversals([take for take in recorded if take.kind not in UNTEACHABLE])
        usable = [with_rests(with_more_strides(take)) for take in usable]
        self._sources: list[tuple[TakeExamples | ClipExamples, int]] = [
            (TakeExamples(simulated, SIMULATED_SHARES), SIMULATED),
            (TakeExamples(usable, RECORDED_SHARES), RECORDED),
            (TakeExamples(usable, UPRIGHT_SHARES, SOME_IN_HAND), UPRIGHT),
        ]
        self._everyday = [
            (TakeExamples(usable, EVERYDAY_SHARES, aimed_early=0.6), SEARCHED_RECORDED),
            (TakeExamples(simulated, {"none": 4, "sit": 1, "pick": 1}), SEARCHED_SIMULATED),
        ]
        self._near_misses: NearMisses | None = None
        if fall_clips:
            self._sources.append((ClipExamples(fall_clips, footage.SHARES), FALL_CLIPS))
        if action_clips:
            self._sources.append((ClipExamples(action_clips), ACTION_CLIPS))

    def search(self, network: ActionNetwork, steps: int, rng: Generator) -> None:
        """Finds the network's near misses, for the batches of that many steps."""
        sources = [(source, count * steps) for source, count in self._everyday]
        self._near_misses = NearMisses(network, sources, rng)

    def draw(self, rng: Generator) -> Batch:
        parts = [source.draw(count, rng) for source, count in self._sources]
        if self._near_misses:
            parts.append(self._near_misses.draw(NEAR_MISSES, rng))
        return Batch.joined(parts)
