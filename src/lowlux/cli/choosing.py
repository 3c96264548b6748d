"""From the options to a camera's settings and a pose model."""

from pathlib import Path
from typing import TYPE_CHECKING

from lowlux.core.errors import ConfigError
from lowlux.core.light_steps import DEFAULT_STEPS, LightSteps, read_steps
from lowlux.core.stock import NO_POSE

if TYPE_CHECKING:
    from lowlux.config.schema import Camera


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
    camera = Camera() if config is None else load_config(config).camera(name)
    if model is not None:
        camera = camera.model_copy(update={"action_model": model, "recogniser": True})
    if depth or is_for_depth(model):
        camera = camera.model_copy(update={"kind": "depth"})
    return camera if light is None else camera.model_copy(update={"light": chosen_steps(light)})


def chosen_pose(pose: str | None, model: Path | None, camera: "Camera | None" = None) -> str | None:
    """`--pose`; or else `--model`, if that was trained with a pose network; or the camera's."""
    from lowlux.models.trained import holds, is_for_depth

    if (camera and camera.is_depth) or is_for_depth(model):
        return NO_POSE
    if pose is None and model is not None and holds(model, "pose"):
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
