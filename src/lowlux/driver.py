"""Feeds frames to a pipeline, and runs its looks through the inference queue."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

from lowlux.action.reading import Recognise
from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.frame import Frame
from lowlux.core.poses import Poses
from lowlux.health.fault import Fault
from lowlux.light.view import View
from lowlux.pipeline import Pipeline, pipeline_for
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.credence import least_score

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
    *,
    every_frame: bool = False,
) -> Iterator[tuple[Canvas | None, Step]]:
    """For recordings: a step for each frame that is analysed, and one without for each long gap.

    If `frames` breaks off, those before the break are finished before the error is passed on.

    Args:
        every_frame: Frames left out in the light or while dozing come too, with the step before.
    """
    driver, waiting = Driver(pipeline_for(camera, recognise), queue), deque[Begun]()
    silent_after_s = max(camera.timers.camera_blind_s, 2) + 1e-3
    latest_s, latest = 0.0, None

    def finish(*, everything: bool) -> Iterator[tuple[Canvas | None, Step]]:
        nonlocal latest_s, latest
        while len(waiting) > (0 if everything else driver.pipeline.lead):
            begun = waiting.popleft()
            if latest and begun.canvas.view.time_s > latest_s + silent_after_s:
                yield None, driver.pipeline.tick(latest_s + silent_after_s)
            latest_s, step = begun.canvas.view.time_s, driver.judge(begun)
            latest = begun.canvas.view.night, step
            yield begun.canvas, step

    try:
        for frame in frames:
            if driver.pipeline.wants(frame):
                waiting.append(driver.begin(frame))
                yield from finish(everything=False)
                continue
            latest_s = frame.time_s
            if every_frame and latest and (latest[0] is None or driver.pipeline.is_dozing):
                night, step = latest
                yield Canvas(View(frame, night), queue.enhancer), replace(step, changes=())
    except InputError:
        yield from finish(everything=True)
        raise
    yield from finish(everything=True)
