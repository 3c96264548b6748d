"""Keeps a snapshot at once, and a clip a little later, for each of a camera's alarms."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Protocol

from lowlux.core.event import Event
from lowlux.service.cameras.pictures import Reel, Reeled, Scene, unreeled
from lowlux.service.store.media import Media

log = logging.getLogger(__name__)

BEFORE_S, AFTER_S = 10.0, 3.0


class Keeper(Protocol):
    def save_snapshot(self, id: str, jpeg: bytes) -> None: ...
    def save_clip(self, id: str, pictures: Sequence[Reeled]) -> None: ...


class DiskKeeper:
    """Clips are encoded in a thread of its own, so that no camera waits for one."""

    def __init__(self, media: Media) -> None:
        self._media, self._encoder = media, ThreadPoolExecutor(1, "clips")

    def save_snapshot(self, id: str, jpeg: bytes) -> None:
        self._media.save_snapshot(id, jpeg)

    def save_clip(self, id: str, pictures: Sequence[Reeled]) -> None:
        self._encoder.submit(self._media.save_clip, id, unreeled(pictures))

    def close(self) -> None:
        self._encoder.shutdown()


@dataclass(frozen=True)
class _Wanted:
    id: str
    from_s: float
    until_s: float


class Recorder:
    """`scene` is the latest."""

    def __init__(self, keeper: Keeper) -> None:
        self._keeper, self._reel = keeper, Reel()
        self._wanted: list[_Wanted] = []
        self.scene: Scene | None = None

    def add(self, scene: Scene) -> None:
        self.scene = scene
        self._reel.add(scene)

    def capture(self, id: str, event: Event) -> None:
        """No fault in a picture may cost its alarm."""
        if self.scene is None:
            return
        self._wanted.append(_Wanted(id, event.start_s - BEFORE_S, event.raised_s + AFTER_S))
        others = (each for each in self.scene.step.open_events if each.id != event.id)
        step = replace(self.scene.step, open_events=(event, *others))
        try:
            self._keeper.save_snapshot(id, replace(self.scene, step=step).snapshot())
        except Exception:
            log.exception("A snapshot could not be made")

    def write_clips(self, until_s: float) -> None:
        """Those that are complete by then."""
        for wanted in self._wanted:
            if wanted.until_s <= until_s and (pictures := self._reel.since(wanted.from_s)):
                self._keeper.save_clip(wanted.id, pictures)
        self._wanted = [wanted for wanted in self._wanted if wanted.until_s > until_s]
