"""`lowlux adapt`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_camera
from lowlux.cli.options import Images, Out, Seed
from lowlux.cli.output import progress_bar, say, tell
from lowlux.core.errors import ConfigError

LCIM_WIDTH = 1 / 32
LABELS_HELP = "Lit pictures with keypoints, in COCO's or ExLPose's format."


class Synthesis(StrEnum):
    FAST = "fast"
    UDAPOSE = "udapose"
    ELLA = "ella"


def adapt(
    footage: Annotated[
        list[Path],
        typer.Argument(
            metavar="DARK_FOOTAGE",
            readable=False,
            description="Your cameras' videos or pictures at night, or folders of them. No labels.",
        ),
    ],
    out: Out,
    lit: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOOTAGE",
            readable=False,
            description="Lit footage with people, for the stock model to label. May be repeated.",
        ),
    ] = None,
    labelled: Annotated[Path | None, typer.Option(metavar="JSON", description=LABELS_HELP)] = None,
    images: Images = None,
    minutes: Annotated[
        float,
        typer.Option(
            ge=0.01, le=10_000, callback=options.a_number, description="For synthesis and tuning."
        ),
    ] = 30,
    synthesis: Annotated[
        Synthesis, typer.Option(case_sensitive=False, description="How lit pictures are darkened.")
    ] = Synthesis.FAST,
    stable_diffusion: Annotated[
        Path | None,
        typer.Option(metavar="DIR", description="For udapose's style transfer, which needs a GPU."),
    ] = None,
    lcim_width: Annotated[
        float,
        typer.Option(
            ge=0.001, le=1, callback=options.a_number, description="For udapose. 1 is the paper's."
        ),
    ] = LCIM_WIDTH,
    low_light: Annotated[
        bool, typer.Option("--low-light", description="Add LPAC-Net's low-light blocks.")
    ] = False,
    decoder: Annotated[
        bool, typer.Option("--decoder", description="Add UDAPose's keypoint decoder, with DCA.")
    ] = False,
    even_if_worse: options.EvenIfWorse = False,
    seed: Seed = 0,
    config: options.Config = None,
    camera: options.CameraName = None,
) -> None:
    """Fit the pose model to your own cameras' darkness. Run it again to resume."""
    options.need_extra("train", "adapting", "torch", "onnxscript")
    if synthesis is Synthesis.UDAPOSE:
        options.need_extra("udapose", "this synthesis", "diffusers", "transformers")
    elif stable_diffusion or lcim_width != LCIM_WIDTH:
        raise ConfigError("--stable-diffusion and --lcim-width are for --synthesis udapose")
    if images and not labelled:
        raise ConfigError("--images names the pictures of --labelled; for others, use --lit")
    settings = chosen_camera(config, camera, None)
    from lowlux.train.adapt import command
    from lowlux.train.adapt.material import Sources
    from lowlux.train.pose.network import Additions
    from lowlux.train.synthesis.design import Design

    sources = Sources(footage, labelled, images, lit or (), settings)
    design = Design(synthesis.value, stable_diffusion, lcim_width)
    recipe = command.Recipe(minutes, seed, design, Additions(low_light, "dca" if decoder else None))
    say(command.adapt(sources, out, recipe, progress_bar, even_if_worse=even_if_worse).words)
    tell(f"Wrote {out}. Use it with --pose, or as a camera's pose.")
