"""The settings of a whole site: its cameras, who is told, the store and the console."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from lowlux.config.schema import Camera
from lowlux.config.section import (
    LocalPath,
    Name,
    PoseModel,
    Seconds,
    Section,
    listed,
    one_or_more,
)
from lowlux.core.actions import action_name
from lowlux.core.errors import ConfigError
from lowlux.core.event import AlarmKind

UNITS_S = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}


def _duration(value: object) -> object:
    parts = re.fullmatch(r"(\d+\.?\d*) ?([a-z]+)", str(value).lower())
    return float(parts[1]) * UNITS_S[parts[2]] if parts and parts[2] in UNITS_S else value


def _time_zone(typed: str) -> str:
    names = {name.lower(): name for name in available_timezones()}
    if (name := names.get(typed.strip().lower().replace(" ", "_"))) is None:
        raise ValueError("should be the name of a time zone, such as Europe/Berlin")
    return name


def _topic(prefix: str) -> str:
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", prefix):
        raise ValueError("should be letters, digits, _ . or -, in levels with / between them")
    return prefix


def _is_live(info: ValidationInfo) -> bool:
    return bool(info.context and info.context.get("live"))


Port = Annotated[int, Field(ge=1, le=65_535)]
Topic = Annotated[Name, AfterValidator(_topic)]
KindName = Annotated[AlarmKind, BeforeValidator(lambda typed: action_name(str(typed)))]


class Route(Section):
    """What a destination is told. `after` is how long an alarm first goes unacknowledged."""

    name: Name | None = None
    kinds: Annotated[tuple[KindName, ...], BeforeValidator(listed)] | None = None
    cameras: Annotated[tuple[str, ...], BeforeValidator(one_or_more)] | None = None
    after: Annotated[Seconds, BeforeValidator(_duration)] = 0
    pictures: bool = False

    def wants(self, kind: str, *cameras: str) -> bool:
        """What concerns no camera passes the filter on cameras."""
        by_camera = self.cameras is None or not cameras or bool(set(cameras) & set(self.cameras))
        return by_camera and (self.kinds is None or kind in self.kinds)


class Webhook(Route):
    url: SecretStr
    secret: SecretStr | None = None


class Messenger(Route):
    """One of Apprise's services."""

    url: SecretStr


class Broker(Route):
    host: str
    port: Port | None = None
    username: str | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: LocalPath | None = None
    prefix: Topic = "lowlux"
    discovery: bool = True
    discovery_prefix: Topic = "homeassistant"


def _entries(value: object) -> object:
    """One entry needs no list, and one without settings is just its address."""
    entries = value if isinstance(value, list | tuple) else [value]
    return [{"url": entry} if isinstance(entry, str) else entry for entry in entries]


class Notify(Section):
    webhooks: Annotated[tuple[Webhook, ...], BeforeValidator(_entries)] = ()
    mqtt: Broker | None = None
    apprise: Annotated[tuple[Messenger, ...], BeforeValidator(_entries)] = ()
    repeat_s: Annotated[Seconds, Field(ge=1)] = 300
    failing_s: Annotated[Seconds, Field(ge=1)] = 120
    heartbeat: SecretStr | None = None
    heartbeat_s: Annotated[Seconds, Field(ge=1)] = 60

    def _named(self) -> list[tuple[str, Route]]:
        named: list[tuple[str, Route]] = [
            *((f"webhook {number}", each) for number, each in enumerate(self.webhooks, 1)),
            *([("mqtt", self.mqtt)] if self.mqtt else []),
            *((f"apprise {number}", each) for number, each in enumerate(self.apprise, 1)),
        ]
        return [(route.name or name, route) for name, route in named]

    @property
    def routes(self) -> dict[str, Route]:
        """By the name that stands for each in the store, the log and the console."""
        return dict(self._named())

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len(self.routes) < len(self._named()):
            raise ValueError("two destinations have the same name")
        return self


class Retention(Section):
    days: Annotated[float, Field(gt=0, le=36_500)] = 30
    fall_days: Annotated[float, Field(gt=0, le=36_500)] = 365
    gigabytes: Annotated[float, Field(gt=0)] = 5


class Web(Section):
    host: str = "127.0.0.1"
    port: Port = 8750
    certificate: LocalPath | None = None
    key: LocalPath | None = None
    behind_proxy: bool = False

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @model_validator(mode="after")
    def _is_protected(self, info: ValidationInfo) -> Self:
        if self.key and not self.certificate:
            raise ValueError("a key needs its certificate")
        if _is_live(info) and not (self.is_loopback or self.certificate or self.behind_proxy):
            raise ValueError(
                "beyond loopback, passwords and pictures need TLS: give certificate and key, "
                "or behind_proxy: true if a proxy adds it"
            )
        return self


class Site(Section):
    """A whole config file. Analysing files uses `cameras` and `pose` alone, and notifies nobody."""

    cameras: dict[str, Camera] = Field(min_length=1)
    data_dir: LocalPath = Field(Path("data"), validate_default=True)
    pose: PoseModel | None = None
    device: Name | None = None
    time_zone: Annotated[str, AfterValidator(_time_zone)] | None = Field(
        None, validate_default=True
    )
    retention: Retention = Retention()
    notify: Notify = Notify()
    web: Web = Web()

    @field_validator("cameras")
    @classmethod
    def _have_addresses(cls, cameras: dict[str, Camera], info: ValidationInfo) -> dict[str, Camera]:
        if _is_live(info) and (bare := [name for name, each in cameras.items() if not each.url]):
            raise ValueError(f"to be watched, {', '.join(bare)} needs a url")
        return cameras

    @field_validator("time_zone")
    @classmethod
    def _is_there_for_schedules(cls, name: str | None, info: ValidationInfo) -> str | None:
        cameras: dict[str, Camera] = info.data.get("cameras", {})
        zones = (zone for camera in cameras.values() for zone in camera.zones.values())
        if name is None and any(zone.armed not in (None, (), ("never",)) for zone in zones):
            raise ValueError("is needed for a zone's schedule, such as time_zone: Europe/Berlin")
        return name

    @field_validator("notify")
    @classmethod
    def _names_known_cameras(cls, notify: Notify, info: ValidationInfo) -> Notify:
        for name, route in notify.routes.items():
            for camera in route.cameras or ():
                if camera not in info.data.get("cameras", [camera]):
                    raise ValueError(f"{name}: there is no camera called {camera!r}")
        return notify

    @property
    def local_time(self) -> ZoneInfo | None:
        """None stands for the machine's own."""
        return ZoneInfo(self.time_zone) if self.time_zone else None

    @property
    def is_all_depth(self) -> bool:
        return all(camera.is_depth for camera in self.cameras.values())

    def camera(self, name: str | None = None) -> Camera:
        """The named camera, or the only one. If it names no pose model, it gets the site's."""
        names = ", ".join(self.cameras)
        if name is None and len(self.cameras) > 1:
            raise ConfigError(f"the config has several cameras; name one of: {names}")
        if name is not None and name not in self.cameras:
            raise ConfigError(f"the config has no camera called {name!r}; it has: {names}")
        camera = self.cameras[name or next(iter(self.cameras))]
        return (
            camera
            if camera.is_depth
            else camera.model_copy(update={"pose": camera.pose or self.pose})
        )
