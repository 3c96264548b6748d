"""Batches of labelled windows: from takes through random cameras, and from real clips."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from lowlux.action.clips import LONG_UNSEEN_S
from lowlux.action.trail import PRESENT, RATE, STEPS, Trail
from lowlux.core.actions import ACTIONS, FALL, LIE_DOWN, NONE
from lowlux.core.arrays import Flags, Floats, Indices
from lowlux.train.actions.augment import augmented, with_gaps
from lowlux.train.motion.cameras import FIXED, as_someone_else, film, with_vigour
from lowlux.train.motion.labelling import label_frames
from lowlux.train.motion.noise import as_sighted
from lowlux.train.motion.take import FPS, SHOULDERS, Take

TEMPO, VIGOUR = (0.8, 1.2), (0.4, 1.1)
GAITS = [ACTIONS.index(action) for action in ("walk", "run", "jump")]
SEEN_DESCENT_M = 0.3
LATELY_STEPS = 28
LOW_SHOULDERS_M, LOW_WEIGHT = 0.9, 5  # what is not a fall matters most near the floor


@dataclass(frozen=True, eq=False)
class Batch:
    """(n, STEPS, WIDTH) windows, and for each the (n, outputs) answers that count as right."""

    windows: Floats
    allowed: Flags

    @classmethod
    def joined(cls, parts: Sequence["Batch"]) -> "Batch":
        return cls(
            *(
                np.concatenate(each)
                for each in zip(*((p.windows, p.allowed) for p in parts), strict=True)
            )
        )

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, rows: Flags | Indices | slice) -> "Batch":
        return Batch(self.windows[rows], self.allowed[rows])


def _drawn(chances: Floats, count: int, rng: Generator) -> Indices:
    """`chances` are cumulative."""
    return np.asarray(np.searchsorted(chances, rng.random(count) * chances[-1]))


class TakeExamples:
    """Every window gets a new body, camera, tempo and noise.

    Args:
        shares: By action.
        aimed_early: The share of cameras that look at where the window begins, so that someone
            who moves is likely to leave the picture.
    """

    def __init__(
        self,
        takes: Sequence[Take],
        shares: Mapping[str, float],
        mounts: Sequence[float] = FIXED,
        aimed_early: float = 0.15,
    ) -> None:
        self._mounts, self._aimed_early = mounts, aimed_early
        labels = [label_frames(take) for take in takes]
        lengths = [len(take.joints) for take in takes]
        self._joints = np.concatenate([take.joints for take in takes])
        self._allowed = np.concatenate([each.allowed for each in labels])
        self._firsts = np.repeat(np.cumsum([0, *lengths[:-1]]), lengths)
        best = self._best = np.concatenate([each.best for each in labels])
        is_low = self._joints[:, SHOULDERS, 1].mean(axis=1) < LOW_SHOULDERS_M
        weights = np.where(is_low & (best == ACTIONS.index(NONE)), LOW_WEIGHT, 1.0)
        weights /= self._allowed.sum(axis=1) ** 0.5  # a clear answer teaches more
        weights /= np.repeat(lengths, lengths) ** 0.5  # a long take mostly repeats itself
        totals = np.bincount(best, weights, len(ACTIONS))
        self._chances = np.cumsum(
            weights / totals[best] * np.array([shares.get(a, 0) for a in ACTIONS])[best]
        )

    def draw(self, count: int, rng: Generator) -> Batch:
        """Up to `count`: those in which the camera missed the person are left out."""
        ends = _drawn(self._chances, count, rng)
        back = np.arange(STEPS)[::-1] * FPS / RATE * rng.uniform(*TEMPO, (count, 1))
        frames, firsts = ends[:, None] - back, self._firsts[ends, None]
        has_begun, frames = frames >= firsts, np.maximum(frames, firsts)
        earlier = frames.astype(int)
        later, share = np.minimum(earlier + 1, ends[:, None]), (frames % 1).astype(np.float32)
        joints = self._joints[earlier]
        joints = as_someone_else(
            joints + (self._joints[later] - joints) * share[..., None, None], rng
        )
        if (afoot := np.isin(self._best[ends], GAITS)).any():
            joints[afoot] = with_vigour(joints[afoot], rng.uniform(*VIGOUR, afoot.sum()))
        earliest = np.where(rng.random(count) < self._aimed_early, 0, STEPS // 2)
        anchor = joints[np.arange(count), rng.integers(earliest, earliest + STEPS // 2)]
        views = film(joints, anchor, rng, self._mounts)
        windows = with_gaps(as_sighted(views, rng) * has_begun[..., None], rng)

        # Of someone who was first seen down, nothing says how they got there.
        present, shoulders = windows[..., PRESENT] > 0, joints[:, :, SHOULDERS, 1].mean(axis=2)
        higher = (present & (shoulders > shoulders[:, -1:] + SEEN_DESCENT_M)).any(axis=1)
        allowed, descents = self._allowed[ends], [ACTIONS.index(FALL), ACTIONS.index(LIE_DOWN)]
        untold = allowed[:, descents].any(axis=1) & ~higher
        allowed[untold, ACTIONS.index(FALL)], allowed[untold, ACTIONS.index(NONE)] = False, True
        return Batch(windows, allowed)[present[:, -LATELY_STEPS:].sum(axis=1) >= 2]


@dataclass(frozen=True, eq=False)
class Stretch:
    """Windows that end within `ends_s` of a trail, played at one of the `tempos`, show `allowed`.

    Stretches of one `group` share their chance of being drawn.
    """

    trail: Trail
    ends_s: tuple[float, float]
    allowed: Flags
    group: str
    tempos: tuple[float, float] = TEMPO

    def window(self, rng: Generator) -> Floats:
        end_s = rng.uniform(*self.ends_s)
        (seen_s,) = self.trail.last_seen_s(np.array([end_s]))
        end_s = end_s if end_s - seen_s < LONG_UNSEEN_S else seen_s
        return self.trail.window(end_s, rng.uniform(*self.tempos))


class ClipExamples:
    def __init__(
        self, stretches: Sequence[Stretch], shares: Mapping[str, float] | None = None
    ) -> None:
        """`shares` are by group, and equal if unsaid."""
        self._stretches, sizes = stretches, Counter(stretch.group for stretch in stretches)
        weights = [(shares or {}).get(each.group, 1) / sizes[each.group] for each in stretches]
        self._chances = np.cumsum(weights)

    def draw(self, count: int, rng: Generator) -> Batch:
        chosen = [self._stretches[index] for index in _drawn(self._chances, count, rng)]
        windows = [s.window(rng) for s in chosen]
        return Batch(augmented(np.array(windows), rng), np.array([s.allowed for s in chosen]))
