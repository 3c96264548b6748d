"""The one person whom a clip is about."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from lowlux.action.trail import Trail, row_of
from lowlux.core.geometry import area, gap
from lowlux.core.track import Track

FAINT_WEIGHT = 0.1  # of a sighting without a skeleton, or of someone not confirmed
NEAR = 1.0  # torsos
SAME_BODY_S = 1.5

Sightings = tuple[float, tuple[int, int], Sequence[Track]]  # the time, the picture's size, tracks


def subject_trail(frames: Iterable[Sightings]) -> Trail:
    """Of whoever is seen largest and longest, and of the tracks that they had before and after."""
    seen = [(t, size, [k for k in tracks if k.last_seen_s == t]) for t, size, tracks in frames]
    weights: Counter[int] = Counter()
    for track in (track for _, _, tracks in seen for track in tracks):
        clear = track.confirmed and track.keypoints is not None
        weights[track.id] += round(math.sqrt(area(track.box)) * (1 if clear else FAINT_WEIGHT))
    confirmed = {track.id for _, _, tracks in seen for track in tracks if track.confirmed}
    if not weights:
        return Trail.of([])
    main = max(confirmed or weights, key=weights.__getitem__)
    first = next(i for i, (_, _, tracks) in enumerate(seen) if any(t.id == main for t in tracks))
    earlier, later = _follow(seen[first::-1], main, weights), _follow(seen[first:], main, weights)
    return Trail.of([(t.last_seen_s, row_of(t, size)) for size, t in earlier[:0:-1] + later])


def _follow(
    frames: Sequence[Sightings], main: int, weights: Counter[int]
) -> list[tuple[tuple[int, int], Track]]:
    """In the order given. The first frame has the main track."""
    found: list[tuple[tuple[int, int], Track]] = []
    for _, size, tracks in frames:
        candidates = [t for t in tracks if t.id == main or (found and _continues(found[-1][1], t))]
        if candidates:
            best = max(candidates, key=lambda track: (track.id == main, weights[track.id]))
            found.append((size, best))
    return found


def _continues(last: Track, track: Track) -> bool:
    soon = abs(track.last_seen_s - last.last_seen_s) < SAME_BODY_S
    near = gap(last.box[None], track.box[None])[0, 0] < NEAR * last.torso
    return track.id == last.id or bool(soon and near)
