"""The worker's side of `watch --ray`. It sees, and passes all on: it decides and stores nothing."""

import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

from lowlux.config.schema import Camera
from lowlux.config.site import Site
from lowlux.fleet.cluster import Models
from lowlux.fleet.news import Clip, Item, News, Order, Snapshot, StartedAnew, Status, Stepped
from lowlux.models.devices import SITE_SHAPES
from lowlux.service.cameras.crew import Assignment, LocalCrew
from lowlux.service.cameras.pictures import Reeled
from lowlux.service.desk.linker import Report
from lowlux.service.logs import log_to_stderr
from lowlux.video.address import Address

LONGEST_WAIT_S = 0.25


class _Relay:
    """Stands in for the linker and the media folder."""

    def __init__(self) -> None:
        self.items, self.is_urgent = deque[Item](), threading.Event()
        self.dismissed = defaultdict[str, deque[int]](deque)

    def report(self, report: Report) -> list[int]:
        # Only the service knows which events are new alarms, so all get their pictures.
        step, captures = report.step, {}
        for event in (event for event in step.changes if event.end_s is None):
            captures[event.id] = str(uuid.uuid4())
            report.capture(captures[event.id], event)
        self.items.append(Stepped(report.camera, step, report.picture, report.at, captures))
        if step.changes:
            self.is_urgent.set()
        dismissed = self.dismissed[report.camera]
        return [dismissed.popleft() for _ in range(len(dismissed))]

    def start_anew(self, camera: str) -> None:
        self.items.append(StartedAnew(camera))

    def save_snapshot(self, id: str, jpeg: bytes) -> None:
        self.items.append(Snapshot(id, jpeg))

    def save_clip(self, id: str, pictures: Sequence[Reeled]) -> None:
        self.items.append(Clip(id, pictures))


class Outpost:
    """A Ray actor."""

    def __init__(
        self, models: Models, cameras: Mapping[str, Camera], addresses: Mapping[str, Address]
    ) -> None:
        log_to_stderr(Site.model_construct(cameras=dict(cameras)))
        analyzer, relay = models.load(SITE_SHAPES), _Relay()
        self._relay, self._stop = relay, threading.Event()
        self._crew = LocalCrew(analyzer, Assignment(cameras, addresses, relay, relay, self._stop))
        analyzer.warm_up()
        self._loops = self._crew.loops()

    def exchange(self, orders: Mapping[str, Order], is_last: bool) -> News:
        """Returns as soon as an event has changed. The cameras start with their first orders."""
        relay, watchers = self._relay, self._crew.watchers
        for name, order in orders.items():
            watchers[name].zones = order.zones
            relay.dismissed[name] += order.dismissed
            if order.redrawn is not None:
                watchers[name].redrawn = order.redrawn
        for loop in (loop for loop in self._loops if loop.ident is None):
            loop.start()
        if is_last:
            self._stop.set()
        relay.is_urgent.wait(LONGEST_WAIT_S)
        relay.is_urgent.clear()
        if is_last:
            self._crew.finish()
        statuses = {
            name: Status(each.health(), each.tally(), time.monotonic() - each.stepped_at)
            for name, each in watchers.items()
        }
        return News([relay.items.popleft() for _ in range(len(relay.items))], statuses, time.time())

    def picture(self, camera: str, plain: bool) -> bytes | None:
        return self._crew.watchers[camera].picture(plain=plain)
