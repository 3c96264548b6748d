"""Options that several commands share."""

from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.core.errors import ConfigError
from lowlux.core.light_steps import DEFAULT_STEPS, LightSteps, read_steps

if TYPE_CHECKING:
    from lowlux.config.schema import Camera


class PoseModel(StrEnum):
    YOLO = "yolo"
    BLAZEPOSE = "blazepose"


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


def chosen_camera(
    config: Path | None,
    name: str | None,
    light: str | None,
    model: Path | None = None,
    *,
    depth: bool = False,
) -> "Camera":
    """`--depth`, or a model for depth, makes it a depth camera."""
    from lowlux.config.loading import load_config
    from lowlux.config.schema import Camera
    from lowlux.models.trained import is_for_depth

    if config is None and name is not None:
        raise ConfigError("--camera names a camera in a config; give that with --config")
    camera = Camera()
    if config is not None:
        camera = (site := load_config(config)).camera(name)
        camera = camera.model_copy(update={"pose": camera.pose or site.pose})
    if model is not None:
        camera = camera.model_copy(update={"action_model": model, "recogniser": True})
    if depth or is_for_depth(model):
        camera = camera.model_copy(update={"kind": "depth"})
    return camera if light is None else camera.model_copy(update={"light": chosen_steps(light)})


def chosen_pose(pose: str | None, model: Path | None, camera: "Camera | None" = None) -> str | None:
    """`--pose`; or else `--model`, if that was trained with a pose network; or the camera's."""
    from lowlux.models.sources import NO_POSE
    from lowlux.models.trained import holds, is_for_depth

    if (camera and camera.is_depth) or is_for_depth(model):
        return NO_POSE
    if pose is None and model is not None and holds(model.absolute(), "pose"):
        return str(model)
    return camera.pose if pose is None and camera else pose


def chosen_models(
    config: Path | None,
    name: str | None,
    light: str | None,
    pose: str | None,
    model: Path | None = None,
    *,
    depth: bool = False,
) -> tuple["Camera", str | None]:
    """A camera's settings, and the pose model, which they then leave to the `Analyzer`."""
    camera = chosen_camera(config, name, light, model, depth=depth)
    return camera.model_copy(update={"pose": None}), chosen_pose(pose, model, camera)


def chosen_steps(light: str | None) -> LightSteps:
    try:
        return DEFAULT_STEPS if light is None else read_steps(light)
    except ValueError as error:
        raise ConfigError(f"--light: {error}") from error
