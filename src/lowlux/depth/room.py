"""From one depth camera's frames to the people in them."""

from collections.abc import Set

import cv2
import numpy as np

from lowlux.core.anatomy import STANDING_TORSOS
from lowlux.core.arrays import Flags, Floats, Indices
from lowlux.core.depth_frame import DepthFrame
from lowlux.core.track import Heights, Track
from lowlux.depth.background import Background
from lowlux.depth.figures import ABOVE_FLOOR_M, PERSON_TOP_M, Figure, find_figures
from lowlux.depth.floor import Floor, find_floor, rays_of
from lowlux.depth.outlook import covered, is_elsewhere
from lowlux.depth.people import People, Person
from lowlux.depth.window import Cutout
from lowlux.health.fault import Fault

WORKING_SIDE = 160
NEAREST_M = 0.25  # no sensor reads that near, but an encoder smears holes
MASKED_BELOW = 0.3  # the share of a picture that has readings
FREE_STANDING_M, STATURE_M = 1.3, 2.6  # at most so long on the plan, and so tall
FIGURE_M2, SKIN_M = 0.15, 0.08
MOVED_FOR_S, FLOOR_EVERY_S, GUESS_AGAIN_S = 2.0, 30.0, 2.0
SCORE = 0.9
GROW = np.ones((3, 3), np.uint8)


