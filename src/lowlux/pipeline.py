"""One camera's frames in, its events out."""

from lowlux.alarm.watch import Step, Watch
from lowlux.config.schema import Camera
from lowlux.core.frame import Frame
from lowlux.light.meter import Meter
from lowlux.pose.look import Look
from lowlux.track.finder import Ask, Finder, Seen
from lowlux.track.survey import Survey
from lowlux.track.tracker import Tracker


class Pipeline:
    """It does no I/O, reads no clock and runs no network: it asks its driver for inference.

    For each frame in order, the driver calls `survey`, runs those looks, and calls `update`.
    Surveys may run up to `FRAMES_AHEAD` frames ahead of updates; that changes no result.
    """

    def __init__(self, camera: Camera) -> None:
        self._survey = Survey()
        self._meter = Meter()
        self._finder = Finder()
        self._tracker = Tracker()
        self._watch = Watch(camera)

    def survey(self, frame: Frame) -> list[Look]:
        return self._survey.looks(frame)

    def update(self, frame: Frame, surveyed: Seen, ask: Ask) -> Step:
        """`ask` runs further looks at this frame, and returns what each found."""
        watch = self._watch
        poses = self._finder.find(frame, surveyed, ask, self._tracker.people, watch.suspects)
        tracks = self._tracker.update(frame.time_s, poses, watch.held)
        step = watch.update(frame.time_s, frame.size, tracks, self._meter.update(frame))
        self._survey.advise(settled=self._finder.are_settled(self._tracker.people, watch.down))
        return step

    def tick(self, time_s: float) -> Step:
        """Tells the time when no frame has come."""
        return self._watch.tick(time_s)
