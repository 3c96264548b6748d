"""Falls caught, false alarms and delay, on clips with at most one fall each."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lowlux.analysis import Analyzer
from lowlux.config.schema import Camera
from lowlux.core.errors import ConfigError
from lowlux.core.event import Event
from lowlux.core.frame import Frame
from lowlux.core.table import Row, marked_for, read_table
from lowlux.video.footage import open_footage
from lowlux.video.timing import ANALYSIS_FPS

EARLY_S = 1.0  # labels are this rough


@dataclass(frozen=True)
class Clip:
    """`start_s` is when the descent begins, and `down_s` when the body is on the ground."""

    name: str
    path: Path
    is_fall: bool
    start_s: float | None = None
    down_s: float | None = None
    activity: str = ""


@dataclass(frozen=True)
class FallScore:
    """`extra_alarms` came too early, or a second time for one fall."""

    falls: int
    caught: int
    others: int
    false_alarms: int
    extra_alarms: int
    median_delay_s: float | None
    missed: list[str]
    false: list[str]


def _clip(row: Row, folder: Path) -> Clip:
    name = row.text("file")
    start_s, down_s = (row.optional_number(column) for column in ("fall_start_s", "fall_end_s"))
    return Clip(
        name,
        row.path(folder),
        row.flag("fall"),
        start_s,
        down_s,
        row.cells.get("activity", ""),
    )


def read_clips(table: Path, use: str | None = None) -> list[Clip]:
    """All rows, or those whose `use` column says so."""
    rows = read_table(table, ["file", "fall"])
    if use and not any(row.use for row in rows):
        raise ConfigError(f"{table}: has no use column, or an empty one")
    return [_clip(row, table.parent) for row in (marked_for(use, rows, table) if use else rows)]


def _held(frames: Iterable[Frame], hold_s: float) -> Iterator[Frame]:
    last = None
    for last in frames:
        yield last
    if last is not None:
        for tick in range(1, round(hold_s * ANALYSIS_FPS) + 1):
            yield last.at(last.time_s + tick / ANALYSIS_FPS)


def clip_events(analyzer: Analyzer, clip: Clip, camera: Camera, hold_s: float) -> Iterator[Event]:
    """The events, if the clip's last picture stays for `hold_s` more."""
    with open_footage(clip.path, camera) as video:
        yield from analyzer.events_in(_held(video, hold_s), camera)


def fall_alarms(analyzer: Analyzer, clip: Clip, camera: Camera, hold_s: float) -> list[float]:
    events = clip_events(analyzer, clip, camera, hold_s)
    return [event.raised_s for event in events if event.kind == "fall"]


def score_falls(alarms: Mapping[Clip, Sequence[float]]) -> FallScore:
    missed, false, delays, extra = [], [], [], 0
    for clip, raised in alarms.items():
        if not clip.is_fall:
            false += [clip.name] if raised else []
            continue
        timely = [at_s for at_s in raised if at_s >= (clip.start_s or 0) - EARLY_S]
        extra += len(raised) - min(len(timely), 1)
        if not timely:
            missed.append(clip.name)
        elif clip.down_s is not None:
            delays.append(min(timely) - clip.down_s)
    falls = sum(clip.is_fall for clip in alarms)
    delay_s = round(statistics.median(delays), 2) if delays else None
    others = len(alarms) - falls
    return FallScore(falls, falls - len(missed), others, len(false), extra, delay_s, missed, false)
