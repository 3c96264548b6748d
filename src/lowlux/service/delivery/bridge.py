"""The site as retained MQTT states, and MQTT commands as an operator's."""

import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache

from lowlux.service.alarm import CONDITIONS, Alarm
from lowlux.service.delivery.broker import Broker
from lowlux.service.delivery.topics import KINDS
from lowlux.service.desk.controls import Controls
from lowlux.service.desk.desk import Desk
from lowlux.service.desk.linker import Linker

log = logging.getLogger(__name__)

OPERATOR = "mqtt"
SWITCH = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}


def _on(value: bool) -> str:
    return "ON" if value else "OFF"


class Bridge:
    """`health` gives each camera's state in a word. `private` cameras lose their old snapshots."""

    def __init__(
        self,
        broker: Broker,
        desk: Desk,
        linker: Linker,
        controls: Controls,
        health: Callable[[], Mapping[str, str]],
        private: Collection[str] = (),
    ) -> None:
        self._broker, self._desk, self._controls, self._health = broker, desk, controls, health
        self._linker, self._discovery = linker, lru_cache(1)(self._describe)
        self._topics, self._settings = broker.topics, broker.settings
        self._cameras = [n for n in controls.zones if n in (broker.settings.cameras or [n])]
        self._shown: dict[str, str] = {}
        self._known: set[str] = set()
        broker.on_command = self._obey
        pictured = set(self._cameras) - set(private) if self._settings.pictures else ()
        broker.lasting = {self._topics.camera(camera, "snapshot") for camera in pictured}

    def refresh(self) -> None:
        topics, settings, health = self._topics, self._settings, self._health()
        loud = list(filter(self._is_loud, self._desk.alarms.open()))
        waiting = self._desk.alarms.unacknowledged_by_camera(settings.kinds)
        self._blink(loud)
        arming = {camera: self._controls.armed(camera) for camera in self._cameras}
        switches = tuple(map(tuple, arming.values()))
        shown = dict(self._discovery(switches) if settings.discovery else ())
        shown[topics.site("service_fault")] = _on(any(a.kind == "service_fault" for a in loud))
        for camera, armed in arming.items():
            raised = {alarm.kind for alarm in loud if camera in alarm.cameras}
            shown |= {topics.camera(camera, kind): _on(kind in raised) for kind in KINDS}
            shown |= {topics.armed(camera, zone): _on(armed[zone]) for zone in armed}
            shown[topics.camera(camera, "health")] = health[camera]
            shown[topics.camera(camera, "unacknowledged")] = str(waiting.get(camera, 0))
        self._shown = shown | {topics.site("status"): "online"}
        self._broker.show(self._shown)

    def _is_loud(self, alarm: Alarm) -> bool:
        """Only what this broker is told of may set off an automation."""
        unanswered_s = (alarm.acknowledged_at or time.time()) - alarm.raised_at
        is_due = not self._settings.after or unanswered_s >= self._settings.after
        return is_due and not alarm.quiet and self._settings.wants(alarm.kind)

    def _describe(self, switches: Sequence[Sequence[str]]) -> dict[str, str]:
        """For Home Assistant. `switches` has each camera's restricted zones."""
        entities = dict(self._topics.site_discovery())
        for camera, zones in zip(self._cameras, switches, strict=True):
            pictures = self._settings.pictures
            entities |= self._topics.camera_discovery(camera, zones, pictures=pictures)
        return entities

    def _blink(self, loud: Sequence[Alarm]) -> None:
        """A sensor that an old alarm keeps on goes off first, so that a new one triggers too."""
        new = [alarm for alarm in loud if alarm.id not in self._known]
        self._known = {alarm.id for alarm in loud}
        sensors = {self._topics.camera(c, alarm.kind) for alarm in new for c in alarm.cameras}
        sensors |= {self._topics.site(alarm.kind) for alarm in new if not alarm.cameras}
        if sensors := sensors & self._shown.keys():
            self._broker.show(self._shown | dict.fromkeys(sensors, "OFF"))

    def _obey(self, topic: str, text: str) -> None:
        topics, settings, desk = self._topics, self._settings, self._desk
        # Only what this broker is told of.
        waiting = [a for a in desk.alarms.unacknowledged() if settings.wants(a.kind, *a.cameras)]
        if topic == topics.site("acknowledge"):
            desk.acknowledge((a.id for a in waiting if text.lower() in ("all", a.id)), OPERATOR)
        alarm = desk.alarms.get(text) if topic == topics.site("close") else None
        if alarm and alarm.kind not in CONDITIONS and settings.wants(alarm.kind, *alarm.cameras):
            self._linker.close(alarm.id, OPERATOR, time.time())
        for camera in self._cameras:
            if topic == topics.camera(camera, "acknowledge"):
                desk.acknowledge([a.id for a in waiting if camera in a.cameras], OPERATOR)
            for zone in self._controls.armed(camera):
                if topic == f"{topics.armed(camera, zone)}/set" and text.lower() in SWITCH:
                    self._controls.arm(camera, zone, SWITCH[text.lower()])
                    log.info("%s: %s was switched %s over MQTT", camera, zone, text.lower())
                    desk.changed()
