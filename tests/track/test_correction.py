import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.actors import TORSO, actor, standing_skeleton

from lowlux.core.skeleton import SEEN
from lowlux.track.correction import KeypointFilter, limit_bones

HIP, WRIST = 11, 9


def corrected(skeletons, fps=10):
    joints = KeypointFilter()
    return np.array([joints.update(i / fps, each, TORSO) for i, each in enumerate(skeletons)])


def still(count):
    return np.tile(standing_skeleton(), (count, 1, 1))


@given(st.sampled_from([5, 10]), st.floats(0.4, 1.5))
def test_a_fall_is_followed_and_not_rejected(fps, takes_s):
    falling = actor((0, "stand"), (1, "stand"), (1 + takes_s, "lie"))
    truth = np.array([falling(tick / fps).keypoints[0] for tick in range(3 * fps)])
    assert np.abs(corrected(truth, fps) - truth)[..., :2].max() < 0.3 * TORSO


def test_jitter_is_reduced():
    noisy = still(200) + np.random.default_rng(0).normal(0, (3, 3, 0), (200, 17, 3))
    assert (corrected(noisy) - still(200)).std() < 0.95 * (noisy - still(200)).std()


def test_a_lone_jump_is_rejected_until_it_lasts():
    skeletons = still(20)
    skeletons[10:, HIP, 0] += 1.2 * TORSO
    shift = corrected(skeletons)[:, HIP, 0] - skeletons[0, HIP, 0]
    assert abs(shift[10]) < 1
    assert (corrected(skeletons)[[9, 10, 13], HIP, 2] >= SEEN).tolist() == [True, False, True]
    assert abs(shift[13] - 1.2 * TORSO) < 0.1 * TORSO


def test_an_overlong_bone_loses_confidence_and_a_short_one_does_not():
    skeleton = standing_skeleton()
    skeleton[WRIST, 0] += 2 * TORSO
    skeleton[WRIST + 1] = skeleton[WRIST - 1]
    limited = limit_bones(skeleton, TORSO)
    assert np.flatnonzero(limited[:, 2] < SEEN).tolist() == [WRIST]
    assert np.array_equal(limited[:, :2], skeleton[:, :2])


@given(st.integers(0, 999))
def test_nonsense_gives_finite_joints(seed):
    nonsense = np.random.default_rng(seed).uniform(0, (2000, 2000, 1), (15, 17, 3))
    assert np.isfinite(corrected(nonsense)).all()
