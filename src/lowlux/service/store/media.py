"""Each alarm's snapshot and clip, in files named by its id."""

import contextlib
import logging
import os
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from lowlux.core.errors import InputError
from lowlux.core.frame import Frame
from lowlux.video.writer import VideoWriter

log = logging.getLogger(__name__)

FOLDER = "media"
KEPT_FREE_BYTES = 200 * 10**6  # for the database; no clip is written into them
MAX_UNSAVED = 200
SUFFIXES = (".jpg", ".mp4", ".partial")


class Media:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / FOLDER
        self._unsaved: dict[str, bytes] = {}

    @property
    def free_bytes(self) -> int:
        return shutil.disk_usage(self._folder.parent).free

    def save_snapshot(self, id: str, jpeg: bytes) -> None:
        """If the disk will not have it, it is kept in memory until `mend` succeeds."""
        try:
            self._partial(id).write_bytes(jpeg)
            self._partial(id).replace(self._folder / f"{id}.jpg")
            self._unsaved.pop(id, None)
        except OSError:
            self._unsaved[id] = jpeg
            for oldest in list(self._unsaved)[:-MAX_UNSAVED]:
                self._unsaved.pop(oldest, None)

    def mend(self) -> None:
        for id, jpeg in list(self._unsaved.items()):
            self.save_snapshot(id, jpeg)

    def snapshot(self, id: str) -> bytes | None:
        try:
            return self._unsaved.get(id) or (self._folder / f"{id}.jpg").read_bytes()
        except OSError:
            return None

    def has_snapshot(self, id: str) -> bool:
        return id in self._unsaved or (self._folder / f"{id}.jpg").exists()

    def save_clip(self, id: str, frames: Iterable[Frame]) -> None:
        if self.free_bytes < KEPT_FREE_BYTES:
            return
        try:
            with VideoWriter(self._partial(id)) as writer:
                for frame in frames:
                    writer.write(frame)
            self._partial(id).replace(self._folder / f"{id}.mp4")
        except (InputError, OSError) as error:
            log.warning("A clip was not kept: %s", error)

    def clip(self, id: str) -> Path | None:
        return path if (path := self._folder / f"{id}.mp4").exists() else None

    def sizes(self) -> Counter[str]:
        """Bytes by alarm."""
        sizes = Counter[str]()
        for entry in os.scandir(self._folder) if self._folder.is_dir() else ():
            with contextlib.suppress(FileNotFoundError):
                sizes[entry.name.partition(".")[0]] += entry.stat().st_size
        return sizes

    def changed_at(self, id: str) -> float:
        paths = (self._folder / f"{id}{suffix}" for suffix in SUFFIXES)
        return max((path.stat().st_mtime for path in paths if path.exists()), default=0)

    def delete(self, id: str) -> None:
        for suffix in SUFFIXES:
            (self._folder / f"{id}{suffix}").unlink(missing_ok=True)

    def _partial(self, id: str) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return self._folder / f"{id}.partial"
