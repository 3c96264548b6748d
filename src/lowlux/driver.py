"""Feeds recorded frames to a pipeline, and runs its looks through the inference queue."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future

from lowlux.action.reading import Recognise
from lowlux.alarm.watch import Step
from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.frame import Frame
from lowlux.core.poses import Poses
from lowlux.pipeline import Pipeline
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.credence import least_score
from lowlux.track.survey import FRAMES_AHEAD

_Started = dict[Look, Future[Poses]]


def drive(
    camera: Camera,
    frames: Iterable[Frame],
    queue: InferenceQueue,
    recognise: Recognise | None = None,
) -> Iterator[tuple[Canvas | None, Step]]:
    """A step for each frame, and one without a frame for each gap long enough to report.

    If `frames` breaks off, those before the break are finished before the error is passed on.
    """
    pipeline = Pipeline(camera, recognise)
    waiting: deque[tuple[Canvas, _Started]] = deque()
    silent_after_s = max(camera.timers.camera_blind_s, 2) + 1e-3
    latest_s = 0.0

    def start(canvas: Canvas, looks: Sequence[Look]) -> _Started:
        return {look: queue.submit(canvas, look, least_score(canvas.view)) for look in looks}

    def results(started: _Started) -> dict[Look, Poses]:
        return {look: future.result() for look, future in started.items()}

    def judge(canvas: Canvas, survey: _Started) -> Step:
        surveyed = results(survey)
        return pipeline.update(canvas.view, surveyed, lambda looks: results(start(canvas, looks)))

    def finish(leave: int) -> Iterator[tuple[Canvas | None, Step]]:
        nonlocal latest_s
        while len(waiting) > leave:
            canvas, survey = waiting.popleft()
            if canvas.view.time_s > latest_s + silent_after_s:
                yield None, pipeline.tick(latest_s + silent_after_s)
            latest_s = canvas.view.time_s
            yield canvas, judge(canvas, survey)

    try:
        for frame in frames:
            view, looks = pipeline.survey(frame)
            canvas = Canvas(view, queue.enhancer)
            waiting.append((canvas, start(canvas, looks)))
            yield from finish(leave=FRAMES_AHEAD)
    except InputError:
        yield from finish(leave=0)
        raise
    yield from finish(leave=0)
