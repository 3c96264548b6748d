"""From what cameras see to alarms: rooms, restarts, closing, arming and dark nights."""

import numpy as np
import pytest
from support.actors import PICTURE, actor, rectangle
from support.desks import Office

from lowlux import Camera, Frame, Poses, Timers
from lowlux.alarm.watch import Watch
from lowlux.demo.room import draw_room
from lowlux.demo.scene import demo_frames
from lowlux.track.tracker import Tracker

FALL = [(0, "stand"), (2, "stand"), (2.7, "lie")]
RISES = [*FALL, (12, "lie"), (14, "stand")]
FOR_EVER = 1e9
ROOM = {"a": {"room": "Vault"}, "b": {"room": "vault"}, "elsewhere": {}}
ZONES = {"bay": rectangle("restricted", 400, 400, 600, 600)}


def film(office, seconds, zones=ZONES, at=(), **actors):
    """Each camera gets a new pipeline. `at` maps times to functions of the watches."""
    watches = {name: Watch(Camera(zones=zones)) for name in actors}
    trackers = {name: Tracker() for name in actors}
    for tick in range(seconds * 5):
        time_s = tick / 5
        if time_s in at:
            at[time_s](watches)
        for name, poses_at in actors.items():
            poses = poses_at(time_s) if poses_at else Poses.empty()
            tracks = trackers[name].update(time_s, poses, watches[name].held)
            for event in office.report(
                name, watches[name].update(time_s, PICTURE, tracks), PICTURE
            ):
                watches[name].dismiss(event)
        office.wait(0.2)


def summary(office):
    return [(alarm.kind, alarm.cameras, alarm.is_open) for alarm in office.alarms]


def test_one_fall_seen_twice_in_a_room_is_one_alarm(tmp_path):
    office = Office(tmp_path, cameras=ROOM)
    film(office, 8, {}, a=actor(*FALL), b=actor(*FALL), elsewhere=actor(*FALL))
    assert summary(office) == [("fall", ("a", "b"), True), ("fall", ("elsewhere",), True)]
    assert office.sent() == [("fall", "raised")] * 2


def test_a_later_fall_in_the_room_is_someone_else(tmp_path):
    office = Office(tmp_path, cameras=ROOM)
    film(office, 15, {}, a=actor(*FALL), b=actor((0, "stand"), (10, "stand"), (10.7, "lie")))
    assert summary(office) == [("fall", ("a",), True), ("fall", ("b",), True)]


@pytest.mark.parametrize(
    ("first_view", "stays_open"),
    [(actor(*FALL, unseen=[(2.5, FOR_EVER)]), False), (actor(*FALL), True)],
    ids=["has lost them", "still sees someone down"],
)
def test_a_camera_that_saw_them_rise_speaks_for_one_that_cannot(tmp_path, first_view, stays_open):
    office = Office(tmp_path, cameras=ROOM)
    film(office, 40, {}, a=first_view, b=actor(*RISES))
    expected = [("fall", stays_open)] + [("person_down", True)] * stays_open
    assert [(alarm.kind, alarm.is_open) for alarm in office.alarms] == expected


def test_after_a_restart_the_same_alarms_go_on_and_end_when_they_rise(tmp_path):
    office = Office(tmp_path)
    film(office, 35, hall=actor(*FALL))
    before = office.alarms
    assert [alarm.kind for alarm in before] == ["trespass", "fall", "person_down"]
    office.restart()
    film(office, 35, hall=actor((0, "lie")))
    assert office.alarms == before
    office.restart()
    film(office, 42, hall=actor((0, "lie"), (33, "lie"), (35, "stand"), (38, "stand", 800)))
    assert [(alarm.id, alarm.is_open) for alarm in office.alarms] == [(a.id, False) for a in before]


def test_both_cameras_of_a_room_take_their_alarms_up_again(tmp_path):
    office = Office(tmp_path, cameras=ROOM)
    film(office, 35, {}, a=actor(*FALL), b=actor(*FALL))
    before = office.alarms
    office.wait(600)
    office.restart()
    film(office, 35, {}, a=actor((0, "lie")), b=actor((0, "lie")))
    assert office.alarms == before


def test_a_fall_outlasts_a_restart_after_which_nobody_is_found_and_a_trespass_does_not(tmp_path):
    office = Office(tmp_path)
    film(office, 6, hall=actor(*FALL))
    office.restart()
    film(office, 60, hall=None)
    assert [(a.kind, a.is_open) for a in office.alarms] == [("trespass", False), ("fall", True)]
    office.linker.close(office.alarms[1].id, "ada", office.now)
    closed = office.alarms[1]
    assert (closed.is_open, closed.closed_by, closed.acknowledged_by) == (False, "ada", "ada")


