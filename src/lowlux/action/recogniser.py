"""The recogniser's graph, as a model folder holds it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from lowlux.action.reading import Reading
from lowlux.action.trail import STEPS, WIDTH
from lowlux.core.actions import FALL, LIE_DOWN, NONE
from lowlux.core.arrays import Floats
from lowlux.core.errors import ConfigError
from lowlux.models.on_openvino import SmallNetwork
from lowlux.models.trained import checked_part, read_manifest

SHIPPED = Path(__file__).with_name("model")
PART = "recogniser"
SHOWN_FROM = 0.5  # a score


class Recogniser:
    """One model. Safe to call from several threads.

    Attributes:
        outputs: The action of each logit.
        actions: Those that it was taught. The other outputs are what it knows them apart from.
        judges_falls: It has passed the check that lets it stand in for the shipped fall evidence.
    """

    def __init__(self, folder: Path = SHIPPED) -> None:
        graph, known = checked_part(folder, PART), read_manifest(folder).recogniser
        if known is None:
            raise ConfigError(f"{folder}: its manifest does not name the recogniser's actions")
        self.outputs, self.actions = known.outputs, known.actions
        self.judges_falls = known.judges_falls
        self._network = SmallNetwork(graph)
        if len(self.run(np.zeros((STEPS, WIDTH), np.float32))[0]) != len(self.outputs):
            raise ConfigError(f"{folder}: its manifest's outputs are not those of its recogniser")

    def run(self, window: Floats) -> tuple[Floats, Floats]:
        """The logits, and the share of the attention that each step of the window got."""
        logits, attention = self._network.run(window)
        return logits, attention

    def read(self, window: Floats) -> Reading:
        logits, _ = self.run(window)
        shares = dict(zip(self.outputs, softmax(logits).tolist(), strict=True))
        scores = {name: shares[name] for name in self.actions}
        best = max(scores, key=scores.__getitem__)
        odds, went_down = float(fall_odds(logits, self.outputs)), shares[FALL] + shares[LIE_DOWN]
        return Reading(best if scores[best] >= SHOWN_FROM else NONE, scores, odds, went_down)


def fall_odds(logits: Floats, outputs: tuple[str, ...]) -> Floats:
    is_fall = np.array(outputs) == FALL
    otherwise = np.logaddexp.reduce(logits[..., ~is_fall], axis=-1)
    return np.asarray(logits[..., outputs.index(FALL)] - otherwise)


def check_known(wanted: Iterable[str], taught: Iterable[str]) -> None:
    known = {*taught} - {FALL, NONE}
    if unknown := [action for action in wanted if action not in known]:
        names = ", ".join(sorted(known))
        raise ConfigError(f"action_events: no model knows {unknown[0]!r}; they know {names}")


@dataclass(frozen=True)
class Recognisers:
    """The shipped model, and a user's own beside it."""

    shipped: Recogniser
    own: Recogniser | None = None

    def read(self, window: Floats) -> Reading:
        shipped = self.shipped.read(window)
        if self.own is None:
            return shipped
        own = self.own.read(window)
        judge = own if self.own.judges_falls else shipped
        scores = {**shipped.scores, **own.scores, FALL: judge.scores[FALL]}
        went_down = max(judge.went_down, shipped.went_down)
        candidates = FALL, own.action, shipped.action
        shown = (name for name in candidates if name != NONE and scores[name] >= SHOWN_FROM)
        return Reading(next(shown, NONE), scores, judge.fall_odds, went_down)
