"""`lowlux train depth` and `lowlux evaluate depth`."""

import statistics
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_camera
from lowlux.cli.evaluate_actions import print_scores
from lowlux.cli.options import Credit, Out, Seed
from lowlux.cli.output import print_record, progress_bar, say, tell
from lowlux.core.errors import ConfigError, refuse

if TYPE_CHECKING:
    from lowlux.train.depth.sweep import Trial

THRESHOLD, THRESHOLDS, SEEDS = 70, range(10, 100, 10), 5
THRESHOLD_HELP = "Keep the features that are zero in at most this percentage of frames."

Clips = Annotated[
    Path,
    typer.Argument(
        metavar="CLIPS",
        readable=False,
        description="A table with the columns file and label, a folder per action, "
        "or NTU RGB+D's folder.",
    ),
]


def train(
    source: Clips,
    out: Out,
    folder: options.ClipsFolder = None,
    threshold: Annotated[int, typer.Option(ge=0, le=100, description=THRESHOLD_HELP)] = THRESHOLD,
    epochs: Annotated[int | None, typer.Option(ge=1, le=10_000, description="Default: 8.")] = None,
    seed: Seed = 0,
    credit: Credit = "not stated",
    config: options.Config = None,
    camera: options.CameraName = None,
) -> None:
    """Teach I2I actions from a depth camera's labelled clips. Run it again to resume."""
    options.need_extra("train", "training", "torch", "onnxscript")
    from lowlux.evaluate.action_labels import training_clips
    from lowlux.train.depth.command import Recipe, train_depth

    settings = chosen_camera(config, camera, None, depth=True)
    clips = training_clips(source, folder, depth=True)
    train_depth(clips, settings, out, Recipe(threshold, seed, epochs, credit), progress_bar)
    tell(f"Wrote {out}. Use it with --model.")


def sweep(
    source: Clips,
    folder: options.ClipsFolder = None,
    thresholds: Annotated[
        list[int] | None,
        typer.Option(
            "--threshold",
            ge=0,
            le=100,
            description=f"{THRESHOLD_HELP} Default: 10, 20 and so on to 90.",
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(ge=1, le=100, description="Runs at each threshold. Default: 5.")
    ] = None,
    shuffled_frames: Annotated[
        bool,
        typer.Option("--shuffled-frames", description="The paper's ten folds, which flatter."),
    ] = False,
    plots: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, description="Draw the confusion matrices."),
    ] = None,
    config: options.Config = None,
    camera: options.CameraName = None,
    as_json: options.Json = False,
) -> None:
    """Train I2I at each threshold, and measure it on subjects that it has not seen."""
    if seeds and shuffled_frames:
        raise ConfigError("--shuffled-frames runs ten folds, and takes no --seeds")
    options.need_extra("train", "this sweep", "torch", "matplotlib")
    from lowlux.evaluate.action_labels import check_teachable, read_labelled, too_few
    from lowlux.evaluate.action_plots import plot_confusion
    from lowlux.train.depth import sweep
    from lowlux.train.depth.lessons import find_lessons

    settings = chosen_camera(config, camera, None, depth=True)
    clips = sweep.by_subject(read_labelled(source, folder, depth=True))
    taught = check_teachable(clips, source, depth=True)
    if shared := {c.group for c in taught} & {c.group for c in clips if c.use == "test"}:
        tell(
            f"{len(shared)} subjects, such as {min(shared)}, are in train and test. That flatters."
        )
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
    with progress_bar("finding people") as progress:
        lessons = find_lessons(clips, settings, 0, progress)
    refuse(too_few([each.clip for each in lessons if len(each.views)], taught, "shows a person in"))
    for threshold in thresholds or THRESHOLDS:
        trials, total = [], sweep.FOLDS if shuffled_frames else seeds or SEEDS
        with progress_bar(f"I2I@{threshold}") as progress:
            for trial in (
                sweep.on_shuffled_frames(lessons, threshold)
                if shuffled_frames
                else sweep.on_other_subjects(lessons, threshold, total)
            ):
                trials.append(trial)
                progress(len(trials), total)
        _report(threshold, "shuffled frames" if shuffled_frames else "subjects", trials, as_json)
        if plots:
            plot_confusion([trial.score for trial in trials], plots / f"confusion-{threshold}.png")


def _report(threshold: int, protocol: str, trials: "list[Trial]", as_json: bool) -> None:
    if as_json:
        for run, trial in enumerate(trials):
            record = {"threshold": threshold, "protocol": protocol, "run": run}
            print_record(record | {"features": trial.features, **asdict(trial.score)})
        return
    scores, features = [t.score for t in trials], statistics.fmean(t.features for t in trials)
    say(f"I2I@{threshold}: {features:.0f} features, split by {protocol}, over {len(trials)} runs")
    print_scores(scores)
