"""`lowlux export`."""

from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_camera
from lowlux.cli.output import progress_bar, say, tell
from lowlux.core.errors import ConfigError, InputError
from lowlux.core.stock import StockModel


def export(
    footage: Annotated[
        list[Path] | None,
        typer.Option(
            "--int8",
            metavar="FOOTAGE",
            readable=False,
            description="Calibrate to 8 bits on a video or a folder, with people in it. "
            "May be repeated.",
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, description="The model folder to write.")
    ] = Path("exported"),
    config: options.Config = None,
    camera: options.CameraName = None,
) -> None:
    """Write the yolo pose model as ONNX, or as a faster one in 8 bits if that costs little."""
    options.need_extra("export", "exporting", "onnxscript", "onnxruntime", "nncf")
    from lowlux.export.folder import export_int8, export_plain
    from lowlux.video.sources import find_videos

    settings = chosen_camera(config, camera, None)
    if config and not footage:
        raise ConfigError("--config is for the footage of --int8")
    if settings.pose not in (None, StockModel.YOLO):
        raise ConfigError(f"only yolo is exported, and that camera uses {settings.pose}")
    if footage:
        videos, problems = find_videos(footage)
        if problems:
            raise InputError("\n".join(map(str, problems)))
        say(export_int8(out, videos, settings, progress_bar))
    else:
        export_plain(out)
    tell(f"Wrote {out}. Use it with --pose.")
