"""One label for a whole clip, from the windows that end in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from lowlux.action.reading import READ_EVERY_S
from lowlux.action.recogniser import Recogniser
from lowlux.action.trail import WINDOW_S, Trail, mirrored
from lowlux.core.actions import FALL, NONE
from lowlux.core.arrays import Floats

UNTOLD_SHARE = 0.6  # of a short clip: its action cannot be told before that much has been seen
LONG_UNSEEN_S = WINDOW_S / 2
IDLE_WEIGHT = 0.1
FALL_WINDOWS = 10  # a second's worth


@dataclass(frozen=True)
class Classification:
    """`label` is the action with the highest of the `scores`, or None if nobody was found."""

    label: str | None
    scores: dict[str, float]

    def as_record(self, source: str) -> dict[str, object]:
        """The line that `lowlux classify --json` prints."""
        scores = {name: round(score, 4) for name, score in self.scores.items()}
        return {"source": source, "label": self.label, "scores": scores}


def telling_span(trail: Trail) -> tuple[float, float]:
    """The first and the last time at which a window shows the clip's action."""
    first_s, last_s = float(trail.times_s[0]), float(trail.times_s[-1])
    return first_s + UNTOLD_SHARE * min(last_s - first_s, WINDOW_S), last_s


def clip_windows(trail: Trail) -> Iterator[Floats]:
    """The latest first, each followed by its mirror image. None ends with them long unseen."""
    first_s, last_s = telling_span(trail)
    ends_s = np.arange(last_s, first_s - 1e-6, -READ_EVERY_S)
    for window in map(trail.window, ends_s[ends_s - trail.last_seen_s(ends_s) < LONG_UNSEEN_S]):
        yield from (window, mirrored(window))


def pooled(logits: Floats, outputs: tuple[str, ...], actions: tuple[str, ...]) -> Floats:
    """The score of each of `actions`, from the logits of a clip's windows."""
    shares = softmax(logits[:, [outputs.index(name) for name in actions]], axis=1)
    weights = np.ones(len(shares))
    if NONE in actions:  # a clip is named after what happens in it, not the wait around that
        weights += IDLE_WEIGHT - shares[:, actions.index(NONE)]
    if FALL in actions and (fallen := shares[:, actions.index(FALL)] > 0.5).sum() >= FALL_WINDOWS:
        weights *= fallen  # nor after the walk that led to a fall
    return np.asarray(np.average(shares, axis=0, weights=weights))


def classified(
    logits: Floats, outputs: tuple[str, ...], actions: tuple[str, ...]
) -> Classification:
    """Without any windows, nobody was found."""
    if not len(logits):
        return Classification(None, {})
    shares = pooled(logits, outputs, actions)
    scores = {actions[index]: float(shares[index]) for index in np.argsort(-shares)}
    return Classification(next(iter(scores)), scores)


def classify_trail(trail: Trail, recogniser: Recogniser) -> Classification:
    windows = clip_windows(trail) if len(trail) else ()
    logits = np.array([recogniser.run(window)[0] for window in windows])
    return classified(logits, recogniser.outputs, recogniser.actions)
