"""Keeps each person's trail, and has the recogniser read it a few times a second."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lowlux.action.trail import WINDOW_S, Trail, row_of
from lowlux.core.arrays import Floats
from lowlux.core.track import Track

READ_EVERY_S, CALM_EVERY_S = 0.19, 0.39
CALM_BELOW = 0.02  # the chance that they went down
LEVEL_WITHIN = 0.25  # torsos
UNSEEN_FOR_S = 3.0  # how someone vanished is evidence, until it leaves the window


@dataclass(frozen=True, eq=False)
class Reading:
    """What the recogniser makes of one window.

    Attributes:
        action: The one to show.
        scores: Of every action, from 0 to 1.
        fall_odds: The natural logarithm of the odds that they have just fallen, and are down.
        went_down: The chance that they have just fallen or lain down.
    """

    action: str
    scores: Mapping[str, float]
    fall_odds: float
    went_down: float


Recognise = Callable[[Floats], Reading]


@dataclass
class _Followed:
    sightings: deque[tuple[float, Floats]] = field(default_factory=deque)
    reading: Reading | None = None
    read_s: float = -READ_EVERY_S
    read_top: float = 0.0

    def is_calm(self, track: Track, time_s: float) -> bool:
        """Nothing like a fall was seen last time, and they are in sight and as high as then."""
        level = abs(track.box[1] - self.read_top) < LEVEL_WITHIN * track.torso
        unsuspected = self.reading is not None and self.reading.went_down < CALM_BELOW
        return unsuspected and track.last_seen_s == time_s and bool(level)


class ActionReader:
    """Calm people are read less often, unless `every_action` counts and not only falls."""

    def __init__(self, recognise: Recognise, *, every_action: bool) -> None:
        self._recognise = recognise
        self._calm_every_s = READ_EVERY_S if every_action else CALM_EVERY_S
        self._people: dict[int, _Followed] = {}

    def update(
        self,
        time_s: float,
        picture: tuple[int, int],
        tracks: Sequence[Track],
        renumbered: Sequence[tuple[int, int]] = (),
    ) -> dict[int, Reading]:
        """The latest readings by track id. `renumbered` has the old and new id of one person."""
        before = self._people
        self._people = {track.id: before.get(track.id) or _Followed() for track in tracks}
        for old, new in renumbered:
            self._people[new].sightings = before[old].sightings.copy()
        for track in tracks:
            person = self._people[track.id]
            if track.last_seen_s == time_s:
                person.sightings.append((time_s, row_of(track, picture)))
                while person.sightings[0][0] < time_s - WINDOW_S - READ_EVERY_S:
                    person.sightings.popleft()
            every_s = self._calm_every_s if person.is_calm(track, time_s) else READ_EVERY_S
            if not track.confirmed or time_s - track.last_seen_s > UNSEEN_FOR_S:
                person.reading = None
            elif time_s - person.read_s >= every_s:
                window = Trail.of(person.sightings).window(time_s)
                person.reading, person.read_s = self._recognise(window), time_s
                person.read_top = track.box[1]
        return {id: person.reading for id, person in self._people.items() if person.reading}
