"""The second sense: a person's shape against the background, for when no skeleton is found."""

from collections.abc import Sequence

import cv2
import numpy as np

from lowlux.core.arrays import Flags, Floats
from lowlux.core.geometry import centre, edges_touched, intersection, sides
from lowlux.core.skeleton import BONES, SEEN
from lowlux.core.track import Silhouette
from lowlux.light.view import View
from lowlux.track.background import Background
from lowlux.track.fixtures import LIMB_WIDTH, STIRRED, Fixtures
from lowlux.track.motion import Motion
from lowlux.track.person import MAX_SPEED, SURE_ENOUGH, Person
from lowlux.track.shapes import (
    BLURRED_BODY,
    WHOLE_BODY,
    choose_shape,
    left_behind,
    measure_shape,
    remains,
    upright_shapes,
)

# In torsos.
SEARCH, REACH, REACH_PER_SECOND = 3.0, 0.3, 1.5
VACATED_REACH = 1.5
SUDDEN_DROP = 0.7
FLOOR_AROUND = np.array([-3.3, -1.2, 3.3, 2.0])  # a box, from the feet
LOW_SHAPE = 0.75  # width over height
MOVING_S, FALLING_S = 0.35, 0.75
MOVING_WEIGHT = 2.0
TRAIL = 0.08  # of a box
COVERED = 0.25  # of a box
FAINT = 0.7  # of the difference that makes foreground
LIT_UP = 0.65  # the share of a figure's surroundings that differs when only the light has changed
YOUNG_S = 4.0  # a background of this age may still hold people who have moved on
GROW = np.ones((3, 3), np.uint8)
_BONES = np.array(BONES)


