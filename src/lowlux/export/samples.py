"""What the pose network is really shown of some footage: whole pictures, close-ups, darkness."""

import threading
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lowlux.config.schema import Camera
from lowlux.core.arrays import Floats, Pixels
from lowlux.core.progress import Progress
from lowlux.driver import drive
from lowlux.light.enhancer import Enhancer
from lowlux.models.devices import open_device
from lowlux.models.runtime import Graph, Network
from lowlux.pose.queue import InferenceQueue
from lowlux.pose.yolo import Yolo
from lowlux.video.reader import VideoFile

CALIBRATING, CHECKING = 200, 300
STRETCH_S = 4.0  # these go to either side in turn, since neighbouring frames are nearly the same
EMPTY_WEIGHT = 0.1  # most footage shows nobody


@dataclass
class _Reservoir:
    """A weighted random choice, in the same memory however much is offered."""

    size: int
    kept: list[tuple[float, Pixels]] = field(default_factory=list)

    def offer(self, pixels: Pixels, weight: float) -> None:
        # Seeded by the picture, since threads offer them in any order.
        self.kept.append(
            (np.random.default_rng(zlib.crc32(pixels.data)).exponential() / weight, pixels)
        )
        self.kept.sort(key=lambda each: each[0])
        del self.kept[self.size :]


class _Tapped:
    def __init__(self, network: Network, into: _Reservoir) -> None:
        self._network, self.into, self._lock = network, into, threading.Lock()

    def run(self, pixels: Pixels, *settings: Floats) -> list[Floats]:
        outputs = self._network.run(pixels, *settings)
        with self._lock:
            self.into.offer(pixels, 1 if outputs[1].max() > 0 else EMPTY_WEIGHT)
        return outputs


def network_inputs(
    graph: Graph,
    videos: Sequence[Path],
    camera: Camera,
    progress: Progress,
) -> tuple[list[Pixels], list[Pixels]]:
    """Those to calibrate on, and those to check on."""
    runtime, sides = open_device(), (_Reservoir(CALIBRATING), _Reservoir(CHECKING))
    tap = _Tapped(runtime.load(graph), sides[0])
    queue = InferenceQueue(Yolo("yolo", tap), Enhancer(None, runtime), runtime.at_once)
    with closing(queue):
        for number, path in enumerate(videos):
            with VideoFile.of(path, camera) as video:
                for _, step in drive(camera, video, queue):
                    tap.into = sides[(number + int(step.time_s // STRETCH_S)) % 2]
                    progress(
                        number + min(step.time_s / (video.duration_s or np.inf), 1), len(videos)
                    )
    calibrating, checking = ([pixels for _, pixels in side.kept] for side in sides)
    return calibrating, checking
