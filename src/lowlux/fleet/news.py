"""What passes between the service and a worker that watches some of its cameras."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lowlux.alarm.watch import Step
from lowlux.config.schema import Zone
from lowlux.service.cameras.pictures import Reeled
from lowlux.service.cameras.watcher import Health, Tally


@dataclass(frozen=True)
class Order:
    """For one camera. See `Watcher`."""

    zones: Mapping[str, Zone]
    redrawn: bool | None
    dismissed: Sequence[int]


@dataclass(frozen=True)
class Stepped:
    """`captures` has, by event id, the key under which the event's pictures come."""

    camera: str
    step: Step
    picture: tuple[int, int] | None
    at: float
    captures: Mapping[int, str]


@dataclass(frozen=True)
class StartedAnew:
    camera: str


@dataclass(frozen=True)
class Snapshot:
    key: str
    jpeg: bytes


@dataclass(frozen=True)
class Clip:
    key: str
    pictures: Sequence[Reeled]


Item = Stepped | StartedAnew | Snapshot | Clip


@dataclass(frozen=True)
class Status:
    """`stuck_s` is the time since the camera's last step that went well."""

    health: Health
    tally: Tally
    stuck_s: float


@dataclass(frozen=True)
class News:
    """`sent_at` is by the worker's clock, as the items' times are. That may be set wrong."""

    items: Sequence[Item]
    statuses: Mapping[str, Status]
    sent_at: float
