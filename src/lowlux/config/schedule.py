"""When a zone is armed: periods of the week such as `mon-fri 18:00-06:00`, in local time."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Protocol

from pydantic import AfterValidator, BeforeValidator, Field

from lowlux.config.section import one_or_more

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY = 24 * 60  # minutes
MAX_PERIODS = 100
_CLOCK = r"(\d{1,2})[:.](\d\d)"
_PERIOD = re.compile(rf"([a-z,\- ]*)(?:{_CLOCK}-{_CLOCK})?")


class LocalTime(Protocol):
    """A `datetime`, which the pipeline's modules must not import."""

    @property
    def hour(self) -> int: ...
    @property
    def minute(self) -> int: ...
    def weekday(self) -> int: ...


def _day(name: str) -> int:
    for index, day in enumerate(DAYS):
        if len(name) >= 2 and day.startswith(name):
            return index
    raise ValueError(f"{name!r} is no day of the week; write them as mon, tue and so on")


def _days(words: str) -> set[int]:
    days: set[int] = set()
    for span in words.replace(",", " ").split() or ["mon-sun"]:
        start, dash, end = span.partition("-")
        first, last = _day(start), _day(end if dash else start)
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return days


def _minute(hours: str, minutes: str) -> int:
    if int(minutes) > 59 or (minute := 60 * int(hours) + int(minutes)) > DAY:
        raise ValueError(f"{hours}:{minutes} is no time of day")
    return minute


@lru_cache(maxsize=4096)
def _spans(period: str) -> list[tuple[int, int]]:
    """The start of each, in minutes from Monday's midnight, and its length."""
    tidy = " ".join(period.lower().replace("\N{EN DASH}", "-").split())
    tidy = re.sub(" ?- ?| to ", "-", tidy)
    if tidy == "never":
        return []
    if not tidy.strip(", ") or not (parts := _PERIOD.fullmatch(tidy)):
        raise ValueError("should be days, hours or both, such as mon-fri 18:00-06:00, or never")
    start, end = (_minute(*parts.group(n, n + 1)) for n in (2, 4)) if parts[2] else (0, DAY)
    return [(day * DAY + start, (end - start) % DAY or DAY) for day in _days(parts[1])]


def holds(periods: Iterable[str], local: LocalTime) -> bool:
    """A period that runs past midnight belongs to the day on which it begins."""
    minute = local.weekday() * DAY + local.hour * 60 + local.minute
    spans = (span for period in periods for span in _spans(period))
    return any((minute - start) % (7 * DAY) < length for start, length in spans)


def _checked(period: str) -> str:
    _spans(period)
    return period


Schedule = Annotated[
    tuple[Annotated[str, Field(max_length=200), AfterValidator(_checked)], ...],
    Field(max_length=MAX_PERIODS),
    BeforeValidator(one_or_more),
]
