"""What lets a stopped training run resume."""

import zlib
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import torch
from numpy.typing import NDArray

from lowlux.core.files import replacing


class Stateful(Protocol):
    def state_dict(self) -> Any: ...
    def load_state_dict(self, state: Any, /) -> Any: ...


def checkpoint_folder(out: Path, settings: object, material: Iterable[NDArray[Any]] = ()) -> Path:
    """Only a run with the same settings, material and version finds it again."""
    key = repr((version("lowlux"), settings, [zlib.crc32(each.tobytes()) for each in material]))
    folder = out / f"unfinished-{zlib.crc32(key.encode()):08x}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save(checkpoint: Path, place: Any, parts: Sequence[Stateful]) -> None:
    with replacing(checkpoint) as file:
        torch.save((place, [part.state_dict() for part in parts]), file)


def restore(checkpoint: Path, parts: Sequence[Stateful]) -> Any:
    """The place that was saved with them, if there is a checkpoint."""
    if not checkpoint.exists():
        return None
    place, states = torch.load(checkpoint, "cpu", weights_only=True)
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    return place
