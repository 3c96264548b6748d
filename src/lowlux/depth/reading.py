"""Keeps each person's cutouts, and has I2I read them a few times a second."""

from collections import deque
from collections.abc import Callable, Sequence

from lowlux.action.reading import Reading, Recognise
from lowlux.core.track import Track
from lowlux.depth.window import WINDOW_S, Cutout, window_features

READ_EVERY_S = 0.29
LEAST_SEEN_S = 0.6 * WINDOW_S


class DepthReader:
    def __init__(self, recognise: Recognise) -> None:
        self._recognise = recognise
        self._cutouts: dict[int, deque[Cutout]] = {}
        self._readings: dict[int, tuple[float, Reading]] = {}

    def update(
        self, time_s: float, tracks: Sequence[Track], cut_out: Callable[[int], Cutout]
    ) -> dict[int, Reading]:
        """The latest readings by track id."""
        self._cutouts = {track.id: self._cutouts.get(track.id, deque()) for track in tracks}
        for track in (track for track in tracks if track.confirmed and track.last_seen_s == time_s):
            (cutouts := self._cutouts[track.id]).append(cut_out(track.id))
            while cutouts[0].time_s < time_s - WINDOW_S:
                cutouts.popleft()
            latest = self._readings.get(track.id)
            is_due = latest is None or time_s - latest[0] >= READ_EVERY_S
            if is_due and time_s - cutouts[0].time_s >= LEAST_SEEN_S:
                self._readings[track.id] = time_s, self._recognise(window_features(list(cutouts)))
        self._readings = {id: r for id, r in self._readings.items() if time_s - r[0] < 1}
        return {id: reading for id, (_, reading) in self._readings.items()}
