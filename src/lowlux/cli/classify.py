"""`lowlux classify`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_models
from lowlux.cli.output import complain, print_record, progress_bar, say, successes
from lowlux.core.overlap import attempts

if TYPE_CHECKING:
    from lowlux.action.clips import Classification

SCORES_SHOWN = 3


def classify(
    clips: Annotated[
        list[Path],
        typer.Argument(
            metavar="CLIP", readable=False, description="Video files, or folders of them."
        ),
    ],
    model: options.ActionModel = None,
    pose: options.Pose = None,
    device: options.Device = None,
    config: options.Config = None,
    camera: options.CameraName = None,
    as_json: options.Json = False,
) -> None:
    """Name the action of the main person in each clip."""
    from lowlux.analysis import Analyzer
    from lowlux.video.sources import find_videos

    settings, pose = chosen_models(config, camera, None, pose, model)
    files, problems = find_videos(clips, depth=settings.is_depth)
    for problem in problems:
        complain(problem)
    failed = list[Path]()
    with Analyzer(pose, device=device) as analyzer, progress_bar("classifying") as progress:
        if not settings.is_depth:  # what is wrong with the model is said before any clip is read
            analyzer.recogniser(settings.action_model)
        tried = attempts(partial(analyzer.classify, camera=settings), files, progress)
        for file, result in successes(tried, failed):
            _report(str(file), result, as_json)
    raise typer.Exit(1 if failed or problems else 0)


def _report(source: str, result: "Classification", as_json: bool) -> None:
    if as_json:
        print_record(result.as_record(source))
        return
    best = [f"{name} {score:.0%}" for name, score in list(result.scores.items())[:SCORES_SHOWN]]
    say(f"{source}: {result.label} ({', '.join(best)})" if best else f"{source}: nobody was found")
