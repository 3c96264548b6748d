import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux.action.trail import BOX, PRESENT, joints_of
from lowlux.core.actions import ACTIONS

pytest.importorskip("mujoco", reason="needs the train extra")

from lowlux.train.motion import scripts
from lowlux.train.motion.cameras import PICTURE, SOME_IN_HAND, as_someone_else, film
from lowlux.train.motion.labelling import label_frames
from lowlux.train.motion.mocap import (
    is_held_out,
    read_takes,
    with_more_strides,
    with_rests,
    with_reversals,
)
from lowlux.train.motion.noise import as_sighted, spells
from lowlux.train.motion.simulation import simulate, simulated_takes
from lowlux.train.motion.take import FPS, HIPS, KNEES, SHOULDERS, norm

FALLS = [script for script in scripts.SCRIPTS if script(np.random.default_rng(0)).kind == "fall"]


def labels_in(take):
    return {ACTIONS[index] for index in label_frames(take).best}


@pytest.fixture(scope="module")
def recorded(data):
    return read_takes(data / "mocap")


@pytest.mark.parametrize("script", scripts.SCRIPTS, ids=lambda script: script.__name__)
def test_each_script_is_physical_and_labelled_as_meant(script):
    take = simulate(script, np.random.default_rng(1))
    assert take.joints[..., 1].min() > -0.05
    assert np.ptp(norm(take.joints[:, HIPS] - take.joints[:, KNEES])) < 1e-4
    assert ("fall" in labels_in(take)) == (script in FALLS)
    assert ACTIONS.index("fall") not in label_frames(take).best[: take.falls_from]


def test_falls_are_faster_than_their_look_alikes():
    def speed(script):
        takes = [simulate(script, np.random.default_rng(seed)) for seed in range(6)]
        return np.median([-np.diff(take.height(SHOULDERS)).min() * FPS for take in takes])

    assert speed(scripts.slip) > speed(scripts.slow_collapse) > speed(scripts.take_a_seat)


def test_someone_who_has_risen_is_no_longer_fallen():
    labels = label_frames(simulate(scripts.fall_and_rise, np.random.default_rng(0)))
    assert not labels.allowed[-FPS:, ACTIONS.index("fall")].any()


def test_physics_takes_over_from_a_recording_without_a_jump(recorded):
    walks = [take for take in recorded if take.kind == "walk"]
    for seed in range(5):
        take = simulate(scripts.trip, np.random.default_rng(seed), walks)
        hips = take.middle(HIPS)[take.falls_from - 3 : take.falls_from + 4]
        assert norm(hips[1] - hips[0]) * FPS > 0.4
        assert norm((hips[-1] - hips[-2]) - (hips[1] - hips[0])) * FPS < 1.2


def test_a_run_is_made_longer_without_a_jolt(recorded):
    pairs = [(take, with_more_strides(take)) for take in recorded if take.kind == "run"]
    assert sum(len(longer.joints) > 5 * FPS for _, longer in pairs) > len(pairs) / 3
    for both in pairs:
        before, after = (norm(np.diff(take.joints, axis=0)).max() for take in both)
        assert after < 1.6 * before


def test_a_seed_gives_the_same_takes_however_many_are_asked_for():
    assert np.array_equal(next(simulated_takes(1, 7)).joints, next(simulated_takes(9, 7)).joints)


def test_recordings_teach_every_action_and_whole_subjects_are_held_out(recorded):
    kept = [take for take in recorded if not is_held_out(take)]
    assert set().union(*(labels_in(with_rests(t)) for t in with_reversals(kept))) == set(ACTIONS)
    answers = np.concatenate([label_frames(with_rests(take)).allowed for take in kept])
    assert answers[answers.sum(axis=1) == 1].any(axis=0).all()  # else its neighbour would always do
    unseen = [take for take in recorded if is_held_out(take)]
    assert not {take.source for take in unseen} & {take.source for take in kept}
    assert sum(take.kind == "lie_down" for take in unseen) >= 5


@pytest.fixture(scope="module")
def fall():
    return simulate(scripts.overbalance, np.random.default_rng(0)).joints[None, ::4]


@given(st.integers(0, 2**32))
def test_sightings_are_well_formed(fall, seed):
    rng = np.random.default_rng(seed)
    joints = as_someone_else(fall.repeat(4, axis=0), rng)
    rows = as_sighted(film(joints, joints[:, -1], rng, SOME_IN_HAND), rng)
    boxes = rows[rows[..., PRESENT] > 0][:, BOX]
    assert np.isfinite(rows).all()
    assert not rows[rows[..., PRESENT] == 0].any()
    assert (boxes[:, :2] >= 0).all() and (boxes[:, 2:] <= PICTURE).all()
    assert (boxes[:, 2:] > boxes[:, :2]).all()


def test_people_stand_upright_in_the_picture_and_are_lost_more_when_lying(fall):
    rng, joints = np.random.default_rng(0), fall.repeat(300, axis=0)
    views = film(joints, joints[:, 0], rng)
    assert (views.points[:, 0, 0, 1] < views.points[:, 0, 15, 1]).mean() > 0.98
    skeletons = joints_of(as_sighted(views, rng)).any(axis=(2, 3)).mean(axis=0)
    assert skeletons[0] > skeletons[-1] + 0.15


def test_spells_have_their_chance_and_come_in_runs():
    flags = spells(np.random.default_rng(0), np.full((500, 48), 0.3), 8)
    assert flags.mean() == pytest.approx(0.3, abs=0.03)
    assert (flags[:, 1:] & flags[:, :-1]).sum() / flags.sum() > 0.7
