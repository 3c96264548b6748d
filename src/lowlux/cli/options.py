"""Options that several commands share."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from lowlux.core.errors import ConfigError


def a_number(value: float | None) -> float | None:
    """For an option with a range, which "nan" would pass."""
    if value is not None and math.isnan(value):
        raise typer.BadParameter("nan is not a number.")
    return value


Pose = Annotated[
    str | None,
    typer.Option(
        "--pose",
        metavar="MODEL",
        description="yolo, blazepose or a model folder. By default yolo, "
        "or blazepose if that is not had.",
    ),
]
Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="NAME",
        description="cpu, the default; gpu or npu through OpenVINO; or cuda through ONNX Runtime.",
    ),
]
Ray = Annotated[
    str | None,
    typer.Option(
        "--ray", metavar="ADDRESS", description="Do the work on the Ray cluster at HOST:PORT."
    ),
]
Config = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", description="A YAML file of cameras and zones."),
]
SiteConfig = Annotated[
    Path, typer.Argument(metavar="CONFIG", readable=False, description="The site's YAML file.")
]
CameraName = Annotated[
    str | None,
    typer.Option(
        "--camera", metavar="NAME", description="Whose settings to use, if there are several."
    ),
]
Light = Annotated[
    str | None,
    typer.Option(
        "--light",
        metavar="STEPS",
        description="The light stage: none, or some of merge,gain,denoise,curve. "
        "Default: all but curve.",
    ),
]
LightModel = Annotated[
    Path | None,
    typer.Option(
        "--light-model", metavar="DIR", description="A folder that `lowlux train light` wrote."
    ),
]
ActionModel = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="DIR",
        description="What `lowlux train actions`, `joint` or `depth` wrote.",
    ),
]
LabelledClips = Annotated[
    Path,
    typer.Argument(
        metavar="CLIPS",
        readable=False,
        description="A table with the columns file and label, a folder per action, "
        "or an ARID list.",
    ),
]
ClipsFolder = Annotated[
    Path | None,
    typer.Option(
        "--clips", metavar="DIR", description="Where the clips are, if not near their list."
    ),
]
Out = Annotated[
    Path, typer.Option(metavar="DIR", file_okay=False, description="The model folder to write.")
]
Seed = Annotated[int, typer.Option(ge=0, le=2**32 - 1, description="Of every random choice.")]
StartFrom = Annotated[
    Path | None, typer.Option(metavar="DIR", description="Go on from this model folder.")
]
Images = Annotated[
    Path | None,
    typer.Option(metavar="DIR", description="The labelled pictures, if not near their labels."),
]
Credit = Annotated[
    str, typer.Option(metavar="TEXT", description="The data's source and licence, for the card.")
]
Depth = Annotated[
    bool,
    typer.Option("--depth", description="It is a depth camera's footage, as with `kind: depth`."),
]
EvenIfWorse = Annotated[
    bool,
    typer.Option("--even-if-worse", description="Write a model that fails the check, to study."),
]
Json = Annotated[bool, typer.Option("--json", description="Print JSON Lines and nothing else.")]


def need_extra(extra: str, job: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ConfigError(f"{job} needs the {extra} extra: pip install 'lowlux[{extra}]'")
