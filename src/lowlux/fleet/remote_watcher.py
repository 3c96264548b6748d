"""A camera on a worker, as the service sees it."""

import time
from collections.abc import Callable, Mapping

from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera, Zone
from lowlux.core.event import Event
from lowlux.fleet.news import Order, Status
from lowlux.service.cameras.watcher import Health, Listener, Tally
from lowlux.service.desk.linker import Report

GAP = -1  # the id of its event, which no pipeline gives


class RemoteWatcher:
    """`fetch` gets a picture from the worker. See `Watcher` for the rest."""

    def __init__(
        self,
        name: str,
        camera: Camera,
        listener: Listener,
        fetch: Callable[[str, bool], bytes | None],
    ) -> None:
        self.name, self.camera, self._listener, self._fetch = name, camera, listener, fetch
        self.zones: Mapping[str, Zone] = camera.zones
        self.redrawn: bool | None = None
        self.stepped_at = time.monotonic()
        self.analysed_at: float | None = None
        self._status = Status(Health("starting", None, 0, 0, None, 0), Tally(), 0)
        self._dismissed: list[int] = []
        self._last_redrawn: bool | None = None
        self._gap: str | None = None

    def health(self) -> Health:
        return Health("offline", self._gap, 0, 0, None, 0) if self._gap else self._status.health

    def tally(self) -> Tally:
        return self._status.tally

    def picture(self, *, plain: bool) -> bytes | None:
        return None if self._gap else self._fetch(self.name, plain)

    def order(self) -> Order:
        redrawn, self.redrawn = self.redrawn, None
        self._last_redrawn = self._last_redrawn if redrawn is None else redrawn
        dismissed, self._dismissed = self._dismissed, []
        return Order(self.zones, redrawn, dismissed)

    def note(self, status: Status) -> None:
        self._status, self.stepped_at = status, time.monotonic() - status.stuck_s

    def report(self, report: Report) -> None:
        if self._gap and (report.picture or report.step.changes):
            self._report_gap(end_s=0)
            self._gap = None
        self._dismissed += self._listener.report(report)
        if report.picture:
            self.analysed_at = time.monotonic()

    def lose(self, words: str, since_s: float) -> None:
        """Its pipeline is gone. It is blind at once, however soon another takes over."""
        self._listener.start_anew(self.name)
        if self.redrawn is None:
            self.redrawn = self._last_redrawn  # the next worker starts from the config
        self._gap, self._dismissed = f"offline: {words}", []
        self.stepped_at = time.monotonic()
        self._report_gap(start_s=-since_s)

    def _report_gap(self, start_s: float = 0, end_s: float | None = None) -> None:
        event = Event(GAP, "camera_blind", start_s, 0, 1, self._gap or "", end_s, cause="offline")
        step = Step(0, (), (), {}, {}, (event,), (), None)
        self._listener.report(Report(self.name, step, None, time.time(), lambda *_: None))
