"""The Python API: events and actions in videos, and people in pictures."""

import logging
import os
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from lowlux.action.clips import Classification, classify_trail
from lowlux.action.reading import Recognise
from lowlux.action.recogniser import Recogniser
from lowlux.action.subject import subject_trail
from lowlux.action.trail import Trail
from lowlux.catalogue import Catalogue
from lowlux.config.schema import Camera
from lowlux.core.arrays import Pixels
from lowlux.core.errors import ConfigError, InputError
from lowlux.core.event import Event
from lowlux.core.frame import Frame
from lowlux.core.light_steps import DEFAULT_STEPS, read_steps
from lowlux.core.poses import Poses
from lowlux.core.progress import Progress
from lowlux.core.stock import NO_POSE
from lowlux.depth.clips import classify_cutouts, subject_cutouts
from lowlux.driver import Driver, drive
from lowlux.light.stage import STILL_SIDE, still_view
from lowlux.models.devices import FILE_SHAPES, open_device
from lowlux.models.trained import is_for_depth
from lowlux.pipeline import pipeline_for
from lowlux.pose.canvas import Canvas
from lowlux.pose.estimator import NEEDS_POSE, identity_of
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.render.recording import Recording
from lowlux.track.closeups import CLOSEUP_SIDE, NIGHT_CLOSEUP_SIDE, SMALL_CLOSEUP_SIDE
from lowlux.video.footage import Footage, depth_clip, open_footage
from lowlux.video.still import read_still

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


