"""`lowlux analyze`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.choosing import chosen_models
from lowlux.cli.event_table import report
from lowlux.cli.output import complain, progress_display, progress_line, tell
from lowlux.core.event import Event
from lowlux.core.overlap import overlapped


def analyze(
    videos: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO", readable=False, description="Video files, or folders of them."
        ),
    ],
    config: options.Config = None,
    camera: options.CameraName = None,
    render: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, description="Write annotated videos to this folder."
        ),
    ] = None,
    depth: options.Depth = False,
    pose: options.Pose = None,
    device: options.Device = None,
    light: options.Light = None,
    light_model: options.LightModel = None,
    model: options.ActionModel = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Find falls, people on the floor, trespass, blind spells and chosen actions in videos."""
    from lowlux.analysis import Analyzer
    from lowlux.video.sources import find_videos, render_targets

    settings, pose = chosen_models(config, camera, light, pose, model, depth=depth)
    files, problems = find_videos(videos, depth=settings.is_depth)
    for problem in problems:
        complain(problem)
    targets = render_targets(files, render) if render else {}
    failed = bool(problems)
    with ExitStack() as stack:
        display = stack.enter_context(progress_display())
        if ray:
            options.need_extra("ray", "--ray", "ray")
            from lowlux.fleet.archive import Archive
            from lowlux.fleet.cluster import connected

            archive = Archive(settings, pose, light_model, device)
            stack.enter_context(connected(ray))
            jobs = archive.events(files, targets, stack.enter_context(progress_line(display, ray)))
        else:
            analyzer = stack.enter_context(Analyzer(pose, light_model, device))

            def events_of(number: int, file: Path) -> Iterator[Event]:
                with progress_line(display, f"{number}/{len(files)} {file.name}") as progress:
                    target = targets.get(file)
                    yield from analyzer.events(file, settings, render=target, progress=progress)

            jobs = overlapped(events_of(*numbered) for numbered in enumerate(files, 1))
        for file, events in zip(files, jobs, strict=True):
            failed |= not report(str(file), events, as_json)
    if any(target.exists() for target in targets.values()):
        tell(f"The annotated videos are in {render}")
    raise typer.Exit(1 if failed else 0)
