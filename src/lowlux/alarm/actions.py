"""Raises `action` for the actions that a camera's settings name: one event per person and spell."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from lowlux.action.reading import Reading
from lowlux.alarm.body import Body
from lowlux.alarm.ledger import UNNUMBERED, Ledger
from lowlux.alarm.zones import ZoneMap
from lowlux.core.event import Event

BEGINS_AT, LASTS_AT = 0.6, 0.3  # scores
OVER_AFTER_S = 1.0


@dataclass
class _Spell:
    start_s: float
    latest_s: float
    event: int | None = None


class ActionWatch:
    def __init__(self, actions: Collection[str], needed_s: float) -> None:
        self._actions, self._needed_s = sorted(actions), needed_s
        self._spells: dict[tuple[int, str], _Spell] = {}

    def update(
        self,
        time_s: float,
        readings: Mapping[int, Reading],
        bodies: Mapping[int, Body],
        zones: ZoneMap,
        ledger: Ledger,
    ) -> None:
        """Only those who have both a reading and a body, being seen now, can be acting."""
        for id in sorted(readings.keys() & bodies.keys()):
            for action in self._actions:
                score, spell = readings[id].scores[action], self._spells.get((id, action))
                if score < (LASTS_AT if spell and spell.event else BEGINS_AT):
                    if spell and not spell.event:
                        del self._spells[id, action]
                    continue
                spell = self._spells.setdefault((id, action), _Spell(time_s, time_s))
                spell.latest_s = time_s
                if spell.event is None and time_s - spell.start_s >= self._needed_s - 1e-6:
                    reason, point = f"recognised as {action}", zones.as_fractions(bodies[id].middle)
                    event = Event(UNNUMBERED, "action", spell.start_s, time_s, score, reason)
                    spell.event = ledger.open(replace(event, track=id, point=point, action=action))
        for key, spell in list(self._spells.items()):
            if time_s - spell.latest_s > OVER_AFTER_S:
                del self._spells[key]
                if spell.event:
                    ledger.close(spell.event, spell.latest_s)
