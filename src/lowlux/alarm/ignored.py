"""Hides what lives in an `ignore` zone, but nobody who came from outside it."""

from collections.abc import Sequence

from lowlux.alarm.zones import ZoneMap
from lowlux.core.geometry import centre
from lowlux.core.track import Track

MARGIN = 0.15  # torsos: a figure on a screen may jitter past the zone's edge
HOLD_S = 60.0


class Ignored:
    """`held` are visitors who were lost inside a zone. Under a new id they would be hidden."""

    def __init__(self) -> None:
        self._came_from_outside: set[int] = set()
        self.held: set[int] = set()

    def counted(self, time_s: float, tracks: Sequence[Track], zones: ZoneMap) -> set[int]:
        """The ids of the confirmed tracks that are not hidden."""
        ids = {track.id for track in tracks}
        inside = {t.id for t in tracks if zones.find("ignore", centre(t.box), MARGIN * t.torso)}
        self._came_from_outside = (self._came_from_outside & ids) | (ids - inside)
        counted = {track.id for track in tracks if track.confirmed} & self._came_from_outside
        self.held = {t.id for t in tracks if t.last_seen_s > time_s - HOLD_S} & counted & inside
        return counted

    def pass_on(self, old: int, new: int) -> None:
        """Someone who falls into a zone may land there under a new id."""
        if old in self._came_from_outside:
            self._came_from_outside.add(new)