class Silhouettes:
    """Takes and gives picture pixels. Per frame: `compare`, any number of `find`, then `learn`."""

    def __init__(self, motion: Motion) -> None:
        self.background, self.fixtures = Background(), Fixtures()
        self._motion = motion
        self._block, self._time_s = 1, 0.0
        self._vacated: Flags = np.zeros((0, 0), bool)
        self._alike_s: Floats = np.zeros((0, 0))  # when each pixel last matched the room
        self._is_dark = False

    def compare(self, view: View) -> None:
        self._block, self._time_s = view.frame.thumbnail_block, view.time_s
        self.background.compare(view.time_s, view.thumbnail)
        self._vacated = np.zeros(view.thumbnail.shape, bool)
        if self.background.learned_s == view.time_s:
            self.fixtures = Fixtures()
            self._alike_s = np.zeros(view.thumbnail.shape)
        self._is_dark = view.night is not None
        self._alike_s[self.background.strength <= FAINT] = view.time_s

    def find(self, person: Person, others: Floats, *, is_down: bool) -> Silhouette | None:
        """The shape that continues this person's last one. `others` are other people's boxes."""
        if not is_down and self._is_leaving_sight(person, others):
            return None
        free = self._free(others)
        foreground = self.background.foreground & free
        if shape := self._find_in(foreground, person, is_down):
            return shape
        # Where the room is unknown, only movement shows them, and with a trail behind it.
        stirring = self.background.hidden & free & self._moved(MOVING_S)
        shape = self._find_in(foreground | stirring, person, is_down) if stirring.any() else None
        # A trail alone is nobody.
        return shape if shape and foreground[self._motion.cells(shape.box)].mean() > TRAIL else None

    def find_remains(self, person: Person, others: Floats) -> Silhouette | None:
        """Faint patches on the floor where someone has dissolved.

        A camera that denoises over time erases whoever moves fast, and so the whole of a fall.
        """
        if person.was_walking or self._is_leaving_sight(person, others):
            return None
        feet = np.tile([centre(person.box)[0], person.box[3]], 2)
        floor = self._motion.cells(feet + FLOOR_AROUND * person.torso)
        window = self.around(person, REACH) if person.is_low else floor
        differing = (self._alike_s < self._time_s) & ~self.background.hidden
        faint = differing & self._free(others)
        if not faint[window].any():
            return None
        torso, pixels = person.torso / self._block, np.zeros_like(faint)
        pixels[window] = remains(faint[window], torso)
        shape = measure_shape(pixels, torso, self._block, low=True)
        if shape is None or person.is_low:
            return shape
        # What was there beside them already is their shadow, or a pet.
        return shape if np.median(self._alike_s[pixels]) > person.skeleton_s - MOVING_S else None

    def _free(self, others: Floats) -> Flags:
        free = np.ones_like(self._vacated)
        for other in others:
            free[self._motion.cells(other)] = False
        return free

    def _is_leaving_sight(self, person: Person, others: Floats) -> bool:
        """Behind someone or out at the side. The leg or shadow that is left looks like a fall."""
        box, (width, height) = person.box, sides(person.box)
        rows, columns = self._vacated.shape
        at_side = edges_touched(box, (columns * self._block, rows * self._block))[::2].any()
        covered = intersection(box[None], others).sum() > COVERED * width * height
        return bool(covered or (at_side and height > width))

    def _moved(self, within_s: float) -> Flags:
        return self._motion.changed_s > self._time_s - within_s

    def _find_in(self, mask: Flags, person: Person, is_down: bool) -> Silhouette | None:
        torso, window = person.torso / self._block, self.around(person, SEARCH)
        if not mask[window].any():
            return None
        # Where a shape splits, the person is the part that moves: the rest is a chair that they
        # pushed. Once they are down it is the other way round, and what moves is a pet or a helper.
        claims = np.zeros(mask.shape)
        if not is_down:
            unseen_s = min(self._time_s - person.last_seen_s, 1)
            reach = self.around(person, REACH + REACH_PER_SECOND * unseen_s)
            claims[reach] = MOVING_WEIGHT * self._moved(MOVING_S)[reach]
        near = self.around(person, REACH)
        claims[near] += 1 / (1 + MOVING_WEIGHT**2 * is_down * self._moved(FALLING_S)[near])
        pixels = np.zeros_like(mask)
        edges = self.background.edges(window)
        low = is_down or bool(np.divide(*sides(person.box)) > LOW_SHAPE)
        pixels[window] = choose_shape(mask[window], claims[window], edges, torso, low=low)
        if not is_down:
            left = left_behind(pixels, self._moved(FALLING_S), torso)
            self._vacated |= left
            pixels &= ~left
        shape = measure_shape(pixels, torso, self._block, low=low)
        drop = (shape.box[1] - person.box[1]) / person.torso if shape else 0
        if is_down or drop < SUDDEN_DROP:
            return shape
        if drop > SUDDEN_DROP + MAX_SPEED * (self._time_s - person.last_seen_s):
            return None  # faster than anyone falls: their shadow
        # Nobody gets lower without moving, or shrinks. That is a chair or a pet that they left.
        whole = BLURRED_BODY if self._is_dark else WHOLE_BODY
        shrank = drop > 2 * SUDDEN_DROP and pixels.sum() < whole * torso**2
        return None if shrank or self._moved(FALLING_S)[pixels].mean() < STIRRED else shape

    def strangers(self, taken: Floats) -> list[Silhouette]:
        """The moving shapes outside these boxes that might be someone standing."""
        mask = self.background.foreground
        for box in taken:
            mask[self._motion.cells(box + np.tile(sides(box), 2) * [-0.2, -0.1, 0.2, 0.1])] = False
        moving = self._moved(MOVING_S) & mask
        return upright_shapes(mask, moving, self._block) if moving.any() else []

    def support(self, box: Floats, keypoints: Floats, *, known: bool) -> float:
        """How much of a skeleton stands out. Only a `known` person may be where the room is not."""
        background = self.background
        differs = background.foreground
        around = differs[self._motion.cells(box + np.tile(sides(box), 2) / [-2, -2, 2, 2])]
        if not known and around.size and around.mean() > LIT_UP:
            return 0.0
        if known:
            differs |= background.hidden
        else:
            differs |= background.hidden & self._moved(FALLING_S)
        unlike = differs.view(np.uint8)
        ends = keypoints[_BONES][keypoints[_BONES][..., 2].min(axis=1) >= SEEN, :, :2]
        points = np.linspace(ends[:, 0], ends[:, 1], 5).reshape(-1, 2) / self._block
        columns, rows = points.clip(0, np.array(unlike.shape[::-1]) - 1).astype(int).T
        return float(cv2.dilate(unlike, GROW)[rows, columns].mean()) if len(rows) else 0.0

    def learn(self, people: Sequence[Person]) -> None:
        background = self.background
        covered, vacated = np.zeros_like(self._vacated), self._vacated
        self.fixtures.update(people, background, self._block)
        is_young = self._time_s - background.learned_s < YOUNG_S
        for person in people:
            if self.fixtures.has_stirred(person):
                covered[self.around(person, LIMB_WIDTH / 3)] = True
            if is_young and person.skeleton_s == self._time_s and person.score >= SURE_ENOUGH:
                vacated[self.around(person, VACATED_REACH)] = True
        background.learn(covered, vacated & ~self._moved(MOVING_S))

    def around(self, person: Person, torsos: float) -> tuple[slice, slice]:
        margin = torsos * person.torso * np.array([-1, -1, 1, 1])
        return self._motion.cells(person.sought_box + margin)
