"""`lowlux train`."""

from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import depth, lpen, options
from lowlux.cli.choosing import chosen_models
from lowlux.cli.options import Credit, Images, Out, Seed
from lowlux.cli.output import progress_bar, say, tell
from lowlux.core.errors import ConfigError

app = typer.Typer(description="Train lowlux's own networks.", no_args_is_help=True)

Scale = Annotated[
    float,
    typer.Option(
        ge=0.0001,
        le=4,
        callback=options.a_number,
        description="Of the number of examples and steps.",
    ),
]


@app.command()
def actions(
    source: options.LabelledClips,
    out: Out,
    folder: options.ClipsFolder = None,
    seed: Seed = 0,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", description="Do not start from the shipped model.")
    ] = False,
    epochs: Annotated[
        int | None,
        typer.Option(
            ge=1, le=10_000, description="The most to run. Default: 12, or 30 from scratch."
        ),
    ] = None,
    credit: Credit = "not stated",
    pose: options.Pose = None,
    device: options.Device = None,
    config: options.Config = None,
    camera: options.CameraName = None,
) -> None:
    """Teach the recogniser your own actions from labelled clips. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "mujoco")
    from lowlux.analysis import Analyzer
    from lowlux.evaluate.action_labels import training_clips
    from lowlux.train.actions.own import Recipe, train_actions

    settings, pose = chosen_models(config, camera, None, pose)
    if settings.is_depth:
        raise ConfigError("that is a depth camera; `lowlux train depth` is for those")
    clips, recipe = training_clips(source, folder), Recipe(seed, from_scratch, epochs, credit)
    with Analyzer(pose, device=device) as analyzer:
        train_actions(clips, out, analyzer, recipe, progress_bar, settings)
    tell(f"Wrote {out}. Use it with --model.")


app.command("depth")(depth.train)
app.command()(lpen.lpen)


@app.command()
def joint(
    source: options.LabelledClips,
    labelled: Annotated[
        Path,
        typer.Option(metavar="JSON", description="Lit pictures with keypoints, in COCO's format."),
    ],
    out: Out,
    folder: options.ClipsFolder = None,
    images: Images = None,
    scale: Annotated[
        float,
        typer.Option(
            ge=0.0001, le=4, callback=options.a_number, description="Of the paper's epochs."
        ),
    ] = 0.2,
    stages: Annotated[int, typer.Option(ge=1, le=3, description="Fewer, as in its Table 8.")] = 3,
    even_if_worse: options.EvenIfWorse = False,
    seed: Seed = 0,
    credit: Credit = "not stated",
) -> None:
    """Train enhancer, pose network and recogniser as one, on dark clips. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "mujoco")
    from lowlux.evaluate.action_labels import training_clips
    from lowlux.train.joint.command import Recipe, train_joint

    clips, recipe = training_clips(source, folder), Recipe(stages, scale, seed, credit=credit)
    found = train_joint(
        clips, labelled, images, out, recipe, progress_bar, even_if_worse=even_if_worse
    )
    say(found.words)
    tell(f"Wrote {out}. Use it with --pose.")


@app.command()
def recogniser(
    mocap: Annotated[
        Path,
        typer.Argument(metavar="MOCAP", description="A folder of motion capture, with takes.csv."),
    ],
    falls: Annotated[
        Path, typer.Option(metavar="CSV", description="Fall clips, as for `evaluate falls`.")
    ],
    action_clips: Annotated[
        Path, typer.Option("--actions", metavar="CSV", description="Clips, as for `train actions`.")
    ],
    out: Out,
    seed: Seed = 0,
    scale: Scale = 1,
    credit: Credit = "not stated",
    start_from: options.StartFrom = None,
) -> None:
    """Train the shipped recogniser anew, on simulated and real motion. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "mujoco")
    from lowlux.train.actions.shipped import Sources, train_recogniser

    train_recogniser(
        Sources(mocap, falls, action_clips, credit, start_from), out, seed, scale, progress_bar
    )
    tell(f"Wrote {out}. Use it with --model.")


@app.command()
def light(
    photos: Annotated[
        Path,
        typer.Argument(
            metavar="PHOTOS", description="A folder of well-lit photos, without labels."
        ),
    ],
    out: Out,
    seed: Seed = 0,
    scale: Scale = 1,
    credit: Credit = "not stated",
) -> None:
    """Train the denoiser and the curve network. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "safetensors")
    from lowlux.train.light.command import train_light

    with progress_bar("training") as progress:
        train_light(photos, out, seed, scale, credit, progress)
    tell(f"Wrote {out}. Use it with --light-model.")
