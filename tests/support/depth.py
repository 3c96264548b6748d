"""A room as a depth camera sees it, with furniture of boxes and people of balls."""

import math
from dataclasses import astuple, dataclass, replace

import av
import cv2
import numpy as np

from lowlux import DepthFrame

FIELD_OF_VIEW_DEG, WALL_M = 62, 5.5
BED = (0.5, 3.0, 0), (2.6, 4.0, 0.5)  # two corners: across, along and up


@dataclass(frozen=True)
class Stance:
    """Their feet are at x and y, `lift` above the floor. They lean towards `heading_deg`."""

    x: float = 0
    y: float = 3.4
    lean_deg: float = 0
    heading_deg: float = 180
    length: float = 1.7
    lift: float = 0
    girth: float = 0.17

    def but(self, **changes):
        return replace(self, **changes)

    def balls(self):
        lean, heading = math.radians(self.lean_deg), math.radians(self.heading_deg)
        axis = np.array([math.cos(heading), math.sin(heading), 0]) * math.sin(lean)
        axis[2] = math.cos(lean)
        reach = np.linspace(0, self.length - 2 * self.girth, 9)[:, None]
        return np.array([self.x, self.y, self.lift + self.girth]) + reach * axis


def at(keys, time_s):
    """Between (time, stance) keys. None before the first."""
    times_s, stances = zip(*keys, strict=True)
    values = np.array(list(map(astuple, stances))).T
    return (
        Stance(*(np.interp(time_s, times_s, v) for v in values)) if time_s >= times_s[0] else None
    )


class Sensor:
    def __init__(self, height_m=2.2, pitch_deg=22, size=(160, 120), boxes=(), has_floor=True):
        self._origin, self._rng = np.array([0, 0, height_m], np.float32), np.random.default_rng(0)
        step = 2 * math.tan(math.radians(FIELD_OF_VIEW_DEG / 2)) / size[0]
        right, down = np.meshgrid(*(step * (np.arange(n) - (n - 1) / 2) + 1e-6 for n in size))
        sin, cos = math.sin(math.radians(pitch_deg)), math.cos(math.radians(pitch_deg))
        self._rays = np.stack([right, cos - sin * down, -sin - cos * down], 2, dtype=np.float32)
        self._squares = (self._rays**2).sum(axis=2)
        floor = [((-20, -20, -1), (20, 20, 0))] * has_floor
        self._room = np.min([*map(self._box, [((-20, WALL_M, -9), (20, 9, 9)), *floor, *boxes])], 0)

    def metres(self, stances=(), boxes=()):
        depth = np.min([self._room, *map(self._box, boxes)], axis=0)
        for stance in filter(None, stances):
            for ball in (stance.balls() - self._origin).astype(np.float32):
                along = self._rays @ ball
                reach = along**2 - self._squares * (ball @ ball - stance.girth**2)
                hit = (reach > 0) & (along > 0)
                met = (along[hit] - np.sqrt(reach[hit])) / self._squares[hit]
                depth[hit] = np.minimum(depth[hit], met)
        depth[(depth > 9) | (self._rng.random(depth.shape, np.float32) < 0.02)] = 0
        return depth + 0.002 * depth**2 * self._rng.standard_normal(depth.shape, np.float32)

    def film(self, *people, seconds, fps=10, start_s=0, boxes=lambda _: ()):
        for time_s in np.arange(round(start_s * fps), round(seconds * fps)) / fps:
            stances = [at(keys, time_s) for keys in people]
            yield DepthFrame(round(float(time_s), 3), self.metres(stances, boxes(time_s)))

    def _box(self, corners):
        first, second = ((np.array(c, np.float32) - self._origin) / self._rays for c in corners)
        near, far = np.minimum(first, second).max(axis=2), np.maximum(first, second).min(axis=2)
        return np.where((near < far) & (near > 0), near, np.float32(np.inf))


HERE = Stance()
WALKS_IN = [(0, HERE.but(x=3.0)), (2, HERE)]


def falls(at_s=2.2, stance=HERE):
    return [
        (at_s, stance),
        (at_s + 0.45, stance.but(lean_deg=25)),
        (at_s + 0.9, stance.but(lean_deg=90)),
    ]


def millimetres(frames):
    return np.array([(1000 * frame.metres).round() for frame in frames], np.uint16)


def write_pictures(folder, levels, name="{}.png"):
    folder.mkdir(parents=True)
    for number, picture in enumerate(levels):
        cv2.imwrite(folder / name.format(number), picture)


def write_depth_video(path, levels, fps=10):
    """Without loss."""
    with av.open(path, "w") as file:
        stream = file.add_stream("ffv1", fps)
        stream.height, stream.width = levels[0].shape
        stream.pix_fmt = "gray16le" if levels[0].dtype == np.uint16 else "gray"
        for picture in levels:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format=stream.pix_fmt)))
        file.mux(stream.encode())
