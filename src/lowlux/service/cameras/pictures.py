"""What people get to see of a camera. With `privacy`, no pixel of its own leaves this module."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from lowlux.alarm.watch import Step
from lowlux.config.schema import Zone
from lowlux.core.arrays import Pixels
from lowlux.core.frame import Frame
from lowlux.pose.canvas import Canvas
from lowlux.render.overlay import annotate

SNAPSHOT_SIDE, CLIP_SIDE = 960, 640
QUALITY = 75
BLANK_LEVEL = 24
REEL_S = 45.0  # `person_down` is raised 30 s after it began

Reeled = tuple[float, bytes]


@dataclass(frozen=True, eq=False)
class Scene:
    """An analysed frame."""

    canvas: Canvas
    step: Step
    zones: Mapping[str, Zone]
    private: bool

    def snapshot(self) -> bytes:
        """With zones, skeletons and alarms. A dark frame is shown as the pose model sees it."""
        frame = self._blank() if self.private else self.canvas.shown()
        return _jpeg(annotate(frame, self.step, self.zones).pixels, SNAPSHOT_SIDE)

    def plain(self) -> bytes:
        """With nothing drawn on it, for clips. It runs no network."""
        view = self.canvas.view
        if self.private:
            pixels = annotate(self._blank(), replace(self.step, open_events=()), {}).pixels
        elif view.night:
            brightened = view.night.brighten(view.night.reduced)
            pixels = np.asarray(cv2.cvtColor(brightened, cv2.COLOR_GRAY2RGB), np.uint8)
        else:
            pixels = view.frame.pixels
        return _jpeg(pixels, CLIP_SIDE)

    def _blank(self) -> Frame:
        frame = self.canvas.view.frame
        return Frame(frame.time_s, np.full_like(frame.pixels, BLANK_LEVEL))


class Reel:
    """The last while of one camera, as JPEGs."""

    def __init__(self) -> None:
        self._pictures: deque[Reeled] = deque()

    def add(self, scene: Scene) -> None:
        self._pictures.append((scene.step.time_s, scene.plain()))
        while self._pictures[0][0] < scene.step.time_s - REEL_S:
            self._pictures.popleft()

    def since(self, time_s: float) -> list[Reeled]:
        return [each for each in self._pictures if each[0] >= time_s]


def unreeled(pictures: Sequence[Reeled]) -> Iterator[Frame]:
    """All at one size, from time zero."""
    size = None
    for time_s, jpeg in pictures:
        pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        assert pixels is not None
        size = size or pixels.shape[1::-1]
        yield Frame(time_s - pictures[0][0], np.asarray(cv2.resize(pixels, size), np.uint8))


def _jpeg(pixels: Pixels, side: int) -> bytes:
    zoom = min(side / max(pixels.shape), 1)
    size = [max(round(length * zoom), 1) for length in pixels.shape[1::-1]]
    small = cv2.cvtColor(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
