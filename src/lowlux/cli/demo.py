"""`lowlux demo`."""

from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.analyze import report
from lowlux.cli.output import progress_bar, tell


def demo(
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="For the annotated video.")
    ] = Path("lowlux-demo.mp4"),
    pose: options.Pose = None,
    as_json: options.Json = False,
) -> None:
    """Run the real models and alarms on a short, drawn night scene."""
    from lowlux.analysis import Analyzer
    from lowlux.demo.scene import CAMERA, demo_frames

    with Analyzer(pose) as analyzer:
        tell(
            "This scene is drawn, not filmed: a figure walks into a restricted zone, and later "
            f"falls.\nThe alarms come from running {analyzer.pose} on its pixels.\n"
        )
        with progress_bar("demo") as progress:
            events = analyzer.events_in(demo_frames(progress), CAMERA, render=out)
            if not report("demo", events, as_json):
                raise typer.Exit(1)
    tell(f"The annotated video is {out.resolve()}")
