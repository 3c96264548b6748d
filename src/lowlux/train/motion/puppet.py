"""A MuJoCo body whose muscles are springs, in a room with at most one piece of furniture.

It has no sense of balance. A spring on the pelvis's orientation stands in for one: it turns the
body but cannot lift it, so that gravity and the floor decide where the body goes. Let go of that
spring, and it falls.
"""

import logging
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lowlux.core.arrays import Floats
from lowlux.train.motion.take import (
    ANKLES,
    ELBOWS,
    FPS,
    HEAD,
    HIPS,
    KNEES,
    SHOULDERS,
    UP,
    WRISTS,
    Take,
    norm,
    unit,
)

# It would print its warnings, and write them to a file in the working folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)

STEPS_PER_FRAME = 8
# The axis on the left side, the range in degrees, and the stiffness at full tone in N m/rad.
# The body faces +z, and its left is +x.
HINGES = {
    "bend": ((1, 0, 0), (-25, 70), 500),
    "sway": ((0, 0, 1), (-30, 30), 500),
    "twist": ((0, 1, 0), (-45, 45), 200),
    "nod": ((1, 0, 0), (-45, 55), 40),
    "look": ((0, 1, 0), (-60, 60), 20),
    "hip": ((-1, 0, 0), (-25, 135), 700),
    "straddle": ((0, 0, 1), (-20, 55), 500),
    "turnout": ((0, 1, 0), (-45, 45), 150),
    "knee": ((1, 0, 0), (0, 155), 700),
    "ankle": ((-1, 0, 0), (-55, 40), 120),
    "reach": ((-1, 0, 0), (-60, 180), 90),
    "spread": ((0, 0, 1), (-20, 140), 90),
    "roll": ((0, 1, 0), (-80, 80), 40),
    "elbow": ((-1, 0, 0), (0, 150), 70),
}
_TRUNK, _LIMB = list(HINGES)[:5], list(HINGES)[5:]
# The hinges in the order of the model's coordinates: the trunk, the arms, then the legs.
ORDER = [*_TRUNK, *_LIMB[5:] * 2, *_LIMB[:5] * 2]
LIMITS = np.radians([HINGES[name][1] for name in ORDER]).T
STIFFNESS = np.array([HINGES[name][2] for name in ORDER])
BALANCE_STIFFNESS, DAMPING_S, SLACK_DAMPING = 3000, 0.09, 0.004
PLACE, TURN, ANGLES = slice(0, 3), slice(3, 7), slice(7, None)


@dataclass(frozen=True)
class Build:
    """Lengths in metres. `head` is how far its centre is above the shoulders."""

    hips: float = 0.19
    shoulders: float = 0.36
    trunk: float = 0.5
    head: float = 0.22
    upper_arm: float = 0.29
    forearm: float = 0.24
    thigh: float = 0.42
    shin: float = 0.42

    @classmethod
    def of(cls, take: Take) -> "Build":
        return cls(
            take.length(HIPS[:1], HIPS[1:]),
            take.length(SHOULDERS[:1], SHOULDERS[1:]),
            float(np.percentile(norm(take.middle(SHOULDERS) - take.middle(HIPS)), 80)),
            float(np.median(norm(take.joints[:, HEAD] - take.middle(SHOULDERS)))),
            take.length(SHOULDERS, ELBOWS),
            take.length(ELBOWS, WRISTS),
            take.length(HIPS, KNEES),
            take.length(KNEES, ANKLES),
        )


@dataclass(frozen=True)
class Furniture:
    """A block on the floor, with its near edge `behind_m` behind the heels."""

    width_m: float
    height_m: float
    depth_m: float
    behind_m: float = 0.17


def _hinges(names: str, side: int = 1) -> str:
    tags = []
    for name in names.split():
        (x, y, z), (low, high), _ = HINGES[name]
        tags.append(f'<joint axis="{x} {y * side} {z * side}" range="{low} {high}"/>')
    return "".join(tags)


def _limb(length: float, radius: float, mass: float) -> str:
    return f'<geom fromto="0 0 0 0 {-length} 0" size="{radius}" mass="{mass}"/>'


def _arm(build: Build, side: int) -> str:
    return f"""
    <body pos="{side * build.shoulders / 2} {0.7 * build.trunk} 0">
      {_hinges("reach spread roll", side)}{_limb(build.upper_arm, 0.045, 2)}
      <site name="shoulder{side}"/>
      <body pos="0 {-build.upper_arm} 0">
        {_hinges("elbow")}{_limb(build.forearm + 0.04, 0.035, 1.6)}
        <site name="elbow{side}"/><site name="wrist{side}" pos="0 {-build.forearm} 0"/>
      </body>
    </body>"""


def _leg(build: Build, side: int) -> str:
    return f"""
    <body pos="{side * build.hips / 2} 0 0">
      {_hinges("hip straddle turnout", side)}{_limb(build.thigh, 0.065, 7.5)}
      <site name="hip{side}"/>
      <body pos="0 {-build.thigh} 0">
        {_hinges("knee")}{_limb(build.shin, 0.045, 3.3)}<site name="knee{side}"/>
        <body pos="0 {-build.shin} 0">
          {_hinges("ankle")}<site name="ankle{side}"/>
          <geom fromto="0 -0.04 -0.03 0 -0.04 0.14" size="0.035" mass="1"/>
        </body>
      </body>
    </body>"""


