"""How much of the work can be spared just now: most of it in an empty room, and none in a fall."""

from collections import deque
from collections.abc import Sequence, Set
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
VACATED_S = 120.0  # whoever was last here may not have left, but be lying unseen
IN_STEP_S = 2.0
WEIGHED_S = 2.0  # after someone is down, until which the recogniser needs every skeleton
# Another look at an unchanged room seldom shows more, so the wait grows with the stillness.
WAIT_SHARE, LONGEST_WAIT_S = 0.2, 30.0
DOZING_FRAME_S = 0.95  # the alarms take a longer gap for a break
GLANCE_S = 0.15  # at least, between the gate's frames; much more, and a blinking lamp would wake it


@dataclass(frozen=True)
class Ease:
    """The longest times between analysed frames, looks at the whole picture, and sweeps."""

    frame_s: float
    whole_s: float
    sweep_s: float
    is_dozing: bool = False


# Over 0.26 s between frames, the recogniser would take a person for unseen.
LEVEL = Ease(0.25, 0, 0.95)
FOLLOWED = Ease(0.25, 1.9, 3.9)
STILL_AT_NIGHT = Ease(0.25, 0.95, 1.9)
SEARCHED = Ease(0.25, 0.95, 0.95)  # whoever moved may lie there, in a way that one view shows
UNCERTAIN = Ease(0.25, 1.9, 2.9)  # probably nobody is there


@dataclass(frozen=True)
class Company:
    """Who is in view.

    Attributes:
        people: Without the `fixtures`, which have never been more than a part of the room.
        easy: Those of the people whom a small close-up will find again.
        moving: All who need a look, and whom the whole picture shows.
        down: The ids of those on the floor or in a rest zone.
    """

    people: Sequence[Person]
    fixtures: Sequence[Person]
    easy: Sequence[Person]
    moving: Set[Person]
    down: Set[int]


class Economy:
    """Unless it `is_on`, it spares nothing.

    Attributes:
        followed: Those who get a small close-up in place of the whole picture.
        is_dozing: Nobody is there, and between analysed frames the motion gate alone keeps watch.
    """

    def __init__(self, motion: Motion, *, is_on: bool) -> None:
        self._motion, self._is_on = motion, is_on
        self._stir = Stir()
        self._boxes: dict[int, deque[tuple[float, Floats]]] = {}
        self._down_s: dict[int, float] = {}
        self._is_lit = self._is_eased = self.is_dozing = False
        self._eased_s, self._occupied_s = 0.0, -VACATED_S
        self.followed: Sequence[Person] = ()

    @property
    def is_asleep(self) -> bool:
        """Whatever seems to move in this frame is noise."""
        return self._is_eased and not self._boxes and not self._stir.has_changed

    @property
    def is_calm(self) -> bool:
        """There is light, and nobody seems to be dropping."""
        return self._is_eased and self._is_lit

    def is_at_rest(self, person: Person, time_s: float) -> bool:
        """Their close-ups can wait. Those of anyone still up cannot: a silhouette hides a slide."""
        return self.is_calm and time_s - self._down_s.get(person.id, time_s) >= WEIGHED_S

    def is_in_step(self, time_s: float) -> bool:
        """Work has lately been spared, and may be again."""
        return self._is_on and time_s - self._eased_s < IN_STEP_S

    def notice(self, frame: Frame) -> None:
        """Each analysed frame, first."""
        if self._is_on and frame.time_s != self._stir.time_s:
            self._stir.update(frame, is_empty=not self._boxes)

    def insists_on(self, frame: Frame) -> bool:
        """Whether a frame must not be left out after all: something stirs, or someone drops."""
        if not self.is_dozing:
            latest = (boxes[-1][1] for boxes in self._boxes.values() if self._is_lit)
            return any(self._motion.share_changing(frame.thumbnail, box) > HASTE for box in latest)
        if frame.time_s - self._stir.time_s < GLANCE_S:
            return False
        self.notice(frame)
        return self._stir.has_changed

    def ease(self, view: View, company: Company, *, is_searching: bool) -> Ease | None:
        """Once per analysed frame. None is the full rate."""
        if not self._is_on:
            return None
        people, self._is_lit = company.people, view.night is None
        self._boxes = {person.id: self._boxes.get(person.id, deque()) for person in people}
        self._down_s = {id: self._down_s.get(id, view.time_s) for id in company.down}
        is_level = [self._is_level(person, view.time_s) for person in people]
        if count := sum(person.confirmed for person in people):
            self._occupied_s = view.time_s
        is_simple = all(is_level) and count < CROWD
        ease = self._when_level(view, company) if is_simple else None
        self._is_eased = ease is not None
        self.followed = company.easy if self.is_calm else ()
        ease = None if is_searching else ease
        self.is_dozing = ease is not None and ease.is_dozing
        self._eased_s = view.time_s if ease else self._eased_s
        return ease

    def _when_level(self, view: View, company: Company) -> Ease | None:
        people, still_s = company.people, view.time_s - self._stir.moved_s
        if view.night:
            # Someone faint needs every frame and every look.
            if still_s < NIGHT_AWAKE_S or (people and view.night.grain > MURKY_GRAIN):
                return None
            if people:
                return STILL_AT_NIGHT
        elif any(person.confirmed for person in people):
            return FOLLOWED if company.moving & {*people} <= {*company.easy} else LEVEL
        elif still_s < AWAKE_S:
            return None
        unchanged_s = min(still_s, view.time_s - self._stir.crept_s)
        if unchanged_s < SEARCHED_S:
            return SEARCHED
        if people or company.fixtures or view.time_s - self._occupied_s < VACATED_S:
            return UNCERTAIN
        unedged_s = max(view.time_s - self._stir.edged_s, SEARCHED_S)
        wait_s = min(WAIT_SHARE * min(unchanged_s, unedged_s), LONGEST_WAIT_S)
        return Ease(DOZING_FRAME_S, wait_s, wait_s, is_dozing=True)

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
