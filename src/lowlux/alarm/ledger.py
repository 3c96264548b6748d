"""Numbers a camera's events, and remembers which are open."""

import itertools
from dataclasses import replace

from lowlux.core.event import Event

UNNUMBERED = 0


class Ledger:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._open: dict[int, Event] = {}
        self._changes: list[Event] = []

    @property
    def open_events(self) -> tuple[Event, ...]:
        return tuple(self._open.values())

    def open(self, event: Event) -> int:
        """Raises an event, and returns the id that it was given."""
        event = replace(event, id=next(self._ids))
        self._open[event.id] = event
        self._changes.append(event)
        return event.id

    def close(self, id: int, end_s: float) -> None:
        event = self._open.pop(id)
        self._changes.append(replace(event, end_s=max(end_s, event.raised_s)))

    def take_changes(self) -> tuple[Event, ...]:
        """The events raised or ended since the last call."""
        changes, self._changes = tuple(self._changes), []
        return changes
