"""What lowlux reports."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["fall", "person_down", "trespass", "camera_blind", "action"]
AlarmKind = Literal[Kind, "service_fault"]  # the live service also reports on itself
Cause = Literal["dark", "covered", "frozen", "moved", "offline", "overloaded"]


@dataclass(frozen=True)
class Event:
    """One incident. Times are seconds from the first frame.

    Attributes:
        id: Counts a camera's events from 1. An event keeps it when it ends.
        track: The person's track when the event was raised.
        zone: The restricted zone, for `trespass`.
        start_s: When the incident began.
        raised_s: When a live camera would have raised the alarm.
        end_s: When it was over, or None while it lasts.
        confidence: The strength of the evidence, from 0 to 1. Not a probability.
        reason: Why it was raised, in words.
        cause: What is wrong with the picture, for `camera_blind`.
        point: Where the person was, as fractions of the picture's width and height.
        action: Which one was recognised, for `action`.
    """

    id: int
    kind: Kind
    start_s: float
    raised_s: float
    confidence: float
    reason: str
    end_s: float | None = None
    track: int | None = None
    zone: str | None = None
    cause: Cause | None = None
    point: tuple[float, float] | None = None
    action: str | None = None

    def as_record(self, source: str) -> dict[str, object]:
        """The line that `lowlux analyze --json` prints."""
        return {
            "source": source,
            "kind": self.kind,
            "track": self.track,
            "zone": self.zone,
            "start_s": round(self.start_s, 2),
            "raised_s": round(self.raised_s, 2),
            "end_s": None if self.end_s is None else round(self.end_s, 2),
            "confidence": round(self.confidence, 2),
            "reason": self.reason,
            "cause": self.cause,
            "action": self.action,
        }
