"""What a pose model is called: a stock model's name, or the whole path of a folder."""

import os
from pathlib import Path

from lowlux.core.errors import ConfigError
from lowlux.core.stock import NO_POSE, StockModel


def pose_name(typed: str) -> str:
    """The same however the model was typed."""
    if typed == NO_POSE or typed.lower() in list(StockModel):
        return typed.lower()
    if os.path.isfile(typed):  # noqa: PTH113 - Path's methods raise on a name that is too long
        raise ConfigError(f"{typed}: a pose model is named by its folder, not by a file in it")
    if not os.path.isdir(typed):  # noqa: PTH112
        raise ConfigError(
            f"there is no pose model called {typed!r}; choose yolo, blazepose or a model folder"
        )
    return str(Path(typed).resolve())


def folder_of(pose: str | None) -> Path | None:
    """None for a stock model."""
    name = pose_name(pose) if pose else NO_POSE
    return None if name in (NO_POSE, *StockModel) else Path(name)
