"""A camera's clock, and turns under overload."""

import itertools
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.servers import until

from lowlux.service.cameras.clock import CameraClock
from lowlux.service.cameras.turns import Pace, Turns


@given(st.lists(st.tuples(st.floats(0, 100), st.none() | st.floats(0.01, 1e5), st.booleans())))
def test_a_cameras_time_always_advances_and_never_far_from_ours(arrivals):
    clock, at, stamp_s, times_s = CameraClock(0), 0, 0, []
    for gap_s, stamp_step_s, reconnects in arrivals:
        if reconnects:
            clock.reconnect()
        at, stamp_s = at + gap_s, (0 if reconnects else stamp_s) + (stamp_step_s or 0)
        expected_s = clock.time_s(at)
        times_s.append(clock.place(stamp_s if stamp_step_s else None, at))
        assert times_s[-1] == pytest.approx(expected_s, abs=2.001)
    assert all(earlier < later for earlier, later in itertools.pairwise(times_s))


def test_frames_that_come_in_bursts_keep_the_cameras_own_spacing():
    clock = CameraClock(0)
    times_s = [clock.place(number / 10, 1 + number // 5 / 2) for number in range(20)]
    assert times_s == pytest.approx([number / 10 for number in range(20)])


def test_a_camera_with_a_person_goes_first_but_not_for_ever():
    turns, served = Turns(1), []
    assert turns.take(0, has_person=False, wait_s=0)

    def wait(name, last_turn_at):
        assert turns.take(last_turn_at, has_person=name == "person", wait_s=30)
        served.append(name)
        turns.give_back()

    waiting = {"empty": 9.9, "person": 10.0, "empty for long": 9.0}
    for each in waiting.items():
        threading.Thread(target=wait, args=each).start()
    until(lambda: len(turns._waiting) == 3)
    turns.give_back()
    until(lambda: len(served) == 3)
    assert served == ["empty for long", "person", "empty"]


@pytest.mark.parametrize(
    ("fps", "dropped_fps", "has_person", "starved"),
    [(2, 8, True, True), (2, 8, False, False), (0.5, 9.5, False, True), (2, 0, True, False)],
)
def test_starved_is_too_few_frames_while_others_are_dropped(fps, dropped_fps, has_person, starved):
    pace = Pace()
    for turn in range(int(20 * fps) + 1):
        pace.note(turn / fps, round(turn / fps * dropped_fps))
    assert pace.is_starved(20, round(20 * dropped_fps), has_person=has_person) == starved
