"""Whether a model folder sees better than the stock model, on what was set aside."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lowlux.core.arrays import Floats
from lowlux.core.errors import ModelError
from lowlux.core.frame import Frame
from lowlux.core.geometry import iou
from lowlux.core.light_steps import DEFAULT_STEPS
from lowlux.core.poses import Poses
from lowlux.core.progress import Progress, ProgressBar
from lowlux.evaluate.pose import score_poses
from lowlux.light.stage import STILL_SIDE, tone_of
from lowlux.light.view import Night, View
from lowlux.models.devices import open_device
from lowlux.models.trained import write_folder
from lowlux.pose.canvas import Canvas
from lowlux.pose.look import Look
from lowlux.pose.queue import InferenceQueue
from lowlux.track.sightings import merge
from lowlux.track.survey import VIDEO_SIDE
from lowlux.train.adapt.examples import LYING_DEG, as_filmed, as_sent
from lowlux.train.adapt.material import Material
from lowlux.train.adapt.student import Student
from lowlux.train.pictures.photo import Photo, as_labels, evenly, rotation
from lowlux.train.synthesis.fast import fast
from lowlux.train.synthesis.reference import Reference

MOST_CHECKED = 50
LEAST_SCORE, FOUND, KEPT = 0.01, 0.5, 0.25
LEAST_KEPT, LEAST_REAL_PEOPLE = 0.85, 10


@dataclass(frozen=True)
class Sight:
    """Keypoint AP in synthetic darkness, and the people found in each real reference."""

    upright: float
    lying: float
    real: list[Poses]

    @property
    def found(self) -> int:
        return sum(int((poses.scores >= FOUND).sum()) for poses in self.real)


@dataclass(frozen=True)
class Comparison:
    before: Sight
    after: Sight
    photos: int

    @property
    def kept(self) -> int:
        """Of those whom the stock model finds. Synthetic darkness alone could flatter."""
        pairs = zip(self.before.real, self.after.real, strict=True)
        overlaps = (iou(a.boxes[a.scores >= FOUND], b.boxes[b.scores >= KEPT]) for a, b in pairs)
        return sum(int((each > 0.5).any(axis=1).sum()) for each in overlaps)

    @property
    def failing(self) -> str | None:
        if self.after.upright <= self.before.upright:  # also if neither finds anyone
            return "upright people"
        if self.after.lying < self.before.lying:
            return "lying people"
        found = self.before.found
        # One that is less sure of real people loses falls, however well it places their joints.
        is_worse = self.kept < LEAST_KEPT * found or self.after.found < found
        return "the real footage" if found >= LEAST_REAL_PEOPLE and is_worse else None

    @property
    def words(self) -> str:
        before, after = self.before, self.after
        verdict = f" It FAILS the check on {self.failing}." if self.failing else ""
        return (
            f"On {self.photos} pictures that were set aside and darkened, keypoint AP went from "
            f"{before.upright} to {after.upright}, and from {before.lying} to {after.lying} with "
            f"their people laid down. In {len(before.real)} real dark ones it finds {after.found} "
            f"people, with {self.kept} of the stock model's {before.found}.{verdict}"
        )

    def insist(self, advice: str) -> None:
        if self.failing:
            raise ModelError(
                "it sees no better than the stock model, so no model was written. "
                f"{self.words} {advice}"
            )


def checked(
    student: Student, aside: Material, scratch: Path, bar: ProgressBar
) -> tuple[dict[str, bytes], Comparison]:
    """Its graphs, and how those very graphs do."""
    with bar("checking") as progress, TemporaryDirectory(dir=scratch) as candidate:
        write_folder(Path(candidate), graphs := student.graphs(), "")
        return graphs, compare(Path(candidate), aside.photos, aside.references, progress)


def compare(
    folder: Path, photos: Sequence[Photo], references: Sequence[Reference], progress: Progress
) -> Comparison:
    """The darkness is the fast synthesis, whichever was trained on, since it takes no time."""
    rng, runtime = np.random.default_rng(0), open_device()
    photos, references = evenly(photos, MOST_CHECKED), evenly(references, MOST_CHECKED)
    side = VIDEO_SIDE if all(each.is_video for each in references) else STILL_SIDE
    cases: tuple[list[tuple[Photo, Floats, int]], ...] = [], []
    for number, photo in enumerate(photos):
        reference, way = references[number % len(references)], int(rng.choice([-1, 1]))
        for listed, degrees in zip(cases, (0, way * rng.uniform(*LYING_DEG)), strict=True):
            shown = as_filmed(_turned(photo, degrees, side), reference, rng)
            dark = as_sent(fast(shown.pixels, reference, rng), reference)
            listed.append((shown, dark, -way % 4 if degrees else 0))

    def sight(pose: str, done: int) -> Sight:
        with closing(InferenceQueue.on(runtime, pose)) as queue:
            scores = []
            for kind, listed in enumerate(cases):
                progress(done + kind, 4)
                found = {as_labels(p): _find(queue, dark, side, turns) for p, dark, turns in listed}
                scores.append(score_poses(found).ap or 0.0)
            real = [_find(queue, each.picture, side, 0) for each in references]
            return Sight(scores[0], scores[1], real)

    return Comparison(sight("yolo", 0), sight(str(folder), 2), len(photos))


def _turned(photo: Photo, degrees: float, side: int) -> Photo:
    size, turn = np.array(photo.pixels.shape[1::-1]), math.radians(degrees)
    zoom = min(side / size.max(), 1)
    axes = zoom * rotation(turn)
    width, height = (max(round(zoom * n), 1) for n in (size[::-1] if degrees else size))
    shift = np.array([width, height]) / 2 - axes @ size / 2
    return photo.warped(np.column_stack([axes, shift]), (width, height))


def _find(queue: InferenceQueue, dark: Floats, side: int, turns: int) -> Poses:
    """Plainly, and turned as the second look would turn someone lying."""
    frame = Frame(0, np.broadcast_to(dark, (*dark.shape[:2], 3)).astype(np.uint8))
    reduced = dark[..., 0] if dark.shape[2] == 1 else dark
    night = Night(reduced, 1, tone_of(reduced), 0, DEFAULT_STEPS)
    canvas, whole = Canvas(View(frame, night), queue.enhancer, side), Look.whole(frame.size, side)
    looks = [replace(whole, size=(side, side), turns=n) for n in {0, turns}]
    found = [each.result() for each in [queue.submit(canvas, look, LEAST_SCORE) for look in looks]]
    return merge(found) if turns else found[0]
