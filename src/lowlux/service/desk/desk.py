"""The life of an alarm. Each change is committed, with its messages, before anyone hears of it."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from lowlux.config.site import Notify
from lowlux.service.alarm import Alarm
from lowlux.service.desk.controls import Controls
from lowlux.service.desk.paging import Paging
from lowlux.service.desk.renaming import follow_destinations
from lowlux.service.store.alarms import Alarms, saving
from lowlux.service.store.database import Database, Statement

log = logging.getLogger(__name__)


class Desk:
    """Safe to call from several threads.

    Attributes:
        lock: Held through each change, and by those who decide on one.
        version: Rises with each change.
        listeners: Called after each change.
    """

    def __init__(
        self,
        notify: Notify,
        database: Database,
        controls: Controls,
        now: Callable[[], float] = time.time,
    ) -> None:
        self._database, self._controls, self._now = database, controls, now
        self._paging = Paging(notify, database)
        self.alarms = Alarms(database)
        self.lock = threading.RLock()
        self.version = 0
        self.listeners: list[Callable[[], None]] = []
        follow_destinations(notify.routes, database)
        self._commit(self._paging.forget_unwanted())
        # A destination that is new since the last start hears of what is still open.
        self._commit([s for alarm in self.alarms.open() for s in self._paging.enrol(alarm, now())])

    def raise_alarm(self, alarm: Alarm) -> None:
        with self.lock:
            if self._controls.is_silenced(alarm):
                alarm = replace(alarm, quiet=alarm.quiet or "silenced")
            self._announce(alarm)
        _log(alarm, f"{alarm.reason} ({alarm.quiet})" if alarm.quiet else alarm.reason)

    def join(self, id: str, camera: str) -> None:
        """Another camera sees it too."""
        with self.lock:
            if (alarm := self.alarms.get(id)) and camera not in alarm.cameras:
                self._announce(replace(alarm, also_seen_by=(*alarm.also_seen_by, camera)))

    def speak_up(self, id: str) -> None:
        """For a quiet alarm whose reason for being so has passed."""
        with self.lock:
            if (alarm := self.alarms.get(id)) and alarm.is_open and alarm.quiet:
                quiet = self._controls.is_silenced(alarm)
                self._announce(replace(alarm, quiet="silenced" if quiet else None))

    def end(self, id: str, at: float, closed_by: str | None = None) -> None:
        with self.lock:
            if (alarm := self.alarms.get(id)) and alarm.is_open:
                alarm = replace(alarm, ended_at=max(at, alarm.raised_at), closed_by=closed_by)
                self._commit([saving(alarm), *self._paging.follow_up(alarm, "ended", self._now())])
                _log(alarm, f"closed by {closed_by}" if closed_by else "ended")

    def acknowledge(self, ids: Iterable[str], by: str) -> None:
        """The first name stands. It ends nothing."""
        with self.lock:
            statements, now = list[Statement](), self._now()
            for alarm in filter(None, map(self.alarms.get, dict.fromkeys(ids))):
                if alarm.acknowledged_at is None:
                    alarm = replace(alarm, acknowledged_at=now, acknowledged_by=by)
                    statements += saving(alarm), *self._paging.follow_up(alarm, "acknowledged", now)
                    statements.append(self._paging.release(alarm))
            self._commit(statements)

    def mark_false(self, id: str, false_alarm: bool) -> None:
        with self.lock:
            if alarm := self.alarms.get(id):
                self._commit([saving(replace(alarm, false_alarm=false_alarm))])

    def report_fault(self, cause: str, subject: str, reason: str | None) -> None:
        """Keeps one `service_fault` open for as long as there is a reason."""
        with self.lock:
            key, now = ("service_fault", cause, subject), self._now()
            known = [a for a in self.alarms.open() if (a.kind, a.cause, a.subject) == key]
            if reason and not known:
                alarm = Alarm(str(uuid.uuid4()), "service_fault", None, now, now, reason)
                self.raise_alarm(replace(alarm, cause=cause, subject=subject))
            elif known and not reason:
                self.end(known[0].id, now)

    def tick(self) -> None:
        """Sends what has become due."""
        with self.lock:
            for alarm in self.alarms.open():
                if alarm.quiet == "silenced" and not self._controls.is_silenced(alarm):
                    self.speak_up(alarm.id)
            self._page()

    def changed(self) -> None:
        self.version += 1
        for listener in self.listeners:
            listener()

    def _announce(self, alarm: Alarm) -> None:
        self._commit([saving(alarm), *self._paging.enrol(alarm, self._now())])
        self._page()

    def _page(self) -> None:
        statements, now = [], self._now()
        for id, destination, told in self._paging.due(now):
            alarm = self.alarms.get(id)
            if alarm and not (alarm.wants_attention and self._controls.is_silenced(alarm)):
                statements += self._paging.page(alarm, destination, told, now)
        self._commit(statements)

    def _commit(self, statements: Sequence[Statement]) -> None:
        if statements:
            self._database.commit(statements)
            self.changed()


def _log(alarm: Alarm, words: str) -> None:
    log.info("%s: %s: %s", alarm.camera or "lowlux", alarm.kind, words)
