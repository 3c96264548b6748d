"""Alarms into and out of the database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args

from lowlux.core.event import AlarmKind
from lowlux.service.alarm import URGENT, Alarm
from lowlux.service.store.database import Database, Statement

COLUMNS = [field.name for field in fields(Alarm)]
# Not REPLACE, which would delete the alarm's messages with its old row.
SAVE = (
    f"INSERT INTO alarms ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))}) "
    f"ON CONFLICT DO UPDATE SET {', '.join(f'{name}=excluded.{name}' for name in COLUMNS[1:])}"
)
WANTS_ATTENTION = "acknowledged_at IS NULL AND quiet IS NULL"
IS_URGENT = f"kind IN {URGENT}"


@dataclass(frozen=True)
class Search:
    camera: str | None = None
    kind: AlarmKind | None = None
    since: float | None = None
    until: float | None = None
    false_alarm: bool | None = None


def saving(alarm: Alarm) -> Statement:
    return SAVE, list((vars(alarm) | {"also_seen_by": json.dumps(alarm.also_seen_by)}).values())


class Alarms:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, id: str) -> Alarm | None:
        return next(iter(self._where("id=?", id)), None)

    def open(self) -> list[Alarm]:
        return self._where("ended_at IS NULL ORDER BY raised_at")

    def unacknowledged(self, limit: int = -1) -> list[Alarm]:
        """Falls first, and then the newest."""
        order = f"{IS_URGENT} DESC, raised_at DESC"
        return self._where(f"{WANTS_ATTENTION} ORDER BY {order} LIMIT ?", limit)

    def count_unacknowledged(self) -> int:
        return int(
            self._database.rows(f"SELECT count(*) FROM alarms WHERE {WANTS_ATTENTION}")[0][0]
        )

    def unacknowledged_by_camera(
        self, kinds: Sequence[AlarmKind] | None = None
    ) -> dict[str | None, int]:
        """One that several cameras saw counts for each."""
        wanted = f"{WANTS_ATTENTION} AND kind IN (SELECT value FROM json_each(?))"
        cameras = "json_each(json_insert(also_seen_by, '$[#]', camera)) AS seen"
        query = f"SELECT seen.value, count(*) FROM alarms, {cameras} WHERE {wanted} GROUP BY 1"
        return self._database.mapping(
            query, json.dumps(get_args(AlarmKind) if kinds is None else kinds)
        )

    def has_successor(self, alarm: Alarm) -> bool:
        """Whether a later one like it still waits to be acknowledged."""
        later = f"{WANTS_ATTENTION} AND camera=? AND kind=? AND raised_at>? LIMIT 1"
        return bool(self._where(later, alarm.camera, alarm.kind, alarm.raised_at))

    def search(self, search: Search, limit: int = -1, offset: int = 0) -> list[Alarm]:
        """The newest first."""
        tests = {
            "? IN (SELECT camera UNION SELECT value FROM json_each(also_seen_by))": search.camera,
            "kind=?": search.kind,
            "raised_at>=?": search.since,
            "raised_at<?": search.until,
            "false_alarm=?": search.false_alarm,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        where = " AND ".join(given) or "1"
        return self._where(
            f"{where} ORDER BY raised_at DESC LIMIT ? OFFSET ?", *given.values(), limit, offset
        )

    def _where(self, clause: str, *values: object) -> list[Alarm]:
        rows = map(dict, self._database.rows(f"SELECT * FROM alarms WHERE {clause}", *values))
        return [_alarm(row) for row in rows]


def _alarm(row: dict[str, Any]) -> Alarm:
    row["also_seen_by"] = tuple(json.loads(row["also_seen_by"]))
    return Alarm(**row)
