"""The service's decisions on a clock that the test sets, with no thread and no connection."""

import uuid
from dataclasses import replace

from lowlux.config.site import Site
from lowlux.service.alarm import Alarm
from lowlux.service.desk.controls import Controls
from lowlux.service.desk.desk import Desk
from lowlux.service.desk.linker import Linker, Report
from lowlux.service.store.alarms import Search
from lowlux.service.store.database import Database
from lowlux.service.store.outbox import Outbox

MONDAY_NOON = 1_799_064_000.0  # UTC
NOTIFY = {
    "webhooks": [{"url": "unused", "name": "hook"}],
    "apprise": [{"url": "", "name": "phone"}],
}


class Office:
    def __init__(self, folder, **settings):
        self.folder, self.now = folder, MONDAY_NOON
        self.site = Site.model_validate({"cameras": {"hall": {}}, "notify": NOTIFY} | settings)
        self.restart()

    def restart(self):
        self.database = Database(self.folder)
        self.controls = Controls(self.site, self.database, lambda: self.now)
        self.desk = Desk(self.site.notify, self.database, self.controls, lambda: self.now)
        self.linker, self.outbox = Linker(self.site.cameras, self.desk), Outbox(self.database)

    def raise_alarm(self, kind="fall", camera="hall", **fields):
        self.now += 0.001
        alarm = Alarm(str(uuid.uuid4()), kind, camera, self.now - 2, self.now, "a reason")
        self.desk.raise_alarm(replace(alarm, **fields))
        return alarm.id

    def report(self, camera, step, picture):
        return self.linker.report(Report(camera, step, picture, self.now, lambda *_: None))

    def wait(self, seconds):
        self.now += seconds
        self.desk.tick()
        self.linker.tick(self.now)

    def batches(self, name="hook"):
        """Delivers all that is due."""
        batches = []
        while batch := self.outbox.next_for(name, self.now, gathered=name == "phone"):
            self.outbox.delivered(name, batch)
            batches.append(batch)
        return batches

    def sent(self, name="hook"):
        return [(each.kind, each.state) for batch in self.batches(name) for each in batch]

    @property
    def alarms(self):
        return self.desk.alarms.search(Search())[::-1]
