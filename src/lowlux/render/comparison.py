"""What the camera sent, beside what the pose model is shown."""

import itertools
from pathlib import Path

import numpy as np

from lowlux.config.schema import Camera
from lowlux.core.frame import Frame
from lowlux.core.progress import Progress
from lowlux.light.enhancer import Enhancer
from lowlux.light.stage import STILL_SIDE, LightStage, still_view
from lowlux.pose.canvas import Canvas
from lowlux.video.reader import VideoFile
from lowlux.video.still import read_still, write_still
from lowlux.video.writer import VideoWriter


def _pictured(canvas: Canvas, beside: bool) -> Frame:
    shown = canvas.shown()
    if not beside:
        return shown
    return Frame(shown.time_s, np.hstack([canvas.view.frame.pixels, shown.pixels]))


def enhance_still(
    source: Path, target: Path, camera: Camera, enhancer: Enhancer, *, beside: bool
) -> float:
    """Returns the share of the frames that were dark enough for the light stage: 0 or 1."""
    view = still_view(read_still(source), camera.light)
    write_still(target, _pictured(Canvas(view, enhancer, STILL_SIDE), beside).pixels)
    return float(view.night is not None)


def enhance_video(
    source: Path,
    target: Path,
    camera: Camera,
    enhancer: Enhancer,
    progress: Progress,
    *,
    beside: bool,
) -> float:
    """Returns the share of the frames that were dark enough for the light stage."""
    stage, dark = LightStage(camera.light), []
    with VideoFile.of(source, camera) as video:
        frames = iter(video)
        # A still opens as a video, and fails at its second frame: before any file is made.
        first = list(itertools.islice(frames, 2))
        with VideoWriter(target) as writer:
            for frame in itertools.chain(first, frames):
                view = stage.update(frame)
                writer.write(_pictured(Canvas(view, enhancer), beside))
                dark.append(view.night is not None)
                progress(frame.time_s, video.duration_s)
    return float(np.mean(dark))
