"""Who is in view, by camera and by room."""

from collections.abc import Mapping
from dataclasses import dataclass

from lowlux.alarm.blind import RECOVERED_S
from lowlux.alarm.posture import Posture
from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera
from lowlux.core.geometry import edges_touched

UP = {posture.value for posture in Posture if posture.is_up}
LATELY_S = 3.0
LEFT_S = 1.0  # as the light fades, people are lost a moment before the picture is


@dataclass
class Presence:
    """One camera's knowledge.

    Attributes:
        occupied_s: How long someone has been there, as last known. None if nobody was.
        has_seen: It has had a usable picture since it started.
        clear_s: How long its picture has been usable.
        sees_up: Someone upright is in view now.
        sees_low: Someone who is not upright has lately been in view.
    """

    occupied_s: float | None = None
    has_seen: bool = False
    clear_s: float = 0.0
    sees_up: bool = False
    sees_low: bool = False
    time_s: float | None = None

    def update(self, step: Step, picture: tuple[int, int] | None) -> None:
        """`picture` is None for a step without a frame."""
        step_s = 0.0 if self.time_s is None else max(step.time_s - self.time_s, 0)
        if picture is None and step.fault is None:
            return  # between two frames
        self.time_s, self.clear_s = step.time_s, 0 if step.fault else self.clear_s + step_s
        unseen_s = {track.id: step.time_s - track.last_seen_s for track in step.tracks}
        upright = {id for id, posture in step.postures.items() if posture in UP}
        self.sees_up = any(not unseen_s[id] for id in upright)
        self.sees_low = any(unseen_s[id] < LATELY_S for id in unseen_s.keys() - upright)
        leaving = {t.id for t in step.tracks if picture and edges_touched(t.box, picture).any()}
        if any(unseen_s[id] < LEFT_S or id not in leaving & upright for id in unseen_s):
            self.occupied_s = (self.occupied_s or 0) + step_s
        elif self.clear_s >= RECOVERED_S:  # a passing headlight is too brief to find anyone
            self.occupied_s, self.has_seen = None, True
        elif self.occupied_s is not None:
            self.occupied_s += step_s


class Rooms:
    def __init__(self, cameras: Mapping[str, Camera]) -> None:
        self.presence = {name: Presence() for name in cameras}
        self._rooms = {
            name: camera.room and camera.room.lower() for name, camera in cameras.items()
        }

    def cameras_with(self, camera: str) -> list[str]:
        """Those of its room, itself among them."""
        room = self._rooms[camera]
        return [n for n, other in self._rooms.items() if n == camera or (room and other == room)]

    def occupied_s(self, camera: str) -> float | None:
        known = (self.presence[name].occupied_s for name in self.cameras_with(camera))
        return max((seconds for seconds in known if seconds is not None), default=None)

    def was_seen_empty(self, camera: str) -> bool:
        return self.presence[camera].has_seen and self.occupied_s(camera) is None