class Analyzer:
    """Holds a pose model for any number of files. Several threads may share one.

    Args:
        pose: `yolo`, `blazepose` or a model folder, for cameras that name none of their own. By
            default `yolo`, or `blazepose` where that cannot be had. A folder's denoiser and
            recogniser come with it. `none` will do for depth cameras.
        light_model: A folder that `lowlux train light` wrote, in place of any other.
        device: `cpu` by default. One of OpenVINO's, such as `gpu`; or `cuda`, `cuda:1` and so on.
        most_shapes: How many input sizes stay compiled. Each costs memory.
    """

    def __init__(
        self,
        pose: PathLike | None = None,
        light_model: PathLike | None = None,
        device: str | None = None,
        *,
        most_shapes: int = FILE_SHAPES,
    ) -> None:
        self._light = None if light_model is None else Path(light_model)
        self._load = partial(InferenceQueue.on, open_device(device, most_shapes))
        self._queue = self._load(None if pose is None else os.fspath(pose), self._light)
        self._queues = {(self.pose, self._light): self._queue}
        self._catalogue = Catalogue()
        self._loading = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for queue in self._queues.values():
            queue.close()

    @property
    def pose(self) -> str:
        """The name of the model in use."""
        return self._queue.estimator.name

    @property
    def identity(self) -> str:
        """The same for the same pose model, also where a folder was made anew."""
        return identity_of(self.pose)

    @property
    def at_once(self) -> int:
        """How many cameras' frames it takes to keep the device busy."""
        return self._queue.at_once

    def events(
        self,
        video: PathLike,
        camera: Camera | None = None,
        *,
        render: PathLike | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Event]:
        """Each event once, in the order raised, when it has ended or the video has.

        Args:
            camera: Zones and settings.
            render: A file for the annotated video.
            progress: Called per frame with the seconds done, and the total if it is known.

        Raises:
            InputError: The video is unreadable or breaks off, or `render` cannot be written.
                All the events that could be found are yielded first.
        """
        camera = camera or Camera()
        with open_footage(Path(video), camera) as file:
            if render is not None and Path(render).resolve() == Path(video).resolve():
                raise InputError(f"{render}: the annotated video would overwrite its source")
            frames = _reporting(file, progress) if progress else file
            yield from self.events_in(frames, camera, render=render)

    def events_in(
        self,
        frames: Iterable[Frame],
        camera: Camera | None = None,
        *,
        render: PathLike | None = None,
    ) -> Iterator[Event]:
        """As `events`, for frames of one size from any source, in order of time."""
        camera = camera or Camera()
        recording = None if render is None else Recording(Path(render), camera.zones)
        waiting: dict[int, Event] = {}
        problems: list[InputError] = []
        faults = Counter[str | None]()
        try:
            (camera, recognise), shown = self._with_models(camera), recording is not None
            queue = self._queue_for(camera)
            for canvas, step in drive(camera, frames, queue, recognise, every_frame=shown):
                if recording and canvas:
                    recording.add(canvas.shown(), step)
                faults[step.fault.words if step.fault else None] += 1
                waiting |= {event.id: event for event in step.changes}
                while waiting and waiting[first := next(iter(waiting))].end_s is not None:
                    yield waiting.pop(first)
        except InputError as error:
            problems.append(error)
        finally:
            if recording:
                recording.close()
        yield from waiting.values()
        # A wrong unit or mounting must not pass for a clip in which nobody fell.
        if camera.is_depth and faults and (words := faults.most_common(1)[0][0]):
            log.warning("In most of a clip the camera counts as %s. Is unit_mm right?", words)
        if recording and recording.error:
            problems.append(recording.error)
        if problems:
            raise InputError("\n".join(map(str, problems)))

    def classify(
        self, clip: PathLike, model: PathLike | None = None, camera: Camera | None = None
    ) -> Classification:
        """The action of a clip's main person, by `model`, or the camera's, or the shipped one.

        With a depth model, the clip is read as depth.
        """
        camera = camera or Camera()
        folder = camera.action_model if model is None else Path(model)
        if folder and is_for_depth(folder):
            recogniser = self._catalogue.depth_recogniser(folder)
            cutouts = subject_cutouts(depth_clip(Path(clip), camera), camera.field_of_view)
            return classify_cutouts(cutouts, recogniser)
        if camera.is_depth:
            raise ConfigError("no model for depth ships; name one that `lowlux train depth` wrote")
        skeletal = self._catalogue.recogniser(folder, self._queue_for(camera).estimator.name)
        with open_footage(Path(clip), camera) as frames:
            return classify_trail(self.trail_in(frames, camera), skeletal)

    def trail_in(self, frames: Iterable[Frame], camera: Camera | None = None) -> Trail:
        """The sightings of the main person, as the recogniser gets them. It has no part in that."""
        camera = (camera or Camera()).model_copy(update={"economy": False})
        return subject_trail(
            (step.time_s, canvas.view.size, (*step.tracks, *step.others))
            for canvas, step in drive(camera, frames, self._queue_for(camera))
            if canvas
        )

    def recogniser(self, model: PathLike | None = None) -> Recogniser:
        """That of a model folder, or of the pose model's, or the shipped one. Loaded once each."""
        return self._catalogue.recogniser(None if model is None else Path(model), self.pose)

    def warm_up(self) -> None:
        """Compiles the close-ups now, and not in the middle of the first fall."""
        picture = np.zeros((CLOSEUP_SIDE, CLOSEUP_SIDE, 3), np.uint8)
        for size in (CLOSEUP_SIDE, NIGHT_CLOSEUP_SIDE, SMALL_CLOSEUP_SIDE):
            for queue in list(self._queues.values()):
                estimator = queue.at_night if size == NIGHT_CLOSEUP_SIDE else queue.estimator
                if estimator.name != NO_POSE:
                    estimator.find(picture, Look.whole((CLOSEUP_SIDE, CLOSEUP_SIDE), size), 1)

    def driver(self, camera: Camera) -> Driver:
        """A new pipeline on these models, for frames that come one at a time."""
        return Driver(pipeline_for(*self._with_models(camera)), self._queue_for(camera))

    def _queue_for(self, camera: Camera) -> InferenceQueue:
        models = camera.pose or self.pose, self._light or camera.light_model
        with self._loading:
            if models not in self._queues:
                self._queues[models] = self._load(*models)
            return self._queues[models]

    def _with_models(self, camera: Camera) -> tuple[Camera, Recognise | None]:
        pose = self._queue_for(camera).estimator.name
        if pose == NO_POSE and not camera.is_depth:
            raise ConfigError(NEEDS_POSE)
        return self._catalogue.for_camera(camera, pose)

    def poses(
        self, image: PathLike, min_score: float = 0.25, light: str | Collection[str] = DEFAULT_STEPS
    ) -> Poses:
        """Everyone in a still picture, the surest first. `light` is as a camera's setting."""
        return self.poses_in(read_still(Path(image)), min_score, light)

    def poses_in(
        self, pixels: Pixels, min_score: float = 0.25, light: str | Collection[str] = DEFAULT_STEPS
    ) -> Poses:
        """As `poses`, for an RGB array."""
        view = still_view(pixels, read_steps(light))
        look = Look.whole(view.size, STILL_SIDE)
        # One square input serves every picture; each other shape would be compiled anew.
        square = Look(look.centre, look.zoom, (STILL_SIDE, STILL_SIDE))
        canvas = Canvas(view, self._queue.enhancer, STILL_SIDE)
        return self._queue.submit(canvas, square, min_score).result()


def _reporting(file: Footage, progress: Progress) -> Iterator[Frame]:
    for frame in file:
        progress(frame.time_s, file.duration_s)
        yield frame


def analyze(
    video: PathLike,
    camera: Camera | None = None,
    *,
    pose: str | None = None,
    render: PathLike | None = None,
) -> Iterator[Event]:
    """The events in one video. For several, one `Analyzer` saves loading the model each time."""
    camera = camera or Camera()
    if pose and not camera.is_depth:  # as --pose does
        camera = camera.model_copy(update={"pose": None})
    with Analyzer(NO_POSE if camera.is_depth else pose or camera.pose) as analyzer:
        yield from analyzer.events(video, camera, render=render)
