"""Which alarm each camera's event is: a new one, another camera's, or one from before a restart."""

import math
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera
from lowlux.core.event import Event
from lowlux.service.alarm import URGENT, Alarm
from lowlux.service.desk.desk import Desk
from lowlux.service.desk.rooms import Presence, Rooms

SAME_MOMENT_S = 5.0
FOUND_LATER_S = 60.0  # someone who lies still can take this long to be found
SAME_SPOT = 0.25  # of the picture
NOT_FOUND_AGAIN_S = 10.0  # of usable pictures; a frozen one takes 7 to tell

Link = tuple[str, int]  # a camera, and the id of one of its pipeline's events


@dataclass(frozen=True)
class Report:
    """One step of one camera.

    Attributes:
        picture: Its size, or None for a step without a frame.
        at: The step's Unix time.
        capture: Keeps the pictures of an event under an alarm's id.
    """

    camera: str
    step: Step
    picture: tuple[int, int] | None
    at: float
    capture: Callable[[str, Event], None]

    def unix(self, time_s: float) -> float:
        return self.at + time_s - self.step.time_s


class Linker:
    """An open alarm without a link is an orphan: the pipeline that raised it is gone."""

    def __init__(self, cameras: Mapping[str, Camera], desk: Desk) -> None:
        self._cameras, self._desk, self._rooms = cameras, desk, Rooms(cameras)
        self._links: dict[str, set[Link]] = {}
        self._dismissed: dict[str, list[int]] = {name: [] for name in cameras}
        self._first_frame_at: dict[str, float] = {}
        self._started_at: dict[str, float] = {}  # each pipeline

    def report(self, report: Report) -> list[int]:
        """Returns the events that the camera's pipeline is to dismiss."""
        camera = report.camera
        with self._desk.lock:
            self._rooms.presence[camera].update(report.step, report.picture)
            self._started_at.setdefault(camera, report.at)
            if report.picture:
                self._first_frame_at.setdefault(camera, report.at)
            for event in report.step.changes:
                if event.end_s is None:
                    self._raised(report, event)
                else:
                    self._ended((camera, event.id), report.unix(event.end_s))
            dismissed, self._dismissed[camera] = self._dismissed[camera], []
            return dismissed

    def start_anew(self, camera: str) -> None:
        """Its pipeline is replaced, and will number its events from 1 again."""
        with self._desk.lock:
            kept = {id: {k for k in links if k[0] != camera} for id, links in self._links.items()}
            self._links = {id: links for id, links in kept.items() if links}
            occupied_s = self._rooms.presence[camera].occupied_s
            self._rooms.presence[camera], self._dismissed[camera] = Presence(occupied_s), []
            self._first_frame_at.pop(camera, None)
            self._started_at.pop(camera, None)

    def close(self, id: str, by: str, now: float) -> None:
        with self._desk.lock:
            self._desk.acknowledge([id], by)
            self._end(id, now, by)

    def tick(self, now: float) -> None:
        with self._desk.lock:
            self._started_at = dict.fromkeys(self._cameras, now) | self._started_at
            for alarm in self._desk.alarms.open():
                if alarm.id not in self._links and self._has_lapsed(alarm):
                    self._desk.end(alarm.id, now)
                elif alarm.quiet == "empty_room" and alarm.camera:
                    occupied_s = self._rooms.occupied_s(alarm.camera)
                    if (occupied_s or 0) > self._cameras[alarm.camera].timers.camera_blind_s:
                        self._desk.speak_up(alarm.id)

    def _has_lapsed(self, orphan: Alarm) -> bool:
        """A fall never does: someone who cannot be found again may still be lying there."""
        if orphan.kind in URGENT or orphan.camera is None:
            return False
        if orphan.camera not in self._cameras:
            return True
        timers = self._cameras[orphan.camera].timers
        wait_s = NOT_FOUND_AGAIN_S + timers.trespass_s * (orphan.kind == "trespass")
        return self._rooms.presence[orphan.camera].clear_s >= wait_s

    def _raised(self, report: Report, event: Event) -> None:
        camera, alarms = report.camera, self._desk.alarms.open()
        orphans = [a for a in alarms if camera in set(a.cameras) - self._watching(a)]
        known = next((a for a in orphans if self._continues(a, report, event)), None)
        known = known or next((a for a in alarms if self._is_other_view(a, report, event)), None)
        id = known.id if known else str(uuid.uuid4())
        self._links.setdefault(id, set()).add((camera, event.id))
        if known:
            self._desk.join(id, camera)
        else:
            report.capture(id, event)
            self._desk.raise_alarm(self._new_alarm(id, report, event))
        for orphan in (each for each in orphans if each is not known):
            if (orphan.kind, event.kind) == ("fall", "person_down"):
                if self._is_same_person(orphan, report, event):  # so it ends when they rise
                    self._links.setdefault(orphan.id, set()).add((camera, event.id))
            elif orphan.kind == event.kind == "camera_blind":
                self._desk.end(orphan.id, report.at)

    def _watching(self, alarm: Alarm) -> set[str]:
        return {camera for camera, _ in self._links.get(alarm.id, ())}

    def _continues(self, orphan: Alarm, report: Report, event: Event) -> bool:
        """A fall that is seen to happen is always a new one."""
        if event.kind == "fall" or not _is_alike(orphan, event):
            return False
        if event.kind in ("trespass", "action"):  # after a long, blind wait it is someone else
            return report.unix(event.start_s) - self._started_at[report.camera] < FOUND_LATER_S
        return event.kind != "person_down" or self._is_same_person(orphan, report, event)

    def _is_same_person(self, orphan: Alarm, report: Report, event: Event) -> bool:
        """Found soon after the start, where they lay. Anyone found later is told of anew."""
        is_soon = report.unix(event.start_s) - self._first_frame_at[report.camera] < FOUND_LATER_S
        if orphan.camera != report.camera or orphan.x is None or orphan.y is None:
            return is_soon
        return is_soon and math.dist((orphan.x, orphan.y), event.point or (0, 0)) < SAME_SPOT

    def _is_other_view(self, alarm: Alarm, report: Report, event: Event) -> bool:
        if event.kind == "camera_blind" or not _is_alike(alarm, event):
            return False
        watching = self._watching(alarm)
        if report.camera in watching or not watching & {*self._rooms.cameras_with(report.camera)}:
            return False
        within_s = FOUND_LATER_S if event.kind == "person_down" else SAME_MOMENT_S
        return abs(report.unix(event.start_s) - alarm.started_at) < within_s

    def _new_alarm(self, id: str, report: Report, event: Event) -> Alarm:
        camera, (x, y) = self._cameras[report.camera], event.point or (None, None)
        is_harmless = event.cause == "dark" and self._rooms.was_seen_empty(report.camera)
        return Alarm(
            id,
            event.kind,
            report.camera,
            started_at=report.unix(event.start_s),
            raised_at=report.unix(event.raised_s),
            reason=event.reason,
            confidence=event.confidence,
            raised_s=event.raised_s,
            room=camera.room,
            track=event.track,
            zone=event.zone,
            cause=event.cause,
            action=event.action,
            x=x,
            y=y,
            private=camera.privacy,
            quiet="empty_room" if is_harmless else None,
        )

    def _ended(self, link: Link, at: float) -> None:
        """A camera that has lost sight of someone goes by one that saw them get up."""
        presence = self._rooms.presence
        for id in [id for id, links in self._links.items() if link in links]:
            self._links[id].discard(link)
            others = [presence[camera] for camera, _ in self._links[id]]
            all_lost = not any(other.sees_low or other.sees_up for other in others)
            if not others or (all_lost and presence[link[0]].sees_up):
                self._end(id, at)

    def _end(self, id: str, at: float, by: str | None = None) -> None:
        for camera, event in self._links.pop(id, ()):
            self._dismissed[camera].append(event)
        self._desk.end(id, at, by)


def _is_alike(alarm: Alarm, event: Event) -> bool:
    fields = ("kind", "zone", "cause", "action")
    return all(getattr(alarm, field) == getattr(event, field) for field in fields)
