"""How training went, epoch by epoch, as a model folder keeps it."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lowlux.core.errors import ConfigError
from lowlux.core.files import read_text

FILE = "training.json"


@dataclass(frozen=True)
class Epoch:
    """`right` is the share of the examples that were."""

    loss: float
    right: float
    validation_loss: float | None = None
    validation_right: float | None = None


_EPOCHS = TypeAdapter(list[Epoch])


def write_curves(folder: Path, epochs: list[Epoch]) -> None:
    (folder / FILE).write_bytes(_EPOCHS.dump_json(epochs, indent=1) + b"\n")


def read_curves(folder: Path) -> list[Epoch]:
    """Empty if the file was not kept: the model runs without it."""
    try:
        return (
            _EPOCHS.validate_json(read_text(folder / FILE, 10)) if (folder / FILE).exists() else []
        )
    except ValidationError as error:
        raise ConfigError(f"{folder / FILE}: not a record of training") from error
