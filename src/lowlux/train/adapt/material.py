"""What `lowlux adapt` learns from and checks on. Whatever is missing is said before it starts."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lowlux.config.schema import Camera
from lowlux.core.arrays import Floats, Pixels
from lowlux.core.errors import ConfigError
from lowlux.core.progress import ProgressBar
from lowlux.models.devices import open_device
from lowlux.pose.queue import InferenceQueue
from lowlux.train.adapt.teacher import taught_photos
from lowlux.train.pictures.aside import divided_photos, split
from lowlux.train.pictures.footage import Footage, read_footage
from lowlux.train.pictures.photo import Photo, labelled_photos
from lowlux.train.synthesis.reference import Reference

log = logging.getLogger(__name__)

ASIDE_SHARE = 0.15
NAMES_SHOWN = 3


@dataclass(frozen=True)
class Sources:
    """
    Attributes:
        dark: Videos, pictures or folders. Their lit frames teach, if nothing else is given.
        images: The folder of `labelled`'s pictures, if it is not beside them.
        lit: Footage for the stock model to label.
        camera: Its settings turn and stretch the videos.
    """

    dark: Sequence[Path]
    labelled: Path | None = None
    images: Path | None = None
    lit: Sequence[Path] = ()
    camera: Camera | None = None


@dataclass(frozen=True)
class Material:
    photos: list[Photo]
    references: list[Reference]

    @property
    def pictures(self) -> list[Pixels | Floats]:
        return [*(p.pixels for p in self.photos), *(each.picture for each in self.references)]


def gather(sources: Sources, seed: int, bar: ProgressBar) -> tuple[Material, Material]:
    """That to learn from, and that which is set aside."""
    camera, photos = sources.camera or Camera(), []
    with bar("reading the dark footage") as progress:
        dark = read_footage(sources.dark, camera, progress)
    _report_unused(dark, bright_teaches=not (sources.labelled or sources.lit))
    if sources.labelled:
        with bar("reading labelled pictures") as progress:
            photos += labelled_photos(sources.labelled, sources.images, progress)
    if sources.lit or not sources.labelled:
        with bar("reading the lit footage") as progress:
            lit = read_footage(sources.lit, camera, progress) if sources.lit else dark
        photos += _taught(lit, bar)
    return divided(photos, dark.references, seed)


def divided(
    photos: list[Photo], references: list[Reference], seed: int
) -> tuple[Material, Material]:
    learned, checked = divided_photos(photos, ASIDE_SHARE, seed)
    styles, real = split(references, lambda r: f"{r.source} {r.stretch}", ASIDE_SHARE, seed)
    return Material(learned, styles or real), Material(checked, real)


def _taught(footage: Footage, bar: ProgressBar) -> list[Photo]:
    if not footage.lit:
        raise ConfigError(
            "no lit frame to learn from; give footage by day with --lit, or --labelled"
        )
    queue = InferenceQueue.on(open_device(), "yolo")
    with closing(queue), bar("finding people in it") as progress:
        photos = taught_photos(footage.lit, queue, progress)
    if not photos:
        raise ConfigError(f"nobody was found in the lit footage, in {len(footage.lit)} frames")
    return photos


def _report_unused(footage: Footage, *, bright_teaches: bool) -> None:
    kinds = {"blank": footage.blank, "bright, and not dark": footage.bright}
    if bright_teaches and footage.references:
        del kinds["bright, and not dark"]
    words = "; ".join(f"{_named(files)} {why}" for why, files in kinds.items() if files)
    if not footage.references:
        raise ConfigError(f"no dark picture to learn from: {words or 'none could be read'}")
    if words:
        log.warning("Not used as references: %s.", words)


def _named(files: Sequence[Path]) -> str:
    more = f" and {len(files) - NAMES_SHOWN} more" if len(files) > NAMES_SHOWN else ""
    return f"{', '.join(f.name for f in files[:NAMES_SHOWN])}{more} {'are' if files[1:] else 'is'}"
