"""How much of the work can be spared just now: most of it in an empty room, and none in a fall."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from lowlux.core.arrays import Floats
from lowlux.core.frame import Frame
from lowlux.light.view import View
from lowlux.track.closeups import EAGER_S
from lowlux.track.credence import MURKY_GRAIN
from lowlux.track.motion import Motion
from lowlux.track.person import Person
from lowlux.track.stir import Stir

AWAKE_S, NIGHT_AWAKE_S = 1.0, 2.0  # after the latest movement
LEVEL_OVER_S, SHRANK_BY, SANK_BY = 0.5, 0.45, 1.2  # and torsos
HASTE = 0.3  # of a box, changed in one frame: most of a fall, and a tenth of the rest
SEARCHED_S = 13.0  # one whole sweep
CROWD = 3  # people: they hide each other, and only every look keeps them apart
SOUGHT_S = 3.0  # after someone was lost


@dataclass(frozen=True)
class Ease:
    """The longest times between analysed frames, looks at the whole picture, and sweeps."""

    frame_s: float
    whole_s: float
    sweep_s: float


# Over 0.26 s between frames, the recogniser would take a person for unseen.
LEVEL = Ease(0.25, 0, 0.95)
FOLLOWED = Ease(0.25, 0.95, 1.9)
EMPTY = Ease(0.35, 2.9, 2.9)
EMPTY_AT_NIGHT = Ease(0.25, 1.9, 2.9)  # merging needs the frames
SEARCHED = Ease(0.25, 0.95, 0.95)  # whoever moved may lie there, in a way that one view shows


class Economy:
    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self._stir = Stir()
        self._boxes: dict[int, deque[tuple[float, Floats]]] = {}
        self._is_lit = self._is_eased = False

    @property
    def is_asleep(self) -> bool:
        """Whatever seems to move in this frame is noise."""
        return self._is_eased and not self._boxes and not self._stir.has_changed

    def notice(self, frame: Frame) -> None:
        """Each analysed frame, first."""
        self._stir.update(frame, is_empty=not self._boxes)

    def sees_haste(self, frame: Frame) -> bool:
        """Whether a frame must not be left out after all. The speed of a drop decides an alarm."""
        latest = (boxes[-1][1] for boxes in self._boxes.values() if self._is_lit)
        return any(self._motion.share_changing(frame.thumbnail, box) > HASTE for box in latest)

    def ease(self, view: View, people: Sequence[Person], *, followed: bool) -> Ease | None:
        """Once per frame. None is the full rate.

        Args:
            people: Without figures that have never been more than a part of the room.
            followed: Nobody needs the whole picture in order to be seen.
        """
        self._is_lit = view.night is None
        self._boxes = {person.id: self._boxes.get(person.id, deque()) for person in people}
        is_level = [self._is_level(person, view.time_s) for person in people]
        is_simple = all(is_level) and sum(person.confirmed for person in people) < CROWD
        ease = self._when_level(view, people, followed=followed) if is_simple else None
        self._is_eased = ease is not None
        return ease

    def _when_level(self, view: View, people: Sequence[Person], *, followed: bool) -> Ease | None:
        still_s = view.time_s - self._stir.moved_s
        is_searched = min(still_s, view.time_s - self._stir.crept_s) < SEARCHED_S
        if view.night:
            # Someone faint needs every frame and every look.
            if still_s < NIGHT_AWAKE_S or (people and view.night.grain > MURKY_GRAIN):
                return None
            return FOLLOWED if people else SEARCHED if is_searched else EMPTY_AT_NIGHT
        if any(person.confirmed for person in people):
            return FOLLOWED if followed else LEVEL
        return None if still_s < AWAKE_S else SEARCHED if is_searched else EMPTY

    def _is_level(self, person: Person, time_s: float) -> bool:
        """They are not new, not just lost, and not getting lower."""
        boxes = self._boxes[person.id]
        boxes.append((time_s, person.box))
        while len(boxes) > 2 and boxes[0][0] < time_s - LEVEL_OVER_S:
            boxes.popleft()
        if time_s - person.first_seen_s < (LEVEL_OVER_S if person.confirmed else EAGER_S):
            return False
        if person.confirmed and 0 < time_s - person.last_seen_s < SOUGHT_S:
            return False
        _, sank, _, feet = (person.box - boxes[0][1]).tolist()
        # Walking towards a high camera takes head and feet down the picture together.
        return bool(sank - feet < SHRANK_BY * person.torso and sank < SANK_BY * person.torso)
