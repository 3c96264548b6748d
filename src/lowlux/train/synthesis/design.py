"""Which synthesis to use, and its parts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Method = Literal["fast", "ella", "udapose"]


@dataclass(frozen=True)
class Design:
    """All but `method` are for `udapose`, and only its ablations change the last three.

    Attributes:
        stable_diffusion: A folder with its U-Net, for the style transfer.
        lcim_width: As a share of the authors'.
    """

    method: Method = "fast"
    stable_diffusion: Path | None = None
    lcim_width: float = 1 / 32
    lcim_scales: int = 4
    ain: bool = True
    dhf: bool = True
