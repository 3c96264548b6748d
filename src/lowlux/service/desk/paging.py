"""Who is told of an alarm, and when: at once or after a wait, and again until it is acknowledged.

It gives statements, which the desk commits together with the change that caused them.
"""

from lowlux.config.site import Messenger, Notify
from lowlux.service.alarm import CONDITIONS, URGENT, Alarm, State
from lowlux.service.store.alarms import WANTS_ATTENTION, Alarms
from lowlux.service.store.database import Database, Statement
from lowlux.service.store.outbox import Outbox, posting

GATHER_S = 6.0  # cameras that drop together are raised within this of each other
FLAPS, FLAPS_S = 2, 900.0
LONGEST_GAP_S = 86_400.0
RESCHEDULE = "UPDATE notices SET due_at=?, told=told OR ? WHERE alarm=? AND destination=?"
TOLD_OF = f"""
    SELECT count(*) FROM alarms JOIN notices ON alarm=id AND destination=? AND told
    WHERE {WANTS_ATTENTION} AND camera=? AND kind=? AND zone IS ? AND action IS ?
        AND raised_at>? AND raised_at<?
"""
PENDING = f"""
    SELECT alarm, destination FROM outbox UNION
    SELECT alarm, destination FROM notices JOIN alarms ON alarm=id
    WHERE ended_at IS NULL OR ({WANTS_ATTENTION})
"""


class Paging:
    def __init__(self, notify: Notify, database: Database) -> None:
        self._routes, self._repeat_s, self._database = notify.routes, notify.repeat_s, database
        self._alarms, self._outbox = Alarms(database), Outbox(database)

    def enrol(self, alarm: Alarm, now: float) -> list[Statement]:
        """For each destination that wants it and is not enrolled yet."""
        if not alarm.wants_attention:
            return []
        query = "INSERT OR IGNORE INTO notices (alarm, destination, due_at) VALUES (?, ?, ?)"
        statements: list[Statement] = []
        for name, route in self._routes.items():
            is_about_it = (alarm.cause, alarm.subject) == ("destination", name)
            if route.wants(alarm.kind, *alarm.cameras) and not is_about_it:
                flaps = (
                    alarm.kind == "camera_blind" and self._told_of(alarm, name, FLAPS_S) >= FLAPS
                )
                wait_s = max(route.after, self._repeat_s * flaps)
                statements.append((query, (alarm.id, name, now + wait_s if wait_s else 0)))
        return statements

    def forget_unwanted(self) -> list[Statement]:
        """A destination's filters may have been narrowed since the last start."""
        return [
            (f"DELETE FROM {table} WHERE alarm=? AND destination=?", (id, name))
            for id, name in self._database.rows(PENDING)
            if (alarm := self._alarms.get(id))
            and not self._routes[name].wants(alarm.kind, *alarm.cameras)
            for table in ("notices", "outbox")
        ]

    def release(self, acknowledged: Alarm) -> Statement:
        """Others of its kind were held back only while it went unanswered."""
        return "UPDATE outbox SET due_at=0 WHERE topic=?", [f"{acknowledged.kind} raised"]

    def due(self, now: float) -> list[tuple[str, str, bool]]:
        """The alarm, the destination, and whether that has been told before."""
        query = "SELECT alarm, destination, told FROM notices WHERE due_at<=? ORDER BY due_at"
        return [(alarm, name, bool(told)) for alarm, name, told in self._database.rows(query, now)]

    def page(self, alarm: Alarm, destination: str, told: bool, now: float) -> list[Statement]:
        if self._is_done_with(alarm, told):
            return [(RESCHEDULE, (None, False, alarm.id, destination))]
        # Reminders of what is over thin out: each comes twice as long after the end as the last.
        gap_s = min(max(self._repeat_s, now - (alarm.ended_at or now)), LONGEST_GAP_S)
        statements: list[Statement] = [(RESCHEDULE, (now + gap_s, True, alarm.id, destination))]
        if not self._outbox.holds(alarm.id, destination):
            statements.append(self._post(alarm, destination, "reminder" if told else "raised", now))
        return statements

    def follow_up(self, alarm: Alarm, state: State, now: float) -> list[Statement]:
        """To those who know of the alarm. People are spared the end of each trespass."""
        query = "SELECT destination FROM notices WHERE alarm=? AND told"
        is_news = state != "ended" or alarm.kind in (*URGENT, *CONDITIONS)
        return [
            self._post(alarm, name, state, now)
            for (name,) in self._database.rows(query, alarm.id)
            if is_news or not isinstance(self._routes[name], Messenger)
        ]

    def _is_done_with(self, alarm: Alarm, told: bool) -> bool:
        if not alarm.wants_attention:
            return True
        if alarm.is_open or alarm.kind in URGENT:
            return False
        # Of many stays in a zone, the latest reminds for them all.
        return alarm.kind in CONDITIONS or (told and self._alarms.has_successor(alarm))

    def _post(self, alarm: Alarm, destination: str, state: State, now: float) -> Statement:
        """What people get late, they get together."""
        wait_s = GATHER_S
        if alarm.kind in URGENT or not isinstance(self._routes[destination], Messenger):
            wait_s = 0
        elif state == "raised" and alarm.kind not in CONDITIONS:
            wait_s = self._repeat_s * bool(self._told_of(alarm, destination, self._repeat_s))
        return posting(alarm, destination, state, now, wait_s)

    def _told_of(self, alarm: Alarm, destination: str, within_s: float) -> int:
        """How many just like it these people have lately been told of, and have not answered."""
        if not isinstance(self._routes[destination], Messenger):
            return 0
        like = alarm.camera, alarm.kind, alarm.zone, alarm.action
        lately = alarm.raised_at - within_s, alarm.raised_at
        return int(self._database.rows(TOLD_OF, destination, *like, *lately)[0][0])
