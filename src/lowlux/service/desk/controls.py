"""What operators have set: silences, and which restricted zones are armed."""

import math
import time
from collections.abc import Callable, Mapping
from datetime import datetime

from lowlux.config.schedule import holds
from lowlux.config.schema import Zone
from lowlux.config.site import Site
from lowlux.service.alarm import Alarm
from lowlux.service.store.database import Database

WEEK_MINUTES = 8 * 24 * 60  # with a day for clocks that change


class Controls:
    """`zones` are each camera's, as last saved."""

    def __init__(
        self, site: Site, database: Database, now: Callable[[], float] = time.time
    ) -> None:
        self._database, self._now, self._local_time = database, now, site.local_time
        self.zones: dict[str, Mapping[str, Zone]] = {n: c.zones for n, c in site.cameras.items()}

    def silence(self, camera: str, kind: str, seconds: float, by: str) -> None:
        """No seconds end it."""
        until = self._now() + seconds
        self._database.write("REPLACE INTO silences VALUES (?, ?, ?, ?)", camera, kind, until, by)

    def silences(self, camera: str) -> dict[str, float]:
        """When each ends, by kind."""
        query = "SELECT kind, until FROM silences WHERE camera=? AND until>?"
        return self._database.mapping(query, camera, self._now())

    def is_silenced(self, alarm: Alarm) -> bool:
        return bool(alarm.cameras) and all(alarm.kind in self.silences(c) for c in alarm.cameras)

    def arm(self, camera: str, zone: str, armed: bool) -> None:
        """It holds until the zone's schedule next changes, so that it is not left off."""
        until = self._next_change(self.zones[camera][zone])
        self._database.write("REPLACE INTO arming VALUES (?, ?, ?, ?)", camera, zone, armed, until)

    def armed(self, camera: str) -> dict[str, bool]:
        """For each restricted zone."""
        now = self._now()
        query = "SELECT zone, armed FROM arming WHERE camera=? AND (until IS NULL OR until>?)"
        by_hand = self._database.mapping(query, camera, now)
        return {
            name: bool(by_hand.get(name, self._is_scheduled(zone, now)))
            for name, zone in self.zones[camera].items()
            if zone.kind == "restricted"
        }

    def in_force(self, camera: str) -> dict[str, Zone]:
        """A disarmed zone is as if it were not there. That has no bearing on falls."""
        armed = self.armed(camera)
        return {name: zone for name, zone in self.zones[camera].items() if armed.get(name, True)}

    def rezone(self, camera: str, zones: Mapping[str, Zone]) -> None:
        for name, old in self.zones[camera].items():
            if name not in zones or (old.kind, old.armed) != (zones[name].kind, zones[name].armed):
                self._database.write("DELETE FROM arming WHERE camera=? AND zone=?", camera, name)
        self.zones[camera] = zones

    def _is_scheduled(self, zone: Zone, at: float) -> bool:
        return zone.armed is None or holds(zone.armed, datetime.fromtimestamp(at, self._local_time))

    def _next_change(self, zone: Zone) -> float | None:
        now = self._now()
        minutes = (60 * (math.floor(now / 60) + step) for step in range(1, WEEK_MINUTES))
        at_present = self._is_scheduled(zone, now)
        return next((at for at in minutes if self._is_scheduled(zone, at) != at_present), None)
