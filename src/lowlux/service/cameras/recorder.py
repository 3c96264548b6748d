"""Keeps a snapshot at once, and a clip a little later, for each of a camera's alarms."""

import logging
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from lowlux.core.event import Event
from lowlux.service.cameras.pictures import Reel, Scene, unreeled
from lowlux.service.store.media import Media

log = logging.getLogger(__name__)

BEFORE_S, AFTER_S = 10.0, 3.0


@dataclass(frozen=True)
class _Wanted:
    id: str
    from_s: float
    until_s: float


class Recorder:
    """`scene` is the latest. `encoder` writes the clips, so that no camera waits for one."""

    def __init__(self, media: Media, encoder: Executor) -> None:
        self._media, self._encoder, self._reel = media, encoder, Reel()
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
            self._media.save_snapshot(id, replace(self.scene, step=step).snapshot())
        except Exception:
            log.exception("A snapshot could not be made")

    def write_clips(self, until_s: float) -> None:
        """Those that are complete by then."""
        for wanted in self._wanted:
            if wanted.until_s <= until_s and (pictures := self._reel.since(wanted.from_s)):
                self._encoder.submit(self._media.save_clip, wanted.id, unreeled(pictures))
        self._wanted = [wanted for wanted in self._wanted if wanted.until_s > until_s]
