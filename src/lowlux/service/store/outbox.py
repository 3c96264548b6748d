"""Messages that wait for their destination, in the order in which they are to go."""

import uuid
from collections.abc import Iterable

from lowlux.service.alarm import URGENT, Alarm, Message, State
from lowlux.service.store.database import Database, Statement

LATER = 1e10  # more than any Unix time
MAX_GATHERED = 500
# One alarm's messages keep their order.
FIRSTS = """
    SELECT id, topic, body FROM outbox AS message WHERE destination=? AND NOT EXISTS (
        SELECT 1 FROM outbox
        WHERE alarm=message.alarm AND destination=message.destination AND number<message.number
    )
"""


def posting(alarm: Alarm, destination: str, state: State, now: float, wait_s: float) -> Statement:
    """The newest fall goes first, then other news of falls, and then the rest as it came."""
    message = Message(**vars(alarm.record()), state=state, message_id=str(uuid.uuid4()))
    is_urgent = alarm.kind in URGENT
    rank = -now if is_urgent and state == "raised" else now if is_urgent else now + LATER
    topic = message.message_id if is_urgent else f"{alarm.kind} {state}"
    body, due_at = message.model_dump_json(), now + wait_s if wait_s else 0
    return (
        "INSERT INTO outbox (id, alarm, destination, topic, body, due_at, rank) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (message.message_id, alarm.id, destination, topic, body, due_at, rank),
    )


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_for(self, destination: str, now: float, *, gathered: bool = False) -> list[Message]:
        """One message, or with `gathered` also those like it. One that is often refused waits."""
        order = "AND due_at<=? ORDER BY refusals / 3, rank LIMIT 1"
        rows = self._database.rows(FIRSTS + order, destination, now)
        if rows and gathered:
            alike = "AND topic=? ORDER BY number LIMIT ?"
            rows = self._database.rows(FIRSTS + alike, destination, rows[0]["topic"], MAX_GATHERED)
        return [Message.model_validate_json(row["body"]) for row in rows]

    def holds(self, alarm: str, destination: str) -> bool:
        query = "SELECT 1 FROM outbox WHERE alarm=? AND destination=?"
        return bool(self._database.rows(query, alarm, destination))

    def waiting(self) -> dict[str, int]:
        query = "SELECT destination, count(*) FROM outbox GROUP BY destination"
        return self._database.mapping(query)

    def delivered(self, destination: str, messages: Iterable[Message]) -> None:
        """The destination works, so a fall that it had refused is first again."""
        again = "UPDATE outbox SET refusals=2 WHERE refusals / 3 > 0 AND rank<? AND destination=?"
        deleting = [("DELETE FROM outbox WHERE id=?", [each.message_id]) for each in messages]
        self._database.commit([*deleting, (again, (LATER, destination))])

    def refused(self, messages: Iterable[Message]) -> None:
        query = "UPDATE outbox SET refusals=refusals+1 WHERE id=?"
        self._database.commit([(query, [message.message_id]) for message in messages])
