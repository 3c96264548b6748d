"""`lowlux train`."""

from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import depth, options
from lowlux.cli.options import Credit, Images, Out, Seed
from lowlux.cli.output import progress_bar, say, tell

app = typer.Typer(help="Train lowlux's own networks.", no_args_is_help=True)

Scale = Annotated[
    float, typer.Option(min=0.0001, max=4, help="Of the number of examples and steps.")
]


@app.command()
def actions(
    source: options.LabelledClips,
    out: Out,
    folder: options.ClipsFolder = None,
    seed: Seed = 0,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped model.")
    ] = False,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, help="The most to run. Default: 12, or 30 from scratch."),
    ] = None,
    credit: Credit = "not stated",
    pose: options.Pose = None,
    device: options.Device = None,
) -> None:
    """Teach the recogniser your own actions from labelled clips. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "mujoco")
    from lowlux.analysis import Analyzer
    from lowlux.evaluate.action_labels import training_clips
    from lowlux.train.actions.own import Recipe, train_actions

    clips = training_clips(source, folder)
    with Analyzer(pose, device=device) as analyzer:
        train_actions(
            clips, out, analyzer, Recipe(seed, from_scratch, epochs, credit), progress_bar
        )
    tell(f"Wrote {out}. Use it with --model.")


app.command("depth")(depth.train)


@app.command()
def joint(
    source: options.LabelledClips,
    labelled: Annotated[
        Path, typer.Option(metavar="JSON", help="Lit pictures with keypoints, in COCO's format.")
    ],
    out: Out,
    folder: options.ClipsFolder = None,
    images: Images = None,
    scale: Annotated[float, typer.Option(min=0.0001, max=4, help="Of the paper's epochs.")] = 0.2,
    stages: Annotated[int, typer.Option(min=1, max=3, help="Fewer, as in its Table 8.")] = 3,
    even_if_worse: options.EvenIfWorse = False,
    seed: Seed = 0,
    credit: Credit = "not stated",
) -> None:
    """Train enhancer, pose network and recogniser as one, on dark clips. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "mujoco")
    from lowlux.evaluate.action_labels import training_clips
    from lowlux.train.joint.command import Recipe, train_joint

    recipe = Recipe(stages, scale, seed, credit=credit, even_if_worse=even_if_worse)
    say(
        train_joint(
            training_clips(source, folder), labelled, images, out, recipe, progress_bar
        ).words
    )
    tell(f"Wrote {out}. Use it with --pose.")


@app.command()
def recogniser(
    mocap: Annotated[
        Path, typer.Argument(metavar="MOCAP", help="A folder of motion capture, with takes.csv.")
    ],
    falls: Annotated[
        Path, typer.Option(metavar="CSV", help="Fall clips, as for `evaluate falls`.")
    ],
    action_clips: Annotated[
        Path, typer.Option("--actions", metavar="CSV", help="Clips, as for `train actions`.")
    ],
    out: Out,
    seed: Seed = 0,
    scale: Scale = 1,
    credit: Credit = "not stated",
    start_from: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on from a folder that this wrote.")
    ] = None,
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
        Path, typer.Argument(metavar="PHOTOS", help="A folder of well-lit photos, without labels.")
    ],
    out: Out,
    seed: Seed = 0,
    scale: Scale = 1,
    credit: Credit = "not stated",
) -> None:
    """Train the denoiser and the curve network. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript", "safetensors")
    from lowlux.train.light import train_light

    with progress_bar("training") as progress:
        train_light(photos, out, seed, scale, credit, progress)
    tell(f"Wrote {out}. Use it with --light-model.")