def _scene(build: Build, furniture: Furniture | None) -> str:
    block = ""
    if item := furniture:
        block = f"""<geom type="box" conaffinity="1"
            size="{item.width_m / 2} {item.height_m / 2} {item.depth_m / 2}"
            pos="0 {item.height_m / 2} {-item.behind_m - item.depth_m / 2}"/>"""
    chest = 0.5 * build.trunk
    return f"""
    <mujoco>
      <option gravity="0 -9.81 0" timestep="{1 / FPS / STEPS_PER_FRAME}" iterations="8"/>
      <default><joint armature="0.03"/><geom type="capsule" conaffinity="0"/></default>
      <worldbody>
        <geom type="plane" size="0 0 1" zaxis="0 1 0" conaffinity="1"/>{block}
        <body name="pelvis">
          <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/>
          <joint type="slide" axis="0 0 1"/><joint type="ball"/>
          <geom fromto="-0.07 0.02 0 0.07 0.02 0" size="0.11" mass="13"/>
          <body name="chest" pos="0 {0.3 * build.trunk} 0">
            {_hinges("bend sway twist")}
            <geom fromto="-0.05 0.08 0 0.05 0.08 0" size="0.1" mass="8"/>
            <geom fromto="-0.08 {chest} 0 0.08 {chest} 0" size="0.11" mass="14"/>
            <body pos="0 {0.7 * build.trunk + 0.3 * build.head} 0">
              {_hinges("nod look")}
              <geom type="sphere" pos="0 {0.7 * build.head} 0" size="0.095" mass="5"/>
              <site name="head" pos="0 {0.7 * build.head} 0"/>
              <site name="nose" pos="0 {0.7 * build.head - 0.02} 0.1"/>
            </body>
            {_arm(build, 1)}{_arm(build, -1)}
          </body>
          {_leg(build, 1)}{_leg(build, -1)}
        </body>
      </worldbody>
    </mujoco>"""


class Puppet:
    def __init__(self, build: Build, furniture: Furniture | None = None) -> None:
        self._model = mujoco.MjModel.from_xml_string(_scene(build, furniture))
        self._data = mujoco.MjData(self._model)
        parts = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        names = ["head", "nose", *(f"{part}{side}" for part in parts for side in (1, -1))]
        self._sites = [self._model.site(name).id for name in names]

    @property
    def joints(self) -> Floats:
        mujoco.mj_kinematics(self._model, self._data)
        return np.array(self._data.site_xpos[self._sites])

    @property
    def stance(self) -> tuple[Rotation, Floats]:
        """The pelvis's orientation, and the angles of the hinges."""
        position = self._data.qpos
        return Rotation.from_quat(position[TURN], scalar_first=True), position[ANGLES].copy()

    def stand(self, turn: Rotation, angles: Floats) -> None:
        """On the floor at the origin, at rest."""
        self._data.qpos[TURN], self._data.qpos[ANGLES] = turn.as_quat(scalar_first=True), angles
        ankles = self.joints[ANKLES]
        self._data.qpos[PLACE] -= (*ankles.mean(axis=0)[:1], ankles[:, 1].min() - 0.075, 0)

    def continue_from(self, before: Floats, now: Floats) -> None:
        """Takes the pose and the speed of two successive frames of someone who is upright."""
        left = unit((now[HIPS[0]] - now[HIPS[1]]) * (1 - UP))
        facing = Rotation.from_matrix(np.column_stack([left, UP, np.cross(left, UP)]))
        position = self._data.qpos
        position[PLACE], position[TURN] = now[HIPS].mean(axis=0), facing.as_quat(scalar_first=True)
        position[ANGLES] = np.radians([20 * (name in ("knee", "elbow")) for name in ORDER])
        self._fit(before, rounds=12)
        earlier = position.copy()
        self._fit(now, rounds=3)
        mujoco.mj_differentiatePos(self._model, self._data.qvel, 1 / FPS, earlier, position)
        position[1] += max(0.075 - self.joints[ANKLES, 1].min(), 0)

    def advance(
        self, turn: Floats, angles: Floats, tone: float, balance: float, grip: float, shove: Floats
    ) -> None:
        """One frame, pulling towards a stance. `turn` is a quaternion, and `shove` in newtons."""
        model = self._model
        model.qpos_spring[TURN], model.qpos_spring[ANGLES] = turn, angles
        model.jnt_stiffness[3], model.jnt_stiffness[4:] = (
            BALANCE_STIFFNESS * balance,
            STIFFNESS * tone,
        )
        model.dof_damping[3:6] = BALANCE_STIFFNESS * balance * DAMPING_S
        model.dof_damping[6:] = STIFFNESS * (tone * DAMPING_S + SLACK_DAMPING)
        model.geom_friction[:, 0] = grip
        self._data.body("chest").xfrc_applied[:3] = shove
        mujoco.mj_step(model, self._data, STEPS_PER_FRAME)

    def _fit(self, joints: Floats, rounds: int) -> None:
        """Inverse kinematics by damped least squares."""
        model, data = self._model, self._data
        slopes = np.zeros((len(self._sites), 3, model.nv))
        for _ in range(rounds):
            error = (joints - self.joints).ravel()
            mujoco.mj_comPos(model, data)
            for slope, site in zip(slopes, self._sites, strict=True):
                mujoco.mj_jacSite(model, data, slope, None, site)
            flat = slopes.reshape(-1, model.nv)
            step = np.linalg.solve(flat.T @ flat + 0.01 * np.eye(model.nv), flat.T @ error)
            mujoco.mj_integratePos(model, data.qpos, step, 1)
            data.qpos[ANGLES] = data.qpos[ANGLES].clip(*LIMITS)
