"""From a site's videos and pictures to dark references and lit frames."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lowlux.config.schema import Camera
from lowlux.core.arrays import Floats, Pixels
from lowlux.core.errors import ConfigError, InputError
from lowlux.core.frame import Frame, without_border
from lowlux.core.light_steps import LightSteps
from lowlux.core.progress import Progress
from lowlux.light.stage import LightStage, still_view
from lowlux.train.pictures.photo import evenly, shrunk
from lowlux.train.synthesis.reference import LEAST_PIXELS, Reference
from lowlux.video.reader import VideoFile
from lowlux.video.sources import find_videos
from lowlux.video.still import read_still

log = logging.getLogger(__name__)

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
MOST_FILES, MOST_REFERENCES, MOST_LIT = 600, 200, 600
EVERY_S, APART_S, ALIKE_S = 0.5, 0.25, 5.0
LEAST_SPREAD = 0.3  # grey levels: a picture with less has neither a scene nor noise
GAIN_ONLY: LightSteps = frozenset({"gain"})


@dataclass(frozen=True, eq=False)
class LitFrame:
    """Those of one `group` are too alike to check each other."""

    source: Path
    group: str
    pixels: Pixels


Sample = Reference | LitFrame


@dataclass
class Footage:
    """`bright` and `blank` are the files that gave no reference, by the reason."""

    references: list[Reference] = field(default_factory=list)
    lit: list[LitFrame] = field(default_factory=list)
    bright: list[Path] = field(default_factory=list)
    blank: list[Path] = field(default_factory=list)


def read_footage(paths: Sequence[Path], camera: Camera, progress: Progress) -> Footage:
    files, found = evenly(_files(paths), MOST_FILES), Footage()
    share = max(MOST_LIT // len(files), 2)
    for done, file in enumerate(files):
        progress(done, len(files))
        try:
            samples = [_of_picture(file)] if _is_picture(file) else _of_video(file, camera, share)
        except InputError as error:
            log.warning("Left out %s", error)
            continue
        dark = [each for each in samples if isinstance(each, Reference)]
        usable = [each for each in dark if not _is_blank(each.picture)]
        found.references += evenly(usable, max(MOST_REFERENCES // len(files), 1))
        found.lit += [each for each in samples if isinstance(each, LitFrame)]
        if not usable:
            (found.blank if dark else found.bright).append(file)
    found.references = evenly(found.references, MOST_REFERENCES)
    found.lit = evenly(found.lit, MOST_LIT)
    return found


def _files(paths: Sequence[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        inside = sorted(path.rglob("[!.]*")) if os.path.isdir(path) else []  # noqa: PTH112
        pictures = [each for each in inside if _is_picture(each)]
        # A recorder's thumbnails are not as its video is.
        videos = [] if pictures and pictures == inside else find_videos([path])[0]
        if not videos and not pictures:
            raise ConfigError(f"{path}: no videos or pictures in this folder")
        files += videos or pictures
    return list(dict.fromkeys(files))


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def group_of(file: Path, time_s: float) -> str:
    return f"{file} {int(time_s // ALIKE_S)}"


def _of_picture(file: Path) -> Sample:
    night = still_view(pixels := read_still(file), GAIN_ONLY).night
    return (
        Reference(str(file), night.reduced) if night else LitFrame(file, str(file), shrunk(pixels))
    )


def _of_video(file: Path, camera: Camera, most: int) -> list[Sample]:
    """Spread over a video of any length. One that breaks off still serves."""
    samples: list[Sample] = []
    every_s, due_s, earlier = EVERY_S, 0.0, None
    with VideoFile.of(file, camera) as video:
        try:
            for frame in video:
                if earlier is None and frame.time_s >= due_s:
                    earlier, due_s = frame, frame.time_s + every_s
                elif earlier and frame.time_s >= earlier.time_s + APART_S:
                    samples.append(_of_frames(file, earlier, frame))
                    earlier = None
                if len(samples) > most:
                    samples, every_s = samples[::2], 2 * every_s
        except InputError:
            if not samples:
                raise
    if not samples:
        raise InputError(f"{file}: too short")
    return samples


def _of_frames(file: Path, earlier: Frame, frame: Frame) -> Sample:
    stretch = int(frame.time_s // ALIKE_S)
    before, night = (LightStage(GAIN_ONLY).update(each).night for each in (earlier, frame))
    if night is None:
        return LitFrame(file, group_of(file, frame.time_s), shrunk(frame.pixels))
    picture = night.reduced[..., None]
    return Reference(str(file), picture, before.reduced[..., None] if before else picture, stretch)


def _is_blank(picture: Floats) -> bool:
    return (
        picture[..., 0].size < LEAST_PIXELS or float(np.std(without_border(picture))) < LEAST_SPREAD
    )
