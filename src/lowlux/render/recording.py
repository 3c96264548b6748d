"""The annotated copy of one video."""

from collections.abc import Mapping
from pathlib import Path

from lowlux.alarm.watch import Step
from lowlux.config.schema import Zone
from lowlux.core.errors import InputError
from lowlux.core.frame import Frame
from lowlux.render.overlay import annotate
from lowlux.video.writer import VideoWriter


class Recording:
    """A full disk must not cost an alarm, so trouble is kept in `error` for afterwards."""

    def __init__(self, path: Path, zones: Mapping[str, Zone]) -> None:
        self._path, self._zones = path, zones
        self._writer: VideoWriter | None = None
        self.error: InputError | None = None

    def add(self, frame: Frame, step: Step) -> None:
        if self.error:
            return
        try:
            self._writer = self._writer or VideoWriter(self._path)
            self._writer.write(annotate(frame, step, self._zones))
        except InputError as error:
            self.error = error

    def close(self) -> None:
        try:
            if self._writer:
                self._writer.close()
        except InputError as error:
            self.error = self.error or error