class Room:
    """It learns the empty room and its floor, and again if the camera is moved.

    Attributes:
        floor: None until a picture has had readings.
        fault: Why the latest frame cannot be trusted, if so.
    """

    _rays: Floats
    _depth: Floats

    def __init__(self, field_of_view_deg: float | None = None, *, has_zones: bool = False) -> None:
        self._field_of_view_deg, self._has_zones = field_of_view_deg, has_zones
        self._people = People()
        self._background: Background | None = None
        self._usual: Floats | None = None  # the room a while ago
        self._zoned: Floats | None = None  # and before it moved, if zones were drawn on that
        self._time_s = self._fitted_s = self._in_place_s = 0.0
        self._step, self._is_masked = 0, False
        self.floor: Floor | None = None
        self.fault: Fault | None = None

    def accept_view(self, *, has_zones: bool) -> None:
        self._has_zones, self._zoned = has_zones, None

    def update(self, frame: DepthFrame, held: Set[int] = frozenset()) -> list[Track]:
        """Everyone known after this frame, seen in it or not. `held` are kept though unseen."""
        time_s, step_s = frame.time_s, min(frame.time_s - self._time_s, 1)
        step = max(min(round(max(frame.size) / WORKING_SIDE), *frame.size), 1)
        sampled = np.nan_to_num(frame.metres[step // 2 :: step, step // 2 :: step], posinf=0)
        depth = np.asarray(cv2.medianBlur(sampled, 3), np.float32)
        depth[depth < NEAREST_M] = 0
        if not self._step:
            self._step, self._depth = step, depth
            self._rays = rays_of(depth.shape, self._field_of_view_deg)
        self._time_s, self.fault = time_s, covered(time_s, depth, self._usual)
        if not self.fault and (background := self._background_for(depth)):
            self._follow(depth, background, step_s, held)
            self.fault = self._doubt(depth)
        self._depth = depth
        return [self._as_track(person, frame.size) for person in self._people.all]

    def is_large(self, id: int) -> bool:
        return self._figure(id).area >= FIGURE_M2

    def cutout(self, frame: DepthFrame, id: int) -> Cutout:
        """At full size, for someone seen in the latest frame."""
        pixels = self._figure(id).pixels
        mask = cv2.dilate(self._mask([pixels]).view(np.uint8), GROW)
        left, top, width, height = (self._step * each for each in cv2.boundingRect(mask))
        region = np.s_[top : top + height, left : left + width]
        inside = mask.repeat(self._step, 0).repeat(self._step, 1)
        metres, own = frame.metres[region], self._depth.ravel()[pixels]
        is_theirs = (metres > own.min() - SKIN_M) & (metres < own.max() + SKIN_M)
        is_theirs &= inside[region][: metres.shape[0], : metres.shape[1]] > 0
        return Cutout.filled(frame.time_s, (left, top), np.where(is_theirs, metres, 0))

    def _figure(self, id: int) -> Figure:
        return next(person.figure for person in self._people.all if person.id == id)

    def _background_for(self, depth: Floats) -> Background | None:
        """None while the camera may be moving, when everything seems to rise or fall."""
        if self._usual is not None and is_elsewhere(depth, self._usual):
            if self._time_s - self._in_place_s < MOVED_FOR_S:
                return None
            if self._has_zones and self._zoned is None:
                self._zoned = self._usual
            self._background = self.floor = None
        self._in_place_s = self._time_s
        if self._is_masked and (depth > 0).mean() > 2 * MASKED_BELOW:  # it was only warming up
            self._background = self.floor = None
        if self._background is None:
            self._is_masked = bool((depth > 0).mean() < MASKED_BELOW)
            self._fit_floor(depth)
            self._background = self._first_background(depth)
            self._usual = self._background.known
        elif self._time_s - self._fitted_s > (GUESS_AGAIN_S if self._guesses else FLOOR_EVERY_S):
            self._usual = self._background.known
            self._fit_floor(self._usual)
        return self._background

    @property
    def _guesses(self) -> bool:
        return self.floor is None or self.floor.is_guessed

    def _fit_floor(self, depth: Floats) -> None:
        self._fitted_s, self.floor = self._time_s, find_floor(depth, self._rays) or self.floor
        self.floor = self.floor or Floor.guessed((self._rays * depth[..., None])[depth > 0])

    def _first_background(self, depth: Floats) -> Background:
        """Whatever stands free and is of a person's size may be someone who is there already."""
        if self._is_masked:
            return Background(0 * depth, is_masked=True)
        standing = [
            figure.pixels
            for figure in find_figures(self._points(depth, depth > 0))
            if figure.is_person_sized and PERSON_TOP_M <= figure.top < STATURE_M
            if figure.length < FREE_STANDING_M and figure.pixels.min() >= depth.shape[1]
        ]
        return Background(depth * (cv2.dilate(self._mask(standing).view(np.uint8), GROW) == 0))

    def _follow(self, depth: Floats, background: Background, step_s: float, held: Set[int]) -> None:
        foreground, time_s = background.foreground(depth), self._time_s
        figures = find_figures(self._points(depth, foreground))
        nearer_m, bare = (self._depth - depth) * (self._depth > 0), (depth > 0) & ~foreground
        self._people.update(time_s, figures, held, nearer_m.ravel(), bare.ravel())
        people = [
            p
            for p in self._people.all
            if p.id in held or (p.confirmed and not p.is_fixture(time_s))
        ]
        background.learn(
            depth,
            step_s,
            self._mask([person.figure.pixels for person in people]),
            self._mask([figure.pixels for figure in figures if figure.area >= FIGURE_M2]),
        )
        # Without a floor in view, whole people show where it is.
        for figure in figures if self._guesses else ():
            bottom, top = float(figure.places[:, 2].min()), figure.top
            is_whole = figure.pixels.max() < depth.size - depth.shape[1]
            if self.floor and is_whole and figure.is_person_sized and top - bottom > PERSON_TOP_M:
                self.floor = self.floor.raised(bottom - 1.5 * ABOVE_FLOOR_M)
                break

    def _doubt(self, depth: Floats) -> Fault | None:
        if self._zoned is not None and is_elsewhere(depth, self._zoned):
            return Fault("moved", "moved: its zones no longer fit the picture", self._time_s)
        if self._guesses:
            return Fault("moved", "moved: it sees no floor to measure heights from", self._time_s)
        return None

    def _points(self, depth: Floats, chosen: Flags) -> Figure:
        assert self.floor is not None
        pixels, rays = np.flatnonzero(chosen), self._rays.reshape(-1, 3)
        metres, pitch = depth.ravel()[pixels], np.abs(rays[min(1, len(rays) - 1)] - rays[0]).max()
        return Figure(
            pixels, self.floor.places(rays[pixels] * metres[:, None]), (pitch * metres) ** 2
        )

    def _mask(self, groups: list[Indices]) -> Flags:
        mask = np.zeros(self._depth.shape, bool)
        for pixels in groups:
            mask.ravel()[pixels] = True
        return mask

    def _as_track(self, person: Person, picture: tuple[int, int]) -> Track:
        figure, stature_m = person.figure, person.stature_m
        rows, columns = np.divmod(figure.pixels, self._depth.shape[1])
        corners = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], float)
        bottom, top = figure.span
        across, along, middle = figure.centre.tolist()
        heights = Heights(
            top, middle, bottom, stature_m, (across, along), figure.length, figure.area
        )
        pixels_a_metre = self._step / float(np.sqrt(figure.areas.mean()))
        return Track(
            person.id,
            (self._step * corners).clip(0, np.tile(picture, 2)),
            None,
            SCORE,
            stature_m / STANDING_TORSOS * pixels_a_metre,
            person.first_seen_s,
            person.last_seen_s,
            person.confirmed,
            heights=heights,
        )
