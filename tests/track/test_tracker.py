import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.actors import actor

from lowlux import Poses
from lowlux.track.tracker import MAX_PEOPLE, Tracker


def follow(seconds, fps, *actors):
    """The ids that each actor has had."""
    tracker, ids = Tracker(), [set() for _ in actors]
    for time_s in np.arange(0, seconds, 1 / fps):
        each = [poses_at(time_s) for poses_at in actors]
        tracks = tracker.update(time_s, Poses.joined(each))
        for had, poses in zip(ids, each, strict=True):
            had |= {t.id for t in tracks for box in poses.boxes if np.array_equal(t.box, box)}
    return ids


@given(st.sampled_from([5, 7, 10]), st.floats(0.2, 1.2), st.floats(-60, 60), st.floats(0, 1.5))
def test_identity_survives_a_fall_even_unseen(fps, takes_s, slide, unseen_s):
    keys = [(0, "stand"), (1, "stand"), (1 + takes_s, "lie", 500 + slide)]
    assert follow(4, fps, actor(*keys, unseen=[(1.1, 1.1 + unseen_s)])) == [{1}]


@given(st.sampled_from([5, 10]), st.floats(60, 190), st.floats(0.3, 1.0))
def test_two_who_cross_keep_their_identities_though_one_is_hidden(fps, speed, hidden_s):
    near = actor((0, "stand", 500 - 2 * speed, 510), (4, "stand", 500 + 2 * speed, 510))
    hidden = [(2 - hidden_s / 2, 2 + hidden_s / 2)]
    far = actor((0, "stand", 500 + 2 * speed), (4, "stand", 500 - 2 * speed), unseen=hidden)
    assert follow(4, fps, near, far) == [{1}, {2}]


@pytest.mark.parametrize("fps", [5, 10])
def test_a_runner_keeps_one_identity(fps):
    assert follow(2, fps, actor((0, "stand", 50), (2, "stand", 950))) == [{1}]


def test_someone_far_from_a_lost_track_is_someone_else():
    gone, new = actor((0, "stand", 200), unseen=[(1, 9)]), actor((1.5, "stand", 700))
    assert follow(3, 10, gone, new) == [{1}, {2}]


@pytest.mark.parametrize(
    ("score", "frames", "confirmed"), [(0.85, 3, True), (0.85, 2, False), (0.5, 600, False)]
)
def test_a_glimpse_or_a_faint_figure_is_no_person(score, frames, confirmed):
    seen, tracker = actor((0, "stand"))(0), Tracker()
    for tick in range(frames):
        (track,) = tracker.update(tick / 10, Poses(seen.boxes, np.array([score]), seen.keypoints))
    assert track.confirmed is confirmed


def test_the_number_of_tracks_is_bounded():
    places = [(x, y) for x in range(20, 1000, 40) for y in range(200, 600, 50)]
    crowd = Poses.joined([actor((0, "stand", *place))(0) for place in places])
    tracker = Tracker()
    assert len(tracker.update(0, crowd)) == MAX_PEOPLE < len(crowd)
    assert tracker.update(5, Poses.empty()) == []
