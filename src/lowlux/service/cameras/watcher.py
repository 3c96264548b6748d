"""Runs one live camera's frames through its pipeline, and reports each step."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera, Zone
from lowlux.core.frame import Frame
from lowlux.driver import Driver
from lowlux.health.fault import Fault
from lowlux.light.gate import brightness
from lowlux.service.cameras.feed import Feed
from lowlux.service.cameras.pictures import Scene
from lowlux.service.cameras.recorder import Recorder
from lowlux.service.cameras.turns import Pace, Turns
from lowlux.service.desk.linker import Report

TICK_S = 0.25
STARVED = "this machine has too little time for it"


@dataclass(frozen=True)
class Health:
    """
    Attributes:
        state: `ok`, `starting`, or the cause of a `camera_blind` that is raised or on its way.
        trouble: The same in words.
        fps: Frames analysed a second, with those of a dozing camera that the motion gate passed.
        lag_s: From the latest frame's arrival until it had been analysed.
        light: The picture's median grey level, of 255.
    """

    state: str
    trouble: str | None
    fps: float
    lag_s: float
    light: float | None
    people: int


@dataclass(frozen=True)
class Tally:
    """Since the start: frames analysed, frames that there was no time for, and tries to connect."""

    analysed: int = 0
    dropped: int = 0
    connections: int = 0


class Listener(Protocol):
    """The `Linker`, or the way to it."""

    def report(self, report: Report) -> list[int]: ...
    def start_anew(self, camera: str) -> None: ...


class Watcher:
    """
    Attributes:
        zones: Those in force. Any thread may replace them.
        redrawn: Set by any thread when zones were saved, to whether there are any.
        stepped_at: When a step last went well, by the monotonic clock. `analysed_at`: with a frame.
    """

    def __init__(
        self,
        name: str,
        camera: Camera,
        feed: Feed,
        new_driver: Callable[[Camera], Driver],
        turns: Turns,
        linker: Listener,
        recorder: Recorder,
    ) -> None:
        self.name, self.camera, self.feed, self.recorder = name, camera, feed, recorder
        self._new_driver, self._turns, self._linker = new_driver, turns, linker
        self._driver, self._pace = new_driver(camera), Pace()
        self.zones: Mapping[str, Zone] = camera.zones
        self.redrawn: bool | None = None
        self._applied: Mapping[str, Zone] | None = None
        self._has_zones = bool(camera.zones)
        self._size: tuple[int, int] | None = None
        self._fault: Fault | None = None
        self._lag_s = self._turn_at = 0.0
        self._is_failing = self._is_wanted = False
        self.stepped_at = time.monotonic()
        self.analysed_at: float | None = None
        self._analysed = 0

    def step(self) -> None:
        try:
            if not self.feed.has_frame(TICK_S):
                self._tick(starved=False)
            elif self._is_needless():
                return
            elif self._driver.pipeline.is_dozing:
                # It costs little, and the motion gate would not run while it waited for a turn.
                self._analyse(*self.feed.take(), done=lambda: None)
            elif self._turns.take(self._turn_at, has_person=self._has_person, wait_s=TICK_S):
                self._analyse(*self.feed.take(), done=self._turns.give_back)
            else:
                self._tick(starved=True)
        except Exception:
            self._is_failing = True
            self._start_anew()
            raise

    def health(self) -> Health:
        fault, scene = self._fault, self.recorder.scene
        is_live = scene is not None and not (fault and fault.cause == "offline")
        return Health(
            fault.cause if fault else "ok" if scene else "starting",
            fault.words if fault else None,
            self._pace.fps(time.monotonic()),
            round(self._lag_s, 2),
            brightness(scene.canvas.view.frame) if scene and is_live else None,
            sum(t.last_seen_s > scene.step.time_s - 1 for t in scene.step.tracks)
            if scene and is_live
            else 0,
        )

    def tally(self) -> Tally:
        return Tally(self._analysed, self.feed.dropped, self.feed.connections)

    def picture(self, *, plain: bool) -> bytes | None:
        """The latest analysed frame as a JPEG, with zones and skeletons unless it is `plain`."""
        scene = self.recorder.scene
        return None if scene is None else scene.plain() if plain else scene.snapshot()

    def _is_needless(self) -> bool:
        """Whether the next frame was left out. The pipeline is asked once about each."""
        if not self._is_wanted:
            self._is_wanted = self._driver.pipeline.wants(self.feed.peek())
            if not self._is_wanted:
                self.feed.take()
                if self._driver.pipeline.is_dozing:  # the motion gate has dealt with it
                    self._pace.note(time.monotonic(), self.feed.dropped)
        return not self._is_wanted

    @property
    def _has_person(self) -> bool:
        """Someone who has only just come into view is not confirmed yet."""
        scene = self.recorder.scene
        return scene is not None and bool(scene.step.tracks or scene.step.others)

    def _analyse(self, frame: Frame, arrived_at: float, done: Callable[[], None]) -> None:
        self._is_wanted = False
        try:
            if self._size not in (None, frame.size):
                self._start_anew()
            self._size, self._turn_at = frame.size, time.monotonic()
            self._follow_orders()
            self._pace.note(self._turn_at, self.feed.dropped)
            starved = self._pace.is_starved(
                self._turn_at, self.feed.dropped, has_person=self._has_person
            )
            trouble = Fault("overloaded", f"overloaded: {STARVED}", frame.time_s)
            begun = self._driver.begin(frame)
            step = self._driver.judge(begun, trouble if starved else None)
        finally:
            done()
        self.recorder.add(Scene(begun.canvas, step, self.zones, self.camera.privacy))
        self._is_failing, self._fault = False, step.fault
        self._report(step, frame.size, arrived_at)
        self.analysed_at, self._analysed = time.monotonic(), self._analysed + 1
        self._lag_s = self.analysed_at - arrived_at

    def _tick(self, *, starved: bool) -> None:
        self._follow_orders()
        at, pipeline = time.monotonic(), self._driver.pipeline
        time_s = self.feed.clock.time_s(at)
        if starved:
            step = pipeline.tick(time_s, "overloaded", STARVED)
        else:
            step = pipeline.tick(time_s, "offline", self.feed.trouble)
        self._fault = step.fault or self._fault
        self._report(step, None, at)

    def _report(self, step: Step, picture: tuple[int, int] | None, at: float) -> None:
        unix = time.time() - (time.monotonic() - at)
        if step.changes and (scene := self.recorder.scene):
            scene.canvas.whole()  # a snapshot's slow part, before other cameras must wait for it
        for event in self._linker.report(
            Report(self.name, step, picture, unix, self.recorder.capture)
        ):
            self._driver.pipeline.dismiss(event)
        self.recorder.write_clips(step.time_s)
        if not self._is_failing:
            self.stepped_at = time.monotonic()

    def _follow_orders(self) -> None:
        if (has_zones := self.redrawn) is not None:
            self.redrawn, self._has_zones = None, has_zones
            self._driver.pipeline.accept_view(has_zones=has_zones)
        if (zones := self.zones) != self._applied:
            self._applied = zones
            self._driver.pipeline.rezone(zones)

    def _start_anew(self) -> None:
        self._linker.start_anew(self.name)
        self._driver, self._applied, self._size = self._new_driver(self.camera), None, None
        self._driver.pipeline.accept_view(has_zones=self._has_zones)
