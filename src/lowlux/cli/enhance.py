"""`lowlux enhance`."""

from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_camera
from lowlux.cli.output import progress_bar, tell
from lowlux.core.errors import ConfigError

STILL_ENDINGS = (".png", ".jpg", ".jpeg")


def enhance(
    source: Annotated[
        Path,
        typer.Argument(metavar="IN", readable=False, description="A video or a still picture."),
    ],
    target: Annotated[
        Path,
        typer.Argument(
            metavar="OUT", description="An .mp4 for a video; .png or .jpg for a picture."
        ),
    ],
    beside: Annotated[
        bool,
        typer.Option("--beside/--alone", description="Put the camera's own picture on the left."),
    ] = True,
    config: options.Config = None,
    camera: options.CameraName = None,
    light: options.Light = None,
    light_model: options.LightModel = None,
) -> None:
    """Show what the pose model sees after the light stage, beside the original."""
    from lowlux.light.enhancer import Enhancer
    from lowlux.models.trained import folder_with
    from lowlux.render.comparison import enhance_still, enhance_video
    from lowlux.video.sources import VIDEO_SUFFIXES

    settings, ending = chosen_camera(config, camera, light), target.suffix.lower()
    if ending not in (".mp4", *STILL_ENDINGS):
        raise ConfigError(f"{target}: must end in .mp4 for a video, or .png or .jpg for a picture")
    if ending != ".mp4" and source.suffix.lower() in VIDEO_SUFFIXES:
        raise ConfigError(f"{target}: must end in .mp4, since {source} is a video")
    if source.exists() and target.exists() and target.samefile(source):
        raise ConfigError(f"{target}: this would overwrite its source")
    enhancer = Enhancer(
        light_model or settings.light_model or folder_with("denoiser", settings.pose)
    )
    if ending in STILL_ENDINGS:
        dark = enhance_still(source, target, settings, enhancer, beside=beside)
    else:
        with progress_bar(source.name) as progress:
            dark = enhance_video(source, target, settings, enhancer, progress, beside=beside)
    tell(
        f"Wrote {target}. The light stage worked on {dark:.0%} of it, and left the rest as it was."
    )
