"""Feeds frames to a pipeline, and runs its looks through the inference queue."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from lowlux.action.reading import Recognise
from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.frame import Frame
from lowlux.core.poses import Poses
from lowlux.health.fault import Fault
from lowlux.pipeline import Pipeline
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.credence import least_score
from lowlux.track.survey import FRAMES_AHEAD

_Started = Mapping[Look, Future[Poses]]


@dataclass(frozen=True, eq=False)
class Begun:
    """A frame whose first looks are under way."""

    canvas: Canvas
    survey: _Started


@dataclass(frozen=True)
class Driver:
    """Each frame is begun and then judged, both in order."""

    pipeline: Pipeline
    queue: InferenceQueue

    def begin(self, frame: Frame) -> Begun:
        view, looks = self.pipeline.survey(frame)
        canvas = Canvas(view, self.queue.enhancer)
        return Begun(canvas, self._start(canvas, looks))

    def judge(self, begun: Begun, trouble: Fault | None = None) -> Step:
        canvas, surveyed = begun.canvas, _results(begun.survey)
        return self.pipeline.update(
            canvas.view, surveyed, lambda looks: _results(self._start(canvas, looks)), trouble
        )

    def _start(self, canvas: Canvas, looks: Sequence[Look]) -> _Started:
        return {look: self.queue.submit(canvas, look, least_score(canvas.view)) for look in looks}


def _results(started: _Started) -> dict[Look, Poses]:
    return {look: future.result() for look, future in started.items()}


def drive(
    camera: Camera,
    frames: Iterable[Frame],
    queue: InferenceQueue,
    recognise: Recognise | None = None,
) -> Iterator[tuple[Canvas | None, Step]]:
    """For recordings: a step for each frame, and one without for each gap long enough to report.

    If `frames` breaks off, those before the break are finished before the error is passed on.
    """
    driver, waiting = Driver(Pipeline(camera, recognise), queue), deque[Begun]()
    silent_after_s = max(camera.timers.camera_blind_s, 2) + 1e-3
    latest_s = 0.0

    def finish(leave: int) -> Iterator[tuple[Canvas | None, Step]]:
        nonlocal latest_s
        while len(waiting) > leave:
            begun = waiting.popleft()
            if begun.canvas.view.time_s > latest_s + silent_after_s:
                yield None, driver.pipeline.tick(latest_s + silent_after_s)
            latest_s = begun.canvas.view.time_s
            yield begun.canvas, driver.judge(begun)

    try:
        for frame in frames:
            waiting.append(driver.begin(frame))
            yield from finish(leave=FRAMES_AHEAD)
    except InputError:
        yield from finish(leave=0)
        raise
    yield from finish(leave=0)
