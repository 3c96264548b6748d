"""An event as the service keeps and sends it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from lowlux.core.event import AlarmKind

State = Literal["raised", "reminder", "acknowledged", "ended"]
Quiet = Literal["silenced", "empty_room"]

URGENT: tuple[AlarmKind, ...] = ("fall", "person_down")
CONDITIONS: tuple[AlarmKind, ...] = ("camera_blind", "service_fault")  # over once they have ended
TITLES: dict[AlarmKind, str] = {
    "fall": "Fall",
    "person_down": "Person on the floor",
    "trespass": "Trespass",
    "action": "Action",
    "camera_blind": "Camera cannot see",
    "service_fault": "Service fault",
}


class Record(BaseModel):
    """An event in the API and in messages. The docs' page on delivery explains each field."""

    id: str
    kind: AlarmKind
    camera: str | None
    source: str | None
    also_seen_by: list[str]
    room: str | None
    track: int | None
    zone: str | None
    cause: str | None
    action: str | None
    confidence: float
    reason: str
    start_s: float
    raised_s: float
    end_s: float | None
    started_at: datetime
    raised_at: datetime
    ended_at: datetime | None
    acknowledged_at: datetime | None
    acknowledged_by: str | None
    closed_by: str | None
    false_alarm: bool
    quiet: Quiet | None


class Message(Record):
    """`message_id` stays the same across retries, and only then."""

    state: State
    message_id: str


@dataclass(frozen=True)
class Alarm:
    """One row of the store. Times that end in `_at` are Unix times.

    Attributes:
        raised_s: By its camera's clock, which starts with the service.
        subject: What a `service_fault` is about.
        x: With `y`, where the person was, as fractions of the picture.
        private: Its pictures show skeletons only.
        quiet: Why nobody is told of it.
    """

    id: str
    kind: AlarmKind
    camera: str | None
    started_at: float
    raised_at: float
    reason: str
    confidence: float = 1.0
    raised_s: float = 0.0
    ended_at: float | None = None
    also_seen_by: tuple[str, ...] = ()
    room: str | None = None
    track: int | None = None
    zone: str | None = None
    cause: str | None = None
    action: str | None = None
    subject: str | None = None
    x: float | None = None
    y: float | None = None
    private: bool = False
    quiet: Quiet | None = None
    acknowledged_at: float | None = None
    acknowledged_by: str | None = None
    closed_by: str | None = None
    false_alarm: bool = False

    @property
    def cameras(self) -> tuple[str, ...]:
        return () if self.camera is None else (self.camera, *self.also_seen_by)

    @property
    def is_open(self) -> bool:
        return self.ended_at is None

    @property
    def wants_attention(self) -> bool:
        return self.acknowledged_at is None and self.quiet is None

    def record(self) -> Record:
        times = {name: utc(at) for name, at in vars(self).items() if name.endswith("_at")}
        rounded = {
            "confidence": round(self.confidence, 2),
            "start_s": self._by_camera(self.started_at),
            "raised_s": self._by_camera(self.raised_at),
            "end_s": self._by_camera(self.ended_at),
        }
        return Record.model_validate(vars(self) | times | rounded | {"source": self.camera})

    def _by_camera(self, at: float | None) -> float | None:
        return None if at is None else round(self.raised_s + at - self.raised_at, 2)


def utc(at: float | None) -> datetime | None:
    return None if at is None else datetime.fromtimestamp(round(at, 3), UTC)
