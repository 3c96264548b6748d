"""Plays scripts with the puppet, after recorded motion where there is some."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation, Slerp

from lowlux.core.arrays import Floats
from lowlux.train.motion.puppet import Build, Puppet
from lowlux.train.motion.scripts import SCRIPTS, Move, Script, steps
from lowlux.train.motion.stances import stance
from lowlux.train.motion.take import ANKLES, FPS, HIPS, SHOULDERS, UP, Take, norm

LEAD_IN_FRAMES = 4 * FPS
SEAM_FRAMES = 8
BLEND_FRAMES = 2.5  # people round off the corner between two moves
DOWN_HIPS_M, DOWN_SHOULDERS_M = 0.25, 0.4
CONTROLLED_SPEED = 2.3  # metres a second, of the shoulders downwards
IMPOSSIBLE_SPEED = 13  # of any joint
ATTEMPTS = 20


def simulated_takes(count: int, seed: int, recorded: Sequence[Take] = ()) -> Iterator[Take]:
    """A random mix of all scripts. Take n is the same whatever `count` is."""
    writers, weights = list(SCRIPTS), np.array(list(SCRIPTS.values()))
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        yield simulate(writers[rng.choice(len(writers), p=weights / weights.sum())], rng, recorded)


def simulate(
    write: Callable[[Generator], Script], rng: Generator, recorded: Sequence[Take] = ()
) -> Take:
    """Tries until physics bears the script out: a fall goes down, and nothing else crashes."""
    for _ in range(ATTEMPTS):
        take = _perform(write(rng), write.__name__, rng, recorded)
        if _is_as_meant(take):
            return take
    raise RuntimeError(f"{write.__name__} went wrong {ATTEMPTS} times in a row")


def _is_as_meant(take: Take) -> bool:
    if norm(np.diff(take.joints, axis=0)).max() * FPS > IMPOSSIBLE_SPEED:
        return False  # the solver blew up
    shoulders, hips = take.height(SHOULDERS) - take.bed_m, take.height(HIPS) - take.bed_m
    if take.kind == "fall":
        return bool(
            hips.min() < DOWN_HIPS_M or shoulders.min() < DOWN_SHOULDERS_M * (not take.bed_m)
        )
    stayed_on_bed = not take.bed_m or shoulders.min() > 0
    return bool(stayed_on_bed and -np.diff(shoulders).min() * FPS < CONTROLLED_SPEED)


def _perform(script: Script, name: str, rng: Generator, recorded: Sequence[Take]) -> Take:
    side = int(rng.choice((1, -1)))
    actor, lead_in = _recorded_lead_in(script, rng, recorded)
    puppet = Puppet(Build.of(actor) if actor else Build(), script.furniture)
    if actor and len(lead_in):
        puppet.continue_from(*lead_in[-2:])
        fading = np.linspace(1, 0, SEAM_FRAMES)[:, None, None] * (lead_in[-1] - puppet.joints)
        facing = Rotation.from_rotvec(UP * puppet.stance[0].as_euler("YZX")[0])
        played = _play(puppet, script.moves, facing, side, rng)
        played[:SEAM_FRAMES] += fading
    else:
        puppet.stand(*stance("stand", side, rng))
        walks = script.walking or (not script.furniture and rng.random() < 0.3)
        opening = steps(rng, 4) if walks else [Move("stand", rng.uniform(0.5, 2))]
        lead_in = _play(puppet, [*opening, *script.lead_in], Rotation.identity(), side, rng)
        played = _play(puppet, script.moves, Rotation.identity(), side, rng)
    lead_in = lead_in[-LEAD_IN_FRAMES:]
    bed_m = script.furniture.height_m if script.furniture and script.lands_on_it else 0.0
    joints = np.concatenate([lead_in, played], dtype=np.float32)
    return Take(joints, script.kind, name, len(lead_in), bed_m)


def _recorded_lead_in(
    script: Script, rng: Generator, recorded: Sequence[Take]
) -> tuple[Take | None, Floats]:
    """An actor to lend their build, and their motion up to a moment that suits the script."""
    if not recorded:
        return None, np.zeros(0)
    for _ in range(1 if script.furniture else ATTEMPTS):
        actor = recorded[int(rng.integers(len(recorded)))]
        hips = actor.middle(HIPS)
        speed = norm(np.gradient(hips, axis=0)) * FPS
        upright = (hips[:, 1] > 0.75) & (actor.height(SHOULDERS) > 1.1)
        grounded = actor.joints[:, ANKLES, 1].min(axis=1) < 0.15
        fastest = 2.5 if script.walking else 0.9 if script.kind == "fall" else 0.5
        paced = (speed < fastest) & (speed > 0.6 * script.walking)
        suitable = np.flatnonzero((upright & grounded & paced)[FPS // 2 :]) + FPS // 2
        if len(suitable) and not script.furniture:
            return actor, actor.joints[: rng.choice(suitable) + 1]
    return actor, np.zeros(0)


def _play(
    puppet: Puppet, moves: Sequence[Move], facing: Rotation, side: int, rng: Generator
) -> Floats:
    keys = [puppet.stance]
    for move in moves:
        if move.stance is None:
            keys.append(keys[-1])
        else:
            turn, angles = stance(move.stance, -side if move.swaps else side, rng)
            keys.append((facing * turn, angles))
    ends = np.cumsum([0, *(move.seconds * FPS for move in moves)])
    frames = np.arange(int(ends[-1]))
    # How many moves are done by each frame, with the fraction of the one under way.
    done = np.interp(frames, ends, range(len(keys)))
    turns = Slerp(range(len(keys)), Rotation.concatenate([turn for turn, _ in keys]))(done)
    hinges = np.array([angles for _, angles in keys]).T
    targets = np.transpose([np.interp(frames, ends, hinge) for hinge in hinges])
    targets = gaussian_filter1d(targets, BLEND_FRAMES, axis=0, mode="nearest")

    joints = []
    for index, quaternion, angles in zip(
        done.astype(int), turns.as_quat(scalar_first=True), targets, strict=True
    ):
        move = moves[index]
        newtons, bearing = move.shove
        shove = np.zeros(3)
        if newtons:
            shove = newtons * facing.apply([side * np.sin(bearing), 0, np.cos(bearing)])
        puppet.advance(quaternion, angles, move.tone, move.balance, move.grip, shove)
        joints.append(puppet.joints)
    return np.array(joints)
