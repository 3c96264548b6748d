"""`lowlux evaluate`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import depth, options
from lowlux.cli.choosing import chosen_models, chosen_steps
from lowlux.cli.evaluate_actions import actions
from lowlux.cli.output import print_record, progress_bar, say, say_figures, successes
from lowlux.core.errors import ConfigError
from lowlux.core.overlap import attempts
from lowlux.core.skeleton import JOINTS

app = typer.Typer(
    description="Score alarms, actions and keypoints against labels.", no_args_is_help=True
)
app.command()(actions)
app.command("depth")(depth.sweep)


@app.command()
def falls(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="CLIPS.csv",
            description="Columns: file, fall (1 or 0), fall_start_s, fall_end_s.",
        ),
    ],
    use: Annotated[
        str | None,
        typer.Option(metavar="WORD", description="Only rows with this in their use column."),
    ] = None,
    hold: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            ge=0,
            le=600,
            callback=options.a_number,
            description="Keep each clip's last picture this long, for clips that stop at the fall.",
        ),
    ] = 0,
    is_depth: options.Depth = False,
    config: options.Config = None,
    camera: options.CameraName = None,
    pose: options.Pose = None,
    device: options.Device = None,
    light: options.Light = None,
    light_model: options.LightModel = None,
    as_json: options.Json = False,
) -> None:
    """Count falls caught, false alarms and delay, and name the clips that fail."""
    from lowlux.analysis import Analyzer
    from lowlux.evaluate.falls import Clip, fall_alarms, read_clips, score_falls

    settings, pose = chosen_models(config, camera, light, pose, depth=is_depth)
    clips, failed = read_clips(table, use), list[Clip]()
    with Analyzer(pose, light_model, device) as analyzer, progress_bar(table.name) as progress:
        tried = attempts(lambda clip: fall_alarms(analyzer, clip, settings, hold), clips, progress)
        score = score_falls(dict(successes(tried, failed)))
    unreadable = [clip.name for clip in failed]
    if as_json:
        print_record({"pose": analyzer.pose, **asdict(score), "unreadable": unreadable})
    else:
        say_figures(
            {
                "Pose model": analyzer.pose,
                "Falls caught": f"{score.caught} of {score.falls}",
                "False alarms": f"{score.false_alarms} of {score.others} clips without a fall",
                "Extra alarms": score.extra_alarms,
                "Median delay": _seconds(score.median_delay_s),
            }
        )
        _list("Missed", score.missed)
        _list("False", score.false)
        _list("Unreadable, and not counted", unreadable)
    raise typer.Exit(1 if unreadable else 0)


@app.command()
def trespass(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", description="The footage.")],
    boxes: Annotated[
        Path,
        typer.Argument(
            metavar="BOXES.csv",
            description="Columns: frame (from 0), track, left, top, width, height.",
        ),
    ],
    config: options.Config = None,
    camera: options.CameraName = None,
    pose: options.Pose = None,
    device: options.Device = None,
    light: options.Light = None,
    light_model: options.LightModel = None,
    as_json: options.Json = False,
) -> None:
    """Count the stays in restricted zones that raise an alarm, and the extra alarms."""
    from lowlux.analysis import Analyzer
    from lowlux.evaluate.trespass import read_stays, score_trespass

    if config is None:
        raise ConfigError("give the zones to evaluate with --config")
    settings, pose = chosen_models(config, camera, light, pose)
    stays, aspect = read_stays(boxes, video, settings)
    with Analyzer(pose, light_model, device) as analyzer, progress_bar(video.name) as progress:
        events = list(analyzer.events(video, settings, progress=progress))
    score = score_trespass(stays, events, aspect)
    if as_json:
        print_record({"pose": analyzer.pose, **asdict(score)})
        return
    say_figures(
        {
            "Pose model": analyzer.pose,
            "Stays caught": f"{score.caught} of {score.stays}",
            "Extra alarms": f"{score.extra_alarms} of {score.alarms}",
            "Fall alarms": score.falls,
            "Median delay": _seconds(score.median_delay_s),
        }
    )
    _list("Missed", score.missed)
    _list("Extra", score.extra)


@app.command("pose")
def keypoints(
    labels: Annotated[
        Path,
        typer.Argument(
            metavar="LABELS.json", description="Keypoints in COCO's or ExLPose's format."
        ),
    ],
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", description="Where the pictures are, if not near the labels."),
    ] = None,
    pose: options.Pose = None,
    device: options.Device = None,
    light: options.Light = None,
    light_model: options.LightModel = None,
    as_json: options.Json = False,
) -> None:
    """Measure keypoint AP and PCK on labelled pictures."""
    from lowlux.analysis import Analyzer
    from lowlux.evaluate.keypoint_labels import LabelledImage, read_labels
    from lowlux.evaluate.pose import find_poses, score_poses

    steps, pictures = chosen_steps(light), read_labels(labels, images)
    failed = list[LabelledImage]()
    with Analyzer(pose, light_model, device) as analyzer, progress_bar(labels.name) as progress:
        tried = attempts(lambda picture: find_poses(analyzer, picture, steps), pictures, progress)
        score = score_poses(dict(successes(tried, failed)))
    unreadable = [picture.path.name for picture in failed]
    if as_json:
        print_record({"pose": analyzer.pose, **asdict(score), "unreadable": unreadable})
    else:
        say_figures(
            {
                "Pose model": analyzer.pose,
                "Labels": f"{score.people} people in {score.images} pictures",
                "Keypoint AP": _percent(score.ap),
                "AP at OKS 0.5": _percent(score.ap50),
                "AP at OKS 0.75": _percent(score.ap75),
                "PCK at 0.2": _percent(score.pck),
            }
        )
        if 0 < score.joints < len(JOINTS):
            say(f"Only {score.joints} joints count, so this is not comparable with published AP.")
        _list("Unreadable, and not counted", unreadable)
    raise typer.Exit(1 if unreadable else 0)


def _percent(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.1f}"


def _seconds(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.2f} s"


def _list(title: str, names: Sequence[str]) -> None:
    if names:
        say("\n  ".join([f"\n{title}:", *names]))
