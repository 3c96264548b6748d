"""What each of the shipped model's batches is made of."""

from collections.abc import Sequence

from numpy.random import Generator

from lowlux.train.actions import footage
from lowlux.train.actions.examples import Batch, ClipExamples, Stretch, TakeExamples
from lowlux.train.motion.cameras import SOME_IN_HAND
from lowlux.train.motion.labelling import UNTEACHABLE
from lowlux.train.motion.mocap import with_more_strides, with_rests, with_reversals
from lowlux.train.motion.take import Take

SIMULATED, RECORDED, UPRIGHT, FALL_CLIPS, ACTION_CLIPS = 50, 22, 30, 14, 14  # windows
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
        if fall_clips:
            self._sources.append((ClipExamples(fall_clips, footage.SHARES), FALL_CLIPS))
        if action_clips:
            self._sources.append((ClipExamples(action_clips), ACTION_CLIPS))

    def draw(self, rng: Generator) -> Batch:
        return Batch.joined([source.draw(count, rng) for source, count in self._sources])
