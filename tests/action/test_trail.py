import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.actors import PICTURE, actor, trail_of

from lowlux.action.subject import subject_trail
from lowlux.action.trail import BOX, CUT, PRESENT, RATE, STEPS, Trail, joints_of, mirrored
from lowlux.core.poses import Poses
from lowlux.track.tracker import Tracker

WALKER = actor((0, "stand", 100), (8, "stand", 900))


@given(st.floats(5, 30), st.floats(6, 7.5))
def test_a_window_is_the_same_at_any_frame_rate(fps, end_s):
    trail = trail_of(WALKER, np.arange(0, 8, 1 / fps))
    wanted = trail_of(WALKER, end_s - np.arange(STEPS)[::-1] / RATE).rows
    assert trail.window(end_s)[:-2] == pytest.approx(wanted[:-2], abs=0.01)


@given(st.floats(-1, 9))
def test_a_window_never_looks_ahead(end_s):
    trail = trail_of(WALKER, np.arange(0, 8, 0.13))
    known = trail.times_s <= end_s + 1e-6
    assert np.array_equal(
        trail.window(end_s), Trail(trail.times_s[known], trail.rows[known]).window(end_s)
    )


def test_time_unseen_is_empty_and_not_bridged():
    times_s = [time_s for time_s in np.arange(20, 41) / 10 if not 2.95 < time_s < 3.45]
    window = trail_of(WALKER, times_s).window(4.5)
    present = "".join(str(int(flag)) for flag in window[:, PRESENT])
    assert present == "0" * 22 + "1" * 10 + "0" * 5 + "1" * 6 + "0" * 5
    assert not window[window[:, PRESENT] == 0].any()


def test_a_joint_that_is_seen_only_once_is_not_dragged_towards_zero():
    trail = trail_of(WALKER, [1.0, 1.2])
    joints_of(trail.rows)[0, 9] = 0
    wrists = joints_of(trail.window(1.2, speed=0.6))[-4:, 9, 0]
    assert set(wrists) == {0, joints_of(trail.rows)[1, 9, 0]}


def test_mirroring_swaps_sides_and_undoes_itself():
    window = trail_of(actor((0, "stand", 5), (3, "bend", 300)), np.arange(0, 3, 0.1)).window(3.5)
    flipped = mirrored(window)
    assert mirrored(flipped) == pytest.approx(window, abs=0.01)
    first = int(window[:, PRESENT].argmax())
    assert (window[first, CUT].tolist(), flipped[first, CUT].tolist()) == (
        [1, 0, 0, 0],
        [0, 0, 1, 0],
    )
    assert np.array_equal(joints_of(flipped)[..., 5, 1:], joints_of(window)[..., 6, 1:])
    assert flipped[first, BOX][0] > flipped[first + 20, BOX][0]


def test_a_clip_follows_its_main_person_through_a_new_id_and_past_a_bystander():
    main, glimpsed = (
        actor((0, "stand", 200), (4, "stand", 400)),
        actor((1, "stand", 900), unseen=[(2, 9)]),
    )
    tracker, frames = Tracker(), []
    for time_s in (np.arange(40) / 10).tolist():
        if time_s == 1.5:
            tracker.people = []
        poses = Poses.joined([main(time_s), glimpsed(time_s)])
        frames.append((time_s, PICTURE, tracker.update(time_s, poses)))
    trail = subject_trail(frames)
    assert trail.times_s.tolist() == [time_s for time_s, _, _ in frames]
    assert trail.rows[:, BOX].max(axis=0)[2] < 450
    assert len(subject_trail([(0.0, PICTURE, [])])) == 0
