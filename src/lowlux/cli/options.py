"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.core.errors import ConfigError

if TYPE_CHECKING:
    from lowlux.config.schema import Camera


class PoseModel(StrEnum):
    YOLO = "yolo"
    BLAZEPOSE = "blazepose"


Pose = Annotated[
    PoseModel | None,
    typer.Option(
        "--pose",
        case_sensitive=False,
        help="The pose model. By default yolo, or blazepose where yolo cannot be had.",
    ),
]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A YAML file of cameras and zones.")
]
CameraName = Annotated[
    str | None,
    typer.Option("--camera", metavar="NAME", help="Whose settings to use, if there are several."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]


def chosen_camera(config: Path | None, name: str | None) -> "Camera":
    from lowlux.config.loading import load_config
    from lowlux.config.schema import Camera

    if config is not None:
        return load_config(config).camera(name)
    if name is not None:
        raise ConfigError("--camera names a camera in a config; give that with --config")
    return Camera()
