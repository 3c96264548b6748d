"""Hides what lives in an `ignore` zone, but nobody who came from outside it."""

from collections.abc import Sequence

from lowlux.alarm.zones import ZoneMap
from lowlux.core.geometry import centre
from lowlux.core.track import Track

MARGIN = 0.15  # torsos: a figure on a screen may jitter past the zone's edge


class Ignored:
    def __init__(self) -> None:
        self._came_from_outside: set[int] = set()

    def counted(self, tracks: Sequence[Track], zones: ZoneMap) -> set[int]:
        """The ids of the confirmed tracks that are not hidden."""
        self._came_from_outside = {
            track.id
            for track in tracks
            if track.id in self._came_from_outside
            or not zones.find("ignore", centre(track.box), MARGIN * track.torso)
        }
        return {track.id for track in tracks if track.confirmed} & self._came_from_outside

    def pass_on(self, old: int, new: int) -> None:
        """Someone who falls into a zone may land there under a new id."""
        if old in self._came_from_outside:
            self._came_from_outside.add(new)
