"""LPAC-Net's keypoint correction: a Kalman filter per joint, a jump test and bone limits.

The paper's gates reject any fast movement, and so the fall itself. Here a joint is judged by how
it moves against the rest of the body.
"""

import numpy as np

from lowlux.core.arrays import Flags, Floats
from lowlux.core.ranks import medians
from lowlux.core.skeleton import ARM_BONES, JOINTS, LEG_BONES, SEEN

# In torsos and seconds.
MEASUREMENT_NOISE = 0.05
ACCELERATION_NOISE = 15.0
STARTING_SPEED_NOISE = 3.0
MIN_JUMP = 0.8  # the floor under the 3-sigma test
FORGET_AFTER_S = 0.5  # a joint that was unseen for this long starts afresh
DOUBT_FOR_S = 0.15  # a jump that lasts longer is real
DOUBTFUL = SEEN / 2

_BONES = np.array([*ARM_BONES, *LEG_BONES])
_BONE_LIMITS = np.array([1.2] * len(ARM_BONES) + [1.6] * len(LEG_BONES))


def limit_bones(keypoints: Floats, torso: float) -> Floats:
    """Doubts the outer joint of a bone that is too long. Any bone can look short."""
    inner, outer = keypoints[_BONES[:, 0]], keypoints[_BONES[:, 1]]
    lengths = np.hypot(*(outer[:, :2] - inner[:, :2]).T)
    impossible = _BONES[(lengths > _BONE_LIMITS * torso) & (inner[:, 2] >= SEEN), 1]
    limited = keypoints.copy()
    limited[impossible, 2] = np.minimum(limited[impossible, 2], DOUBTFUL)
    return limited


class KeypointFilter:
    """Constant-velocity filters for one person's joints. x and y share a covariance."""

    def __init__(self) -> None:
        count = len(JOINTS)
        self._state = np.zeros((count, 2, 2))  # joint; position or velocity; x or y
        self._covariance = np.zeros((count, 2, 2))
        self._accepted_s = np.full(count, -np.inf)
        self._rejected_since_s = np.full(count, np.inf)
        self._time_s = 0.0

    def update(self, time_s: float, keypoints: Floats, torso: float) -> Floats:
        points, confidence = keypoints[:, :2], keypoints[:, 2]
        seen = confidence >= SEEN
        noise = (MEASUREMENT_NOISE * torso / np.maximum(confidence, SEEN)) ** 2
        self._predict(min(time_s - self._time_s, FORGET_AFTER_S), torso)
        self._time_s = time_s

        followed = seen & (time_s - self._accepted_s <= FORGET_AFTER_S)
        surprise = points - self._state[:, 0]
        spread = self._covariance[:, 0, 0] + noise
        jumped = _jumps(surprise, np.maximum(3 * np.sqrt(spread), MIN_JUMP * torso), followed)
        self._rejected_since_s = np.where(
            jumped, np.minimum(self._rejected_since_s, time_s), np.inf
        )
        # When many joints jump at once the skeleton was read anew, and the old one is no guide.
        lone = 3 * jumped.sum() <= followed.sum()
        rejected = jumped & (time_s - self._rejected_since_s < DOUBT_FOR_S) & lone

        gain = self._covariance[:, :, :1] / spread[:, None, None]
        gain[~followed | jumped] = 0
        self._state += gain * surprise[:, None]
        self._covariance -= gain * self._covariance[:, :1]
        self._restart(seen & ~rejected & (jumped | ~followed), points, noise, torso)
        self._accepted_s[seen & ~rejected] = time_s

        corrected = np.where(seen[:, None], self._state[:, 0], points)
        # The prediction for a rejected joint can be wilder than its reading, so neither is trusted.
        return np.column_stack([corrected, np.where(rejected, DOUBTFUL, confidence)])

    def _predict(self, step_s: float, torso: float) -> None:
        motion = np.array([[1, step_s], [0, 1]])
        push = np.array([step_s**2 / 2, step_s]) * ACCELERATION_NOISE * torso
        self._state = motion @ self._state
        self._covariance = motion @ self._covariance @ motion.T + np.outer(push, push)

    def _restart(self, joints: Flags, points: Floats, noise: Floats, torso: float) -> None:
        self._state[joints, 0], self._state[joints, 1] = points[joints], 0
        self._covariance[joints] = np.diag([0, (STARTING_SPEED_NOISE * torso) ** 2])
        self._covariance[joints, 0, 0] = noise[joints]


def _jumps(surprise: Floats, limit: Floats, followed: Flags) -> Flags:
    """The joints that are far from their prediction, and far from where the others went."""
    if not followed.any():
        return followed
    own = surprise - medians(surprise[followed].T)
    jumped: Flags = followed & (np.minimum(np.hypot(*own.T), np.hypot(*surprise.T)) > limit)
    return jumped
