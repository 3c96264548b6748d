"""The person whom a depth clip is about, and one label for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from lowlux.action.clips import Classification, classified
from lowlux.core.depth_frame import as_depth
from lowlux.core.frame import Frame
from lowlux.depth.recogniser import DepthRecogniser
from lowlux.depth.room import Room
from lowlux.depth.window import WINDOW_S, Cutout, window_features

WHOLE_UP_TO_S = 4.0
LEAST_SIGHTINGS = 3


def subject_cutouts(frames: Iterable[Frame], field_of_view_deg: float | None) -> list[Cutout]:
    """Of whoever is seen largest and longest, if anyone is. They need not have moved about."""
    room, sizes = Room(field_of_view_deg), Counter[int]()
    cutouts: dict[int, list[Cutout]] = defaultdict(list)
    for frame in map(as_depth, frames):
        for track in room.update(frame):
            if track.last_seen_s == frame.time_s and (track.confirmed or room.is_large(track.id)):
                cutouts[track.id].append(cutout := room.cutout(frame, track.id))
                sizes[track.id] += int(np.count_nonzero(cutout.metres))
    found = cutouts[max(sizes, key=sizes.__getitem__)] if sizes else []
    return found if len(found) >= LEAST_SIGHTINGS else []


def clip_windows(cutouts: Sequence[Cutout]) -> list[Sequence[Cutout]]:
    """A short clip is one window. Those of a longer one overlap by half."""
    times_s = np.array([cutout.time_s for cutout in cutouts])
    if not cutouts or (length_s := times_s[-1] - times_s[0]) <= WHOLE_UP_TO_S:
        return [cutouts] if cutouts else []
    starts_s = np.linspace(times_s[0], times_s[-1] - WINDOW_S, round(2 * length_s / WINDOW_S) - 1)
    spans = np.searchsorted(times_s, [starts_s - 1e-6, starts_s + WINDOW_S + 1e-6]).T.tolist()
    return [cutouts[first:last] for first, last in spans if last > first]


def classify_cutouts(cutouts: Sequence[Cutout], model: DepthRecogniser) -> Classification:
    logits = [model.logits(window_features(window)) for window in clip_windows(cutouts)]
    return classified(np.array(logits), model.actions, model.actions)
