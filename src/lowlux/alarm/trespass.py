"""Raises `trespass` once for each person's stay in a restricted zone."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from lowlux.alarm.body import Body
from lowlux.alarm.cast import HANDOVER_S
from lowlux.alarm.history import is_in_exit
from lowlux.alarm.ledger import UNNUMBERED, Ledger
from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Timers
from lowlux.core.event import Event
from lowlux.core.track import Track

LEAVE_MARGIN = 0.4  # torsos outside the zone that still count as inside, once the alarm is up
HIDDEN_S = 10.0  # how long a stay outlasts someone who vanished in the middle of the picture
REACH, REACH_PER_SECOND, MAX_REACH = 1.2, 2.0, 4.0  # torsos that someone unseen may have moved


@dataclass(eq=False)
class _Stay:
    zone: str
    track: int
    start_s: float
    inside: Body  # the latest sighting in the zone
    left: bool = False  # seen outside since then
    event: int | None = None


class TrespassWatch:
    def __init__(self, timers: Timers) -> None:
        self._timers = timers
        self._stays: list[_Stay] = []

    def is_timing(self, time_s: float) -> bool:
        """Whether a stay is about to become an alarm, or not, by the very next frames."""
        dwelt_s = (time_s - stay.start_s for stay in self._stays if not stay.event)
        return min(dwelt_s, default=math.inf) <= self._timers.trespass_s

    def update(
        self,
        time_s: float,
        tracks: Sequence[Track],
        bodies: Mapping[int, Body],
        counted: Set[int],
        zones: ZoneMap,
        ledger: Ledger,
    ) -> None:
        """Dwell time runs for any track, but only `counted` ones raise the alarm."""
        known = {track.id: track for track in tracks}
        for stay in self._stays:
            if (body := bodies.get(stay.track)) is not None:
                margin = LEAVE_MARGIN * body.torso if stay.event else 0
                stay.left = not zones.holds(stay.zone, body.ground, margin)
                stay.inside = stay.inside if stay.left else body
        for zone in zones.named("restricted"):
            present = {stay.track for stay in self._stays if stay.zone == zone}
            for id, body in bodies.items():
                if id not in present and zones.holds(zone, body.ground):
                    self._enter(zone, known[id], body)
        for stay in list(self._stays):
            if self._is_over(stay, time_s, stay.track in known, zones):
                self._stays.remove(stay)
                if stay.event:
                    ledger.close(stay.event, stay.inside.time_s)
            elif not stay.event and stay.track in counted and self._has_dwelt(stay, time_s):
                stay.event = ledger.open(_event(stay, zones))

    def keep_only(self, zones: Set[str], ledger: Ledger) -> None:
        for stay in self._stays:
            if stay.event and stay.zone not in zones:
                ledger.close(stay.event, stay.inside.time_s)
        self._stays = [stay for stay in self._stays if stay.zone in zones]

    def _enter(self, zone: str, track: Track, body: Body) -> None:
        for stay in self._stays:
            if stay.zone == zone and _is_continued_by(stay, track, body):
                stay.track, stay.inside, stay.left = track.id, body, False
                return
        self._stays.append(_Stay(zone, track.id, body.time_s, body))

    def _has_dwelt(self, stay: _Stay, time_s: float) -> bool:
        dwell_s = time_s - stay.start_s + 1e-6
        return stay.inside.time_s == time_s and dwell_s >= self._timers.trespass_s

    def _is_over(self, stay: _Stay, time_s: float, tracked: bool, zones: ZoneMap) -> bool:
        since_s = time_s - stay.inside.time_s
        if stay.left:
            # Before the alarm, one misplaced reading is forgiven, and no more.
            return since_s >= (self._timers.trespass_clear_s if stay.event else 0.19)
        if tracked:
            return False
        walked_off = stay.inside.at_edge or is_in_exit(stay.inside, zones)
        wait_s = self._timers.trespass_clear_s
        return not stay.event or since_s >= (wait_s if walked_off else max(wait_s, HIDDEN_S))


def _is_continued_by(stay: _Stay, track: Track, body: Body) -> bool:
    """Whether a track that has just turned up in the zone is the person of this stay."""
    unseen_s = body.time_s - stay.inside.time_s
    if unseen_s == 0:
        return False
    distance = np.hypot(*(body.ground - stay.inside.ground)) / body.torso
    if stay.left:
        return bool(unseen_s < HANDOVER_S / 2 and distance < LEAVE_MARGIN)  # two ids were swapped
    # A track that was seen walking up to the zone is someone else.
    is_new = track.first_seen_s >= body.time_s - HANDOVER_S and unseen_s <= HIDDEN_S
    # Someone who comes in from the picture's edge did not get there unseen from inside it.
    reach = REACH if body.at_edge else min(REACH + REACH_PER_SECOND * unseen_s, MAX_REACH)
    return bool(is_new and distance < reach)


def _event(stay: _Stay, zones: ZoneMap) -> Event:
    body = stay.inside
    x, y = zones.as_fractions(body.ground)
    reason = (
        f"feet at [{x:.2f}, {y:.2f}], inside {stay.zone} for {body.time_s - stay.start_s:.1f} s"
    )
    return Event(
        UNNUMBERED,
        "trespass",
        stay.start_s,
        body.time_s,
        body.score,
        reason,
        track=stay.track,
        zone=stay.zone,
        point=(x, y),
    )
