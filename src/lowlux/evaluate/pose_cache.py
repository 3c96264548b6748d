"""The trails of labelled clips, kept between runs: finding poses is most of the work."""

import hashlib
import logging
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from lowlux.action.trail import Trail
from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.files import check_file, describe, replacing
from lowlux.core.frame import Frame
from lowlux.core.light_steps import DEFAULT_STEPS, LightSteps
from lowlux.core.overlap import all_results
from lowlux.core.progress import Progress
from lowlux.models.cache import cache_folder
from lowlux.models.trained import fingerprint
from lowlux.video.reader import VideoFile

_warn_once = cache(logging.getLogger(__name__).warning)


@dataclass(frozen=True)
class Viewing:
    """A clip, and what is done to its pictures before the pose model sees them."""

    path: Path
    brightness: float = 1.0
    mirrored: bool = False
    light: LightSteps = DEFAULT_STEPS

    @property
    def settings(self) -> tuple[object, ...]:
        """All that decides the result, besides the clip."""
        return self.brightness, self.mirrored, sorted(self.light)

    def frames(self, video: Iterable[Frame]) -> Iterator[Frame]:
        for frame in video:
            pixels = cv2.flip(frame.pixels, 1) if self.mirrored else frame.pixels
            lit = cv2.convertScaleAbs(pixels, alpha=self.brightness)
            yield Frame(frame.time_s, np.asarray(lit, np.uint8))


def cached_trails(
    analyzer: Analyzer,
    viewings: Sequence[Viewing],
    progress: Progress,
    camera: Camera | None = None,
) -> list[Trail]:
    """In the order given. `camera` turns and stretches the clips, as it does for `classify`."""
    return all_results(partial(_trail, analyzer, camera or Camera()), viewings, progress)


def _trail(analyzer: Analyzer, camera: Camera, viewing: Viewing) -> Trail:
    path = _place(analyzer, camera, viewing)
    try:
        with np.load(path) as stored:
            return Trail(stored["times_s"], stored["rows"])
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        pass  # not there yet, or damaged
    with VideoFile.of(viewing.path, camera) as video:
        trail = analyzer.trail_in(
            viewing.frames(video), Camera(light=viewing.light, light_model=camera.light_model)
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            np.savez_compressed(file, times_s=trail.times_s, rows=trail.rows)
    except OSError as error:
        _warn_once(f"Poses are not kept in {cache_folder()} (LOWLUX_CACHE): {describe(error)}")
    return trail


def _place(analyzer: Analyzer, camera: Camera, viewing: Viewing) -> Path:
    """By content, so that a clip may be moved or renamed, but never changed unnoticed."""
    check_file(viewing.path)
    try:
        with viewing.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise InputError(f"{viewing.path}: {describe(error)}") from error
    light = camera.light_model and fingerprint(camera.light_model)
    mounting = camera.rotate, camera.aspect, camera.fps, light
    digest.update(repr((viewing.settings, mounting, analyzer.identity)).encode())
    return cache_folder() / f"poses-{version('lowlux')}" / f"{digest.hexdigest()}.npz"
