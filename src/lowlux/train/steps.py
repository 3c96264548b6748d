"""Work that goes on for a set time or number of steps, and resumes where it was stopped."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import monotonic

from lowlux.train.checkpoints import Stateful, restore, save

SAVE_EVERY_S = 30.0


def timed_steps(
    seconds: float, checkpoint: Path, parts: Sequence[Stateful]
) -> Iterator[tuple[int, float]]:
    """Each step's number, and the share of the time that has gone. There is at least one."""
    first, spent_s = restore(checkpoint, parts) or (0, 0.0)
    began, saved = monotonic() - spent_s, monotonic()
    for step in itertools.count(first):
        spent_s = monotonic() - began
        is_done = step > 0 and spent_s >= seconds
        if is_done or monotonic() - saved >= SAVE_EVERY_S:
            save(checkpoint, (step, spent_s), parts)
            saved = monotonic()
        if is_done:
            return
        yield step, min(spent_s / seconds, 1)


def counted_steps(steps: int, checkpoint: Path, parts: Sequence[Stateful]) -> Iterator[int]:
    """The numbers of those steps that are not done yet."""
    saved = monotonic()
    for step in range(restore(checkpoint, parts) or 0, steps):
        yield step
        if step + 1 == steps or monotonic() - saved >= SAVE_EVERY_S:
            save(checkpoint, step + 1, parts)
            saved = monotonic()
