"""LPAC-Net's Algorithm 1, with the settings of its Table 2."""

import math
from dataclasses import dataclass, replace

ENHANCEMENT_WEIGHT, POSE_WEIGHT, CLASS_WEIGHT = 0.001, 1.0, 0.5
MOST_GRADIENT = 1.0
ONE_FRAME_RATE = 6e-6


@dataclass(frozen=True)
class Stage:
    """The recogniser always learns, and so do the `parts` of the rest."""

    parts: tuple[str, ...]
    epochs: float
    warm_up_epochs: float
    pose_rate: float
    recogniser_rate: float
    batch: int
    dropout: float
    weight_decay: float = 0.0
    anneals: bool = False

    def late_rate_for(self, frames: int) -> float:
        """Few frames give a noisy gradient. At the full rate it wrecks the later layers."""
        return min(self.pose_rate, ONE_FRAME_RATE * math.sqrt(frames))

    def share_of_rates(self, epoch: float) -> float:
        annealed = (1 + math.cos(math.pi * epoch / self.epochs)) / 2 if self.anneals else 1
        return min(epoch / self.warm_up_epochs, 1) * annealed


HEADS = Stage(("head",), 400, 20, 1e-3, 1e-3, 32, 0.3)
NECK = Stage(("head", "neck"), 200, 10, 5e-4, 1e-3, 32, 0.3)
EVERYTHING = Stage(
    ("head", "neck", "backbone", "enhancer"), 400, 20, 1e-4, 3e-4, 64, 0.2, 1e-4, True
)
# Table 8's strategies: end to end at once; never past the frozen backbone; and all three.
STRATEGIES = {1: (EVERYTHING,), 2: (HEADS, NECK), 3: (HEADS, NECK, EVERYTHING)}


def stages(count: int, scale: float) -> list[Stage]:
    """Each strategy gets as many epochs in all."""
    total, own = (sum(stage.epochs for stage in STRATEGIES[n]) for n in (3, count))
    share = scale * total / own
    return [
        replace(stage, epochs=stage.epochs * share, warm_up_epochs=stage.warm_up_epochs * share)
        for stage in STRATEGIES[count]
    ]
