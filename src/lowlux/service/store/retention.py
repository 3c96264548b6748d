"""Deletes old events with their pictures. Whatever someone has yet to deal with is spared."""

from lowlux.config.site import Retention
from lowlux.service.store.alarms import IS_URGENT, WANTS_ATTENTION
from lowlux.service.store.database import Database
from lowlux.service.store.media import KEPT_FREE_BYTES, Media

DAY_S = 86_400
FRESH_DAYS = 7  # for so long, only a disk that is really full takes the pictures of a fall
DISPENSABLE = f"""
    SELECT id, ended_at, {IS_URGENT} AS is_fall FROM alarms
    WHERE ended_at IS NOT NULL AND NOT ({WANTS_ATTENTION})
        AND NOT EXISTS (SELECT 1 FROM outbox WHERE alarm=alarms.id)
    ORDER BY is_fall, raised_at
"""


def tidy(database: Database, media: Media, limits: Retention, now: float) -> None:
    sizes, gone = media.sizes(), []
    over_limit = sizes.total() - limits.gigabytes * 10**9
    short_of_room = 2 * KEPT_FREE_BYTES - media.free_bytes
    # Files without a row are from a damaged database, or of an alarm that is just being stored.
    strays = sizes.keys() - {id for (id,) in database.rows("SELECT id FROM alarms")}
    rows = [
        *map(tuple, database.rows(DISPENSABLE)),
        *((id, media.changed_at(id), True) for id in strays),
    ]

    def is_old(ended_at: float, is_fall: bool) -> bool:
        return now - ended_at > (limits.fall_days if is_fall else limits.days) * DAY_S

    freed = 0
    for id, ended_at, is_fall in sorted(rows, key=lambda row: not is_old(*row[1:])):
        if is_old(ended_at, is_fall):
            gone.append(id)
        elif freed >= max(over_limit, short_of_room):
            break
        elif is_fall and now - ended_at < FRESH_DAYS * DAY_S and freed >= short_of_room:
            continue
        # Rows are tiny, so lack of room takes the pictures and leaves the record.
        media.delete(id)
        freed += sizes[id]
    if gone:
        database.commit([("DELETE FROM alarms WHERE id=?", [id]) for id in gone])
