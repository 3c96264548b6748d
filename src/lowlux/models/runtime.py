"""What runs a network, as the rest of lowlux sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from lowlux.core.arrays import Floats, Pixels


@dataclass(frozen=True, eq=False)
class Graph:
    """An ONNX or TFLite file whose first input is a picture.

    Attributes:
        weights: For those of its inputs that are so named.
        mean: Is taken from the picture's bytes, before they are divided by `scale`.
        outputs: Those that are wanted, if not all.
    """

    path: Path
    weights: Mapping[str, Floats] = field(default_factory=dict)
    layout: Literal["NCHW", "NHWC"] = "NCHW"
    mean: float = 0.0
    scale: float = 255.0
    outputs: tuple[int, ...] | None = None


class Network(Protocol):
    def run(self, pixels: Pixels, *settings: Floats) -> list[Floats]:
        """The outputs for one RGB picture, as a batch of one. Other threads run meanwhile."""


class Runtime(Protocol):
    """
    Attributes:
        at_once: How many pictures it takes to keep it busy.
        is_accelerator: It does better with all of a graph's work than with less that varies.
    """

    description: str
    at_once: int
    is_accelerator: bool

    def load(self, graph: Graph) -> Network: ...
