"""The tracker's working state for one person."""

import statistics
from collections import deque

import numpy as np

from lowlux.core.anatomy import STANDING_TORSOS, torso_length
from lowlux.core.arrays import Floats
from lowlux.core.geometry import centre, sides
from lowlux.core.skeleton import JOINTS
from lowlux.core.track import Silhouette, Track
from lowlux.track.correction import KeypointFilter, limit_bones

SIZE_WINDOW_S = 2.0
VELOCITY_SMOOTHING_S = 0.3
COAST_S = 1.0  # how long someone unseen is assumed to keep moving
MAX_SPEED = 10.0  # torsos a second: a sprint
STIRRING_SPEED, WALKING_SPEED, LEAVING_SPEED = 0.3, 1.0, 1.5
UPRIGHT_DEG = 25
PACE_KNOWN_S = 0.5
CONFIRM_S = 0.19
TALL = 1.5  # height over width
TROTTED_FAR = 3.0  # torsos: further than anyone slides in a fall
START_SCORE, SURE_ENOUGH = 0.4, 0.55
# A track is confirmed once its score has been this far above even, summed over time.
EVEN_SCORE = 0.45
CONFIRM_EVIDENCE_S = 0.06


class Person:
    def __init__(self, id: int, time_s: float, box: Floats, score: float, joints: Floats) -> None:
        self.id = id
        self.first_seen_s = self.last_seen_s = self.skeleton_s = time_s
        self.silhouette: Silhouette | None = None  # of the latest frame, if it had no skeleton
        self.box, self.score, self.keypoints, self.torso = box, score, joints, 1.0
        self.velocity: Floats = np.zeros(2)
        self.confirmed = self.was_tall = False
        self.sought_box = box  # where to search for them, which may have left `box` behind
        self.looked_s = -np.inf  # the latest close-up, or sighting that made one needless
        self.closeup_s = -np.inf  # the latest close-up itself
        self.turned_s = -np.inf  # the latest look at them the other ways up
        self.closeups = 0
        self._evidence_s = 0.0
        self._trotted = 0.0  # torsos to the right
        self._sizes: deque[tuple[float, float]] = deque()
        self._filter = KeypointFilter()
        self.see(time_s, box, score, joints)

    @classmethod
    def of_shape(cls, id: int, time_s: float, shape: Silhouette) -> "Person":
        """One with no joint seen yet."""
        joints = np.tile([*centre(shape.box), 0], (len(JOINTS), 1))
        person = cls(id, time_s, shape.box, 0, joints)
        person.silhouette, person.torso = shape, float(sides(shape.box)[1]) / STANDING_TORSOS
        return person

    def see(self, time_s: float, box: Floats, score: float, joints: Floats) -> None:
        if score >= SURE_ENOUGH or not self.confirmed:  # a faint skeleton may have any size
            self._resize(time_s, torso_length(joints, box))
        self._move(time_s, box)
        self.vouched_s = time_s  # the latest skeleton, or upright silhouette that stirred
        step_s, self.skeleton_s, self.score = time_s - self.skeleton_s, time_s, score
        self.keypoints = self._filter.update(time_s, limit_bones(joints, self.torso), self.torso)
        weight_s = min(step_s, CONFIRM_S) or CONFIRM_S / 2
        self._evidence_s = max(self._evidence_s + (score - EVEN_SCORE) * weight_s, 0)
        lasted = time_s - self.first_seen_s >= CONFIRM_S
        self.confirmed |= lasted and self._evidence_s >= CONFIRM_EVIDENCE_S and score >= SURE_ENOUGH

    def carry(self, time_s: float, silhouette: Silhouette) -> None:
        """A sighting without a skeleton. It never confirms anyone."""
        self.keypoints = self.keypoints + np.append(centre(silhouette.box) - centre(self.box), 0)
        self.silhouette = silhouette
        self._move(time_s, silhouette.box)
        upright = silhouette.tilt_deg < UPRIGHT_DEG
        if self.confirmed and upright and np.hypot(*self.velocity) > STIRRING_SPEED * self.torso:
            self.vouched_s = time_s

    def drift(self, time_s: float) -> Floats:
        """How far they have probably moved since they were last seen."""
        return self.velocity * min(time_s - self.last_seen_s, COAST_S)

    def as_track(self, time_s: float) -> Track:
        return Track(
            self.id,
            self.box,
            self.keypoints if time_s == self.skeleton_s and not self.silhouette else None,
            self.score,
            self.torso,
            self.first_seen_s,
            self.last_seen_s,
            self.confirmed,
            self.silhouette,
        )

    @property
    def is_low(self) -> bool:
        width, height = sides(self.box)
        return bool(width > height)

    @property
    def was_walking(self) -> bool:
        """Sideways, when last seen."""
        return self._is_tall and abs(float(self.velocity[0])) > LEAVING_SPEED * self.torso

    @property
    def has_trotted(self) -> bool:
        return self.is_low and abs(self._trotted) > TROTTED_FAR

    @property
    def may_be_trotting(self) -> bool:
        """A dog can read as someone lying, but few people crawl at a walking pace."""
        pace_unknown = not self.was_tall and self.last_seen_s - self.first_seen_s < PACE_KNOWN_S
        return self._trots or (self.is_low and pace_unknown)

    @property
    def _is_tall(self) -> bool:
        width, height = sides(self.box)
        return bool(height > TALL * width)

    @property
    def _trots(self) -> bool:
        return self.is_low and abs(float(self.velocity[0])) > WALKING_SPEED * self.torso

    def _move(self, time_s: float, box: Floats) -> None:
        if self._trots:
            self._trotted += float(centre(box)[0] - centre(self.box)[0]) / self.torso
        if (step_s := time_s - self.last_seen_s) > 0:
            limit = MAX_SPEED * self.torso
            measured = np.clip((centre(box) - centre(self.box)) / step_s, -limit, limit)
            weight = min(step_s / VELOCITY_SMOOTHING_S, 1)
            self.velocity = self.velocity + weight * (measured - self.velocity)
        self.last_seen_s = time_s
        self.box = self.sought_box = box
        self.was_tall |= self._is_tall

    def _resize(self, time_s: float, torso: float) -> None:
        self._sizes.append((time_s, torso))
        while self._sizes[0][0] < time_s - SIZE_WINDOW_S and len(self._sizes) > 5:
            self._sizes.popleft()
        self.torso = statistics.median(size for _, size in self._sizes)
