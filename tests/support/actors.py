"""Stick figures that act out scenes, for testing the stages after the pose model."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from lowlux import Camera, Poses, Timers, Zone
from lowlux.action.trail import Trail, row_of
from lowlux.alarm.watch import Watch
from lowlux.core.track import Track
from lowlux.track.tracker import Tracker

PICTURE = (1000, 600)
TORSO = 60

# Seen from the side, in torsos above and ahead of the feet: head, shoulder, hip, knee, ankle.
SHAPES = {
    "stand": [(0, 3.1), (0, 2.7), (0, 1.7), (0, 0.9), (0, 0.1)],
    "bend": [(1.3, 1.4), (0.9, 1.6), (-0.1, 1.7), (0, 0.9), (0, 0.1)],
    "squat": [(0.4, 1.8), (0.2, 1.45), (-0.3, 0.6), (0.45, 0.8), (0, 0.1)],
    "kneel": [(0.7, 2.3), (0.7, 1.9), (0.7, 0.9), (0.8, 0.1), (0, 0.1)],
    "chair": [(-0.8, 2.3), (-0.8, 1.9), (-0.8, 0.9), (0, 0.9), (0, 0.1)],
    "all fours": [(2.2, 1.2), (1.8, 1.1), (0.8, 0.9), (0.8, 0.1), (0, 0.1)],
    "floor": [(-1.7, 1.6), (-1.7, 1.2), (-1.6, 0.2), (-0.8, 0.3), (0, 0.1)],
    "lie": [(-3.0, 0.2), (-2.6, 0.2), (-1.6, 0.2), (-0.8, 0.2), (0, 0.1)],
    "lie away": [(0, 0.9), (0, 0.8), (0, 0.5), (0, 0.3), (0, 0.1)],
}


@dataclass(frozen=True)
class Key:
    """The figure's shape and the place of its feet at one time. It moves evenly between keys."""

    time_s: float
    shape: str
    x: float = 500
    y: float = 500


def skeleton(parts):
    head, shoulder, hip, knee, ankle = parts
    elbow, wrist = (2 * shoulder + hip) / 3, (shoulder + 2 * hip) / 3
    pairs = (head, head, shoulder, elbow, wrist, hip, knee, ankle)
    points = [head, *(part + side for part in pairs for side in ((6, 0), (-6, 0)))]
    return np.column_stack([points, np.full(17, 0.9)])


def standing_skeleton(x=500, y=500):
    return skeleton(np.array(SHAPES["stand"]) * (TORSO, -TORSO) + (x, y))


def actor(*keys, unseen=()):
    """A function from time to the figure's poses. `unseen` holds (from, until) times."""
    keys = [Key(*key) for key in keys]
    times = [key.time_s for key in keys]
    parts = np.array([np.array(SHAPES[k.shape]) * (TORSO, -TORSO) + (k.x, k.y) for k in keys])

    def poses_at(time_s):
        if time_s < times[0] or any(start <= time_s < end for start, end in unseen):
            return Poses.empty()
        now = [np.interp(time_s, times, values) for values in parts.reshape(len(keys), -1).T]
        joints = skeleton(np.reshape(now, (5, 2)))
        points = joints[:, :2]
        joints[((points < 0) | (points > PICTURE)).any(axis=1), 2] = 0
        if not joints[:, 2].any():
            return Poses.empty()
        box = np.concatenate([points.min(axis=0) - 12, points.max(axis=0) + 12])
        return Poses(box.clip(0, PICTURE * 2)[None], np.array([0.85]), joints[None])

    return poses_at


def rectangle(kind, left, top, right, bottom):
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) / PICTURE
    return Zone(kind=kind, points=corners.tolist())


@dataclass
class Stage:
    """Runs actors through the real tracker and alarms, with a little jitter on their joints."""

    zones: dict = field(default_factory=dict)
    timers: Timers = field(default_factory=Timers)
    fps: float = 10
    renumber_at_s: tuple = ()
    recognise: Callable | None = None
    settings: dict = field(default_factory=dict)

    def run(self, seconds, *actors):
        self.tracker = Tracker()
        self.watch = Watch(
            Camera(zones=self.zones, timers=self.timers, **self.settings), self.recognise
        )
        jitter, events, renumber = np.random.default_rng(0), {}, list(self.renumber_at_s)
        for time_s in np.arange(0, seconds, 1 / self.fps).tolist():
            if renumber and time_s >= renumber[0]:
                renumber.pop(0)
                self.tracker.people = []
            poses = Poses.joined([poses_at(time_s) for poses_at in actors])
            noise = jitter.normal(0, (2, 2, 0), poses.keypoints.shape)
            poses = replace(poses, keypoints=poses.keypoints + noise)
            tracks = self.tracker.update(time_s, poses, self.watch.held)
            self.step = self.watch.update(time_s, PICTURE, tracks)
            events |= {event.id: event for event in self.step.changes}
        return list(events.values())


def kinds(events):
    return [event.kind for event in events]


def trail_of(poses_at, times_s):
    """An actor's exact sightings, with no tracker in between."""
    seen = [(time_s, poses_at(time_s)) for time_s in times_s]
    tracks = [Track(1, p.boxes[0], p.keypoints[0], 1, TORSO, 0, t) for t, p in seen if len(p)]
    return Trail.of([(track.last_seen_s, row_of(track, PICTURE)) for track in tracks])