@pytest.mark.parametrize(
    ("keys", "kind"),
    [(FALL, "fall"), ([(80, "lie")], "person_down"), ([(0, "lie", 900, 300)], "person_down")],
    ids=["falls anew", "is found much later", "lies elsewhere"],
)
def test_an_old_alarm_that_was_left_open_swallows_no_new_one(tmp_path, keys, kind):
    office = Office(tmp_path)
    film(office, 35, {}, hall=actor(*FALL))
    office.desk.acknowledge([alarm.id for alarm in office.alarms], "ada")
    office.sent()
    office.restart()
    film(office, keys[0][0] + 35, {}, hall=actor(*keys))
    assert (kind, "raised") in office.sent()


@pytest.mark.parametrize(("unseen", "later"), [([(5, FOR_EVER)], []), ([], ["person_down"])])
def test_closing_forgets_someone_out_of_sight_but_not_someone_in_view(tmp_path, unseen, later):
    office = Office(tmp_path)
    at = {8: lambda _: office.linker.close(office.alarms[0].id, "ada", office.now)}
    film(office, 80, {}, at, hall=actor(*FALL, unseen=unseen))
    assert [alarm.kind for alarm in office.alarms] == ["fall", *later]


def test_disarming_ends_a_trespass_and_never_a_fall(tmp_path):
    office = Office(tmp_path)
    at = {3: lambda watches: watches["hall"].rezone({}), 8: lambda w: w["hall"].rezone(ZONES)}
    film(office, 10, ZONES, at, hall=actor(*FALL))
    expected = [("trespass", False), ("fall", True), ("trespass", True)]
    assert [(alarm.kind, alarm.is_open) for alarm in office.alarms] == expected


class Nights:
    """The real pipeline on a drawn room, whose lights go off and on."""

    def __init__(self, office, analyzer):
        self._office, self._time_s, self._rng = office, 0.0, np.random.default_rng(0)
        self._driver = analyzer.driver(Camera(timers=Timers(camera_blind_s=3)))

    def show(self, picture, light, seconds):
        for _ in range(seconds * 2):
            noisy = picture[::2, ::2] * light + self._rng.normal(1, 2, (216, 384, 1))
            frame = Frame(self._time_s, noisy.clip(0, 255).astype(np.uint8))
            self._office.report("hall", self._driver.judge(self._driver.begin(frame)), frame.size)
            self._office.wait(0.5)
            self._time_s += 0.5


def test_seven_nights_in_an_empty_room_page_nobody_but_darkness_on_someone_does(tmp_path, yolo):
    office = Office(tmp_path, cameras={"hall": {"timers": {"camera_blind_s": 3}}})
    nights, room = Nights(office, yolo), draw_room()
    for _ in range(7):
        nights.show(room, 1, 4)
        nights.show(room, 0, 5)
        office.wait(8 * 3600)
    assert [(alarm.cause, alarm.quiet) for alarm in office.alarms] == [("dark", "empty_room")] * 7
    assert office.sent() == office.sent("phone") == []

    visited = next(frame for frame in demo_frames() if frame.time_s >= 7.5).pixels
    nights.show(visited, 1, 4)
    nights.show(visited, 0, 5)
    office.wait(10)
    assert office.sent() == office.sent("phone") == [("camera_blind", "raised")]


def test_a_camera_that_has_never_seen_its_room_says_so(tmp_path, yolo):
    office = Office(tmp_path)
    Nights(office, yolo).show(draw_room(), 0, 5)
    assert office.sent() == [("camera_blind", "raised")]


def test_an_intruder_after_a_restart_and_a_long_blind_wait_is_a_new_alarm(tmp_path):
    office = Office(tmp_path)
    film(office, 6, hall=actor(*FALL))
    office.restart()
    office.wait(1)
    office.wait(3600)
    film(office, 6, hall=actor(*FALL))
    assert [alarm.kind for alarm in office.alarms].count("trespass") == 2


def test_an_alarm_that_two_cameras_saw_waits_at_each_and_counts_once(tmp_path):
    office = Office(tmp_path, cameras=ROOM)
    office.raise_alarm("fall", "a", also_seen_by=("b",))
    office.raise_alarm("trespass", "b")
    assert office.desk.alarms.unacknowledged_by_camera() == {"a": 1, "b": 2}
    assert office.desk.alarms.count_unacknowledged() == 2
