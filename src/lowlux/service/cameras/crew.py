"""All who watch a site's cameras: what the service asks of them, and those on this machine."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera, Zone
from lowlux.service.cameras.feed import Feed
from lowlux.service.cameras.recorder import Keeper, Recorder
from lowlux.service.cameras.turns import Turns
from lowlux.service.cameras.watcher import Health, Listener, Tally, Watcher
from lowlux.service.loop import Loop
from lowlux.video.address import Address


@dataclass(frozen=True)
class Assignment:
    cameras: Mapping[str, Camera]
    addresses: Mapping[str, Address]
    listener: Listener
    keeper: Keeper
    stop: threading.Event


class Watched(Protocol):
    """A camera, wherever it is analysed. `Watcher` explains each part."""

    name: str
    camera: Camera
    zones: Mapping[str, Zone]
    redrawn: bool | None
    stepped_at: float
    analysed_at: float | None

    def health(self) -> Health: ...
    def tally(self) -> Tally: ...
    def picture(self, *, plain: bool) -> bytes | None: ...


class Crew(Protocol):
    @property
    def watchers(self) -> Mapping[str, Watched]: ...

    def loops(self) -> list[Loop]:
        """Not started yet."""

    def finish(self) -> None:
        """After the loops have ended. Clips that were under way are kept as they are."""


class LocalCrew:
    def __init__(self, analyzer: Analyzer, job: Assignment) -> None:
        self._stop, turns = job.stop, Turns(analyzer.at_once)
        self.watchers: dict[str, Watcher] = {}
        for name, camera in job.cameras.items():
            feed, recorder = Feed(name, job.addresses[name], camera, job.stop), Recorder(job.keeper)
            self.watchers[name] = Watcher(
                name, camera, feed, analyzer.driver, turns, job.listener, recorder
            )

    def loops(self) -> list[Loop]:
        return [
            Loop(f"{name} ({job})", step, self._stop)
            for name, watcher in self.watchers.items()
            for job, step in (("feed", watcher.feed.connect), ("analysis", watcher.step))
        ]

    def finish(self) -> None:
        for watcher in self.watchers.values():
            watcher.recorder.write_clips(math.inf)
