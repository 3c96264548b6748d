"""The MQTT topics, and Home Assistant's description of them."""

import hashlib
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import get_args
from urllib.parse import quote

from lowlux.core.event import Kind
from lowlux.service.alarm import TITLES

KINDS: tuple[Kind, ...] = get_args(Kind)
DEVICE_CLASSES = {"fall": "safety", "person_down": "safety", "camera_blind": "problem"}


@dataclass(frozen=True)
class Topics:
    prefix: str
    discovery_prefix: str

    def site(self, leaf: str) -> str:
        return f"{self.prefix}/{leaf}"

    def camera(self, camera: str, leaf: str) -> str:
        """Percent-encoding keeps each name to one level, whatever it holds."""
        return self.site(f"cameras/{quote(camera, safe='')}/{leaf}")

    def armed(self, camera: str, zone: str) -> str:
        return self.camera(camera, f"zones/{quote(zone, safe='')}/armed")

    @property
    def all_discovery(self) -> str:
        return f"{self.discovery_prefix}/+/{self._node}/+/config"

    @property
    def all_snapshots(self) -> str:
        return self.site("cameras/+/snapshot")

    def site_discovery(self) -> Iterator[tuple[str, str]]:
        fault = {"state_topic": self.site("service_fault"), "device_class": "problem"}
        yield self._entity("binary_sensor", None, TITLES["service_fault"], fault)
        button = {"command_topic": self.site("acknowledge"), "payload_press": "all"}
        yield self._entity("button", None, "Acknowledge all", button)

    def camera_discovery(
        self, camera: str, zones: Collection[str], *, pictures: bool
    ) -> Iterator[tuple[str, str]]:
        """Topics and payloads."""
        for kind in KINDS:
            sensor = {"state_topic": self.camera(camera, kind)}
            sensor |= {"device_class": DEVICE_CLASSES[kind]} if kind in DEVICE_CLASSES else {}
            yield self._entity("binary_sensor", camera, TITLES[kind], sensor)
        for leaf in ("health", "unacknowledged"):
            sensor = {"state_topic": self.camera(camera, leaf)}
            yield self._entity("sensor", camera, leaf.capitalize(), sensor)
        button = {"command_topic": self.camera(camera, "acknowledge")}
        yield self._entity("button", camera, "Acknowledge", button)
        if pictures:
            image = {"image_topic": self.camera(camera, "snapshot"), "content_type": "image/jpeg"}
            yield self._entity("image", camera, "Snapshot", image)
        for zone in zones:
            topic = self.armed(camera, zone)
            switch = {"state_topic": topic, "command_topic": f"{topic}/set"}
            yield self._entity("switch", camera, f"Arm {zone}", switch)

    @property
    def _node(self) -> str:
        return f"lowlux_{_id(self.prefix)}"

    def _entity(
        self, component: str, camera: str | None, name: str, settings: dict[str, str]
    ) -> tuple[str, str]:
        # From the topic, so that the entity keeps its id should its name be reworded.
        id = _id(next(iter(settings.values())))
        device = {
            "identifiers": [f"{self._node}_{_id(camera)}" if camera else self._node],
            "name": f"lowlux {camera}" if camera else "lowlux",
            "manufacturer": "lowlux",
        }
        shared = {"availability_topic": self.site("status"), "qos": 1, "device": device}
        entity = {"name": name, "unique_id": f"lowlux_{id}", **shared, **settings}
        return f"{self.discovery_prefix}/{component}/{self._node}/{id}/config", json.dumps(entity)


def _id(text: str) -> str:
    """Home Assistant's ids hold only letters, digits, _ and -."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]
