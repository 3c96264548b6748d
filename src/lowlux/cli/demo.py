"""`lowlux demo`."""

import os
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from lowlux.cli import options
from lowlux.cli.event_table import report
from lowlux.cli.output import progress_bar, tell
from lowlux.core.errors import ConfigError

VIDEO, PORT = Path("lowlux-demo.mp4"), 8750


def demo(
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, description="For the annotated video.")
    ] = VIDEO,
    serve: Annotated[
        bool, typer.Option("--serve", description="Play it as a live camera, and open the console.")
    ] = False,
    port: Annotated[int, typer.Option(ge=1, le=65_535, description="The console's port.")] = PORT,
    pose: options.Pose = None,
    as_json: options.Json = False,
) -> None:
    """Run the real models and alarms on a short, drawn night scene."""
    from lowlux.analysis import Analyzer
    from lowlux.demo.scene import CAMERA, demo_frames

    if serve and (as_json or out != VIDEO):
        raise ConfigError("--serve shows the alarms in the console, and takes no --json or --out")
    if port != PORT and not serve:
        raise ConfigError("--port is for --serve")
    if serve:
        _serve(port, pose)
        return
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


def _serve(port: int, pose: str | None) -> None:
    from lowlux.demo.site import write_site
    from lowlux.service.running import watch

    def open_browser(address: str) -> None:
        if os.environ.get("DISPLAY") or sys.platform != "linux":  # or a text browser would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    tell("This scene is drawn, not filmed. Nothing is kept once you stop it with Ctrl-C.")
    with tempfile.TemporaryDirectory(prefix="lowlux-demo-") as folder:
        watch(write_site(Path(folder), port), pose, ready=open_browser)
