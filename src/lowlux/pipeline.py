"""One camera's frames in, its events out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import partial

from lowlux.action.reading import Recognise
from lowlux.alarm.watch import Step, Watch
from lowlux.config.schema import Camera, Zone
from lowlux.core.depth_frame import DepthFrame, as_depth
from lowlux.core.errors import ConfigError
from lowlux.core.event import Cause
from lowlux.core.frame import Frame
from lowlux.depth.reading import DepthReader
from lowlux.depth.room import Room
from lowlux.health.fault import NO_FRAMES, Fault
from lowlux.health.life import Life
from lowlux.health.meter import EVERY_S, Meter
from lowlux.light.stage import LightStage
from lowlux.light.view import View
from lowlux.pose.look import Look
from lowlux.track.finder import Ask, Finder, Seen
from lowlux.track.survey import FRAMES_AHEAD, Survey
from lowlux.track.tracker import Tracker


class Pipeline(ABC):
    """It does no I/O, reads no clock and runs no network: it asks its driver for inference.

    For each frame that it `wants`, the driver calls `survey`, runs those looks, and calls `update`.
    Surveys may run up to `lead` frames ahead of updates; that changes no result.
    The driver also lends it `recognise`, which runs the action recogniser on one window.
    """

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    @property
    def lead(self) -> int:
        """How many frames may still await their update when the next is offered."""
        return 0

    @property
    def is_dozing(self) -> bool:
        """The room is empty and still, so a frame seldom gets a look."""
        return False

    def wants(self, frame: Frame) -> bool:
        """Asked once for each frame, in order."""
        return True

    @abstractmethod
    def survey(self, frame: Frame) -> tuple[View, list[Look]]:
        """The frame after the light stage, and the looks that it gets in any case."""

    @abstractmethod
    def update(self, view: View, surveyed: Seen, ask: Ask, trouble: Fault | None = None) -> Step:
        """`ask` runs further looks at this frame. `trouble` is a fault that no picture shows."""

    def tick(self, time_s: float, cause: Cause = "offline", words: str = NO_FRAMES) -> Step:
        """Tells the time when no frame has come, and why none has."""
        return self._watch.tick(time_s, cause, words)

    def rezone(self, zones: Mapping[str, Zone]) -> None:
        """From the next step on. Falls under way are not disturbed."""
        self._watch.rezone(zones)

    @abstractmethod
    def accept_view(self, *, has_zones: bool) -> None:
        """Zones were drawn on the picture as it is now, so the camera has not moved."""

    def dismiss(self, event: int) -> None:
        """Someone has checked. Once that event's person is out of sight, they are forgotten."""
        self._watch.dismiss(event)


class ColourPipeline(Pipeline):
    def __init__(self, camera: Camera, recognise: Recognise | None = None) -> None:
        super().__init__(Watch(camera, recognise))
        self._light = LightStage(camera.light)
        self._survey = Survey()
        self._meter = Meter(has_zones=bool(camera.zones))
        self._finder = Finder(
            second_look=camera.second_look, silhouette=camera.silhouette, economy=camera.economy
        )
        self._tracker = Tracker()

    @property
    def lead(self) -> int:
        return 0 if self._survey.is_in_step else FRAMES_AHEAD

    @property
    def is_dozing(self) -> bool:
        return self._finder.economy.is_dozing

    def wants(self, frame: Frame) -> bool:
        economy, is_due = self._finder.economy, self._survey.wants(frame.time_s)
        if is_due or self._watch.needs_every_frame or economy.insists_on(frame):
            return True
        self._watch.spare(frame.time_s)
        if economy.is_dozing:
            self._light.hold(frame.time_s)
        return False

    def survey(self, frame: Frame) -> tuple[View, list[Look]]:
        if isinstance(frame, DepthFrame):
            raise ConfigError("a `DepthFrame` needs a camera with `kind: depth`")
        view = self._light.update(frame)
        return view, self._survey.looks(view)

    def update(self, view: View, surveyed: Seen, ask: Ask, trouble: Fault | None = None) -> Step:
        watch, frame = self._watch, view.frame
        people = self._tracker.people
        poses, shapes = self._finder.find(view, surveyed, ask, people, watch.suspects, watch.down)
        strangers = self._finder.strangers(view, poses, people)
        tracks = self._tracker.update(frame.time_s, poses, watch.held, shapes, strangers)
        self._finder.learn(self._tracker.people)
        step = watch.update(frame.time_s, frame.size, tracks, self._meter.update(frame) or trouble)
        advice = self._finder.advice(view, self._tracker.people, watch.down)
        self._survey.advise(advice)
        return step

    def accept_view(self, *, has_zones: bool) -> None:
        self._meter.accept_view(has_zones=has_zones)


class DepthPipeline(Pipeline):
    """It asks for no looks."""

    def __init__(self, camera: Camera, recognise: Recognise | None = None) -> None:
        super().__init__(Watch(camera))
        self._room = Room(camera.field_of_view, has_zones=bool(camera.zones))
        self._reader = DepthReader(recognise) if recognise else None
        self._life, self._checked_s = Life(), -EVERY_S
        self._frozen: Fault | None = None

    def survey(self, frame: Frame) -> tuple[View, list[Look]]:
        return View(frame), []

    def update(self, view: View, surveyed: Seen, ask: Ask, trouble: Fault | None = None) -> Step:
        frame, room, reader = as_depth(view.frame), self._room, self._reader
        tracks = room.update(frame, self._watch.held)
        readings = (
            reader.update(frame.time_s, tracks, partial(room.cutout, frame)) if reader else None
        )
        if frame.time_s - self._checked_s >= EVERY_S:
            self._checked_s, self._frozen = frame.time_s, self._life.update(frame)
        fault = room.fault or self._frozen or trouble
        return self._watch.update(frame.time_s, frame.size, tracks, fault, readings)

    def accept_view(self, *, has_zones: bool) -> None:
        self._room.accept_view(has_zones=has_zones)


def pipeline_for(camera: Camera, recognise: Recognise | None = None) -> Pipeline:
    return (DepthPipeline if camera.is_depth else ColourPipeline)(camera, recognise)
