"""`lowlux train lpen`."""

from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_camera
from lowlux.cli.options import Credit, Images, Out, Seed
from lowlux.cli.output import progress_bar, say, tell
from lowlux.core.errors import ConfigError


def lpen(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE",
            readable=False,
            description="Keypoints in COCO's format (.json); or videos, "
            "folders or a table of clips.",
        ),
    ],
    out: Out,
    minutes: Annotated[
        float,
        typer.Option(ge=0.01, le=10_000, callback=options.a_number, description="For all of it."),
    ] = 40,
    width: Annotated[
        float | None,
        typer.Option(
            ge=0.05,
            le=2,
            callback=options.a_number,
            description="Default: 0.375. The paper's is 1.",
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            "--teacher",
            "--pose",
            metavar="MODEL",
            description="It labels the videos. Default: yolo.",
        ),
    ] = None,
    start_from: options.StartFrom = None,
    images: Images = None,
    seed: Seed = 0,
    credit: Credit = "not stated",
    config: options.Config = None,
    camera: options.CameraName = None,
) -> None:
    """Train a light pose network of your own, for one site. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "mujoco")
    if width and start_from:
        raise ConfigError("--start-from has its own width; leave out --width")
    from lowlux.train.lpen.command import WIDTH, Recipe, train_lpen
    from lowlux.train.lpen.material import Sources

    given = Sources(sources, images, teacher, chosen_camera(config, camera, None))
    recipe = Recipe(minutes, width or WIDTH, seed, start_from, credit)
    say(train_lpen(given, out, recipe, progress_bar))
    tell(f"Wrote {out}. Use it with --pose, or as a camera's pose.")
