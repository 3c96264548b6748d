"""Stays in restricted zones that raised `trespass`, on a video with a box for each person."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lowlux.alarm.zones import ZoneMap
from lowlux.config.schema import Camera
from lowlux.core.arrays import Floats
from lowlux.core.errors import ConfigError
from lowlux.core.event import Event
from lowlux.core.table import read_table
from lowlux.video.reader import VideoFile

MIN_STAY_S = 1.0
SLACK_S = 0.5  # between the labels' idea of the feet and ours
SAME_PERSON = 0.75  # body heights between an alarm's point and the labelled feet


@dataclass(frozen=True)
class Footstep:
    """A labelled box's bottom centre and height, as fractions of the picture's height."""

    time_s: float
    feet: Floats
    height: float


@dataclass(frozen=True)
class Stay:
    zone: str
    person: str
    steps: tuple[Footstep, ...]

    @property
    def start_s(self) -> float:
        return self.steps[0].time_s

    @property
    def end_s(self) -> float:
        return self.steps[-1].time_s


@dataclass(frozen=True)
class TrespassScore:
    """An alarm is extra unless it is the first for a stay of a second or more."""

    stays: int
    caught: int
    alarms: int
    extra_alarms: int
    falls: int
    median_delay_s: float | None
    missed: list[str]
    extra: list[str]


def read_stays(table: Path, video: Path, camera: Camera) -> tuple[list[Stay], float]:
    """Every unbroken stay, however short, and the picture's width over its height."""
    rows = read_table(table, ["frame", "track", "left", "top", "width", "height"])
    with VideoFile.of(video, camera) as file:
        times_s = list(file.all_times_s())
        width, height = file.full_size
    zones = ZoneMap(camera.zones, (width, height))
    if not zones.named("restricted"):
        raise ConfigError("the camera has no restricted zone to evaluate")
    walks: dict[str, dict[int, Footstep]] = defaultdict(dict)
    for row in rows:
        if (frame := row.whole_number("frame")) >= len(times_s):
            raise row.error(f"frame {frame} is past the video's last, {len(times_s) - 1}")
        left, top, wide, high = (row.number(name) for name in ("left", "top", "width", "height"))
        feet = np.clip([left + wide / 2, top + high], 0, [width, height]) / height
        walks[row.text("track")][frame] = Footstep(times_s[frame], feet, high / height)
    stays = []
    for zone, (person, walk) in itertools.product(zones.named("restricted"), walks.items()):
        steps = [walk[frame] for frame in sorted(walk)]
        inside = [zones.holds(zone, step.feet * height) for step in steps]
        runs = itertools.groupby(zip(inside, steps, strict=True), key=lambda pair: pair[0])
        stays += [Stay(zone, person, tuple(s for _, s in run)) for is_in, run in runs if is_in]
    return stays, width / height


def _distance(event: Event, stay: Stay, aspect: float) -> float:
    """In body heights, or infinite if the alarm is not for this stay."""
    timely = stay.start_s - SLACK_S <= event.raised_s <= stay.end_s + SLACK_S
    if event.zone != stay.zone or not timely or event.point is None:
        return math.inf
    step = min(stay.steps, key=lambda step: abs(step.time_s - event.raised_s))
    apart = math.dist((event.point[0] * aspect, event.point[1]), step.feet) / max(step.height, 1e-6)
    return apart if apart <= SAME_PERSON else math.inf


def score_trespass(stays: Sequence[Stay], events: Sequence[Event], aspect: float) -> TrespassScore:
    waiting = [stay for stay in stays if stay.end_s - stay.start_s >= MIN_STAY_S - 1e-6]
    count = len(waiting)
    alarms = [event for event in events if event.kind == "trespass"]
    delays, extra = [], []
    for event in alarms:
        distances = [_distance(event, stay, aspect) for stay in waiting]
        if min(distances, default=math.inf) < math.inf:
            delays.append(event.raised_s - waiting.pop(int(np.argmin(distances))).start_s)
        else:
            extra.append(f"{event.zone} at {event.raised_s:.1f} s")
    return TrespassScore(
        stays=count,
        caught=len(delays),
        alarms=len(alarms),
        extra_alarms=len(extra),
        falls=sum(event.kind == "fall" for event in events),
        median_delay_s=round(statistics.median(delays), 2) if delays else None,
        missed=[f"{s.zone}, track {s.person}, {s.start_s:.1f} to {s.end_s:.1f} s" for s in waiting],
        extra=extra,
    )
