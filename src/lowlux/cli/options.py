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
        help="yolo, blazepose or a model folder. By default yolo, or blazepose if that is not had.",
    ),
]
Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="NAME",
        help="cpu, the default; gpu or npu through OpenVINO; or cuda through ONNX Runtime.",
    ),
]
Ray = Annotated[
    str | None,
    typer.Option("--ray", metavar="ADDRESS", help="Do the work on the Ray cluster at HOST:PORT."),
]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A YAML file of cameras and zones.")
]
SiteConfig = Annotated[
    Path, typer.Argument(metavar="CONFIG", readable=False, help="The site's YAML file.")
]
CameraName = Annotated[
    str | None,
    typer.Option("--camera", metavar="NAME", help="Whose settings to use, if there are several."),
]
Light = Annotated[
    str | None,
    typer.Option(
        "--light",
        metavar="STEPS",
        help="The light stage: none, or some of merge,gain,denoise,curve. Default: all but curve.",
    ),
]
LightModel = Annotated[
    Path | None,
    typer.Option("--light-model", metavar="DIR", help="A folder that `lowlux train light` wrote."),
]
ActionModel = Annotated[
    Path | None,
    typer.Option(
        "--model", metavar="DIR", help="What `lowlux train actions`, `joint` or `depth` wrote."
    ),
]
LabelledClips = Annotated[
    Path,
    typer.Argument(
        metavar="CLIPS",
        readable=False,
        help="A table with the columns file and label, a folder per action, or an ARID list.",
    ),
]
ClipsFolder = Annotated[
    Path | None,
    typer.Option("--clips", metavar="DIR", help="Where the clips are, if not near their list."),
]
Out = Annotated[
    Path, typer.Option(metavar="DIR", file_okay=False, help="The model folder to write.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of every random choice.")]
StartFrom = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Go on from this model folder.")
]
Images = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The labelled pictures, if not near their labels."),
]
Credit = Annotated[
    str, typer.Option(metavar="TEXT", help="The data's source and licence, for the card.")
]
Depth = Annotated[
    bool, typer.Option("--depth", help="It is a depth camera's footage, as with `kind: depth`.")
]
EvenIfWorse = Annotated[
    bool, typer.Option("--even-if-worse", help="Write a model that fails the check, to study.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]


def need_extra(extra: str, job: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ConfigError(f"{job} needs the {extra} extra: pip install 'lowlux[{extra}]'")
