"""Who is told what, and when."""

import pytest
from support.desks import NOTIFY, Office

from lowlux.service.delivery.people import notice


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path, cameras={name: {} for name in ("hall", "a", "b", "c")})


def test_an_alarm_repeats_until_acknowledged_and_that_does_not_end_it(office):
    id = office.raise_alarm()
    ((first,),) = office.batches()
    office.wait(299)
    assert office.sent() == []
    office.wait(2)
    ((reminder,),) = office.batches()
    assert (reminder.state, reminder.id) == ("reminder", first.id)
    assert reminder.message_id != first.message_id
    for name in ("ada", "bo"):
        office.desk.acknowledge([id], name)
    office.wait(1000)
    ((told,),) = office.batches()
    assert (told.state, told.acknowledged_by, told.ended_at) == ("acknowledged", "ada", None)
    office.desk.end(id, office.now)
    assert office.sent() == [("fall", "ended")]


def test_someone_who_fell_and_got_up_still_needs_checking(office):
    office.desk.end(office.raise_alarm(), office.now)
    assert office.sent() == [("fall", "raised"), ("fall", "ended")]
    reminded = [minute for minute in range(1, 60) if office.wait(60) or office.sent()]
    assert reminded == [5, 10, 20, 40]


def test_a_camera_that_sees_again_reminds_nobody(office):
    office.desk.end(office.raise_alarm("camera_blind"), office.now)
    office.sent()
    office.wait(3600)
    assert office.sent() == []


def test_of_many_stays_in_a_zone_one_reminds(office):
    for _ in range(5):
        office.desk.end(latest := office.raise_alarm("trespass"), office.now)
    office.sent()
    office.wait(301)
    assert [each.id for (each,) in office.batches()] == [latest]


def test_a_busy_zone_is_one_notice_to_people_at_once_and_then_a_digest(office):
    sizes = []
    for _ in range(70):
        office.desk.end(office.raise_alarm("trespass", zone="bay"), office.now)
        sizes += map(len, office.batches("phone"))
        office.wait(5)
    assert sizes == [1, 61]
    office.raise_alarm("trespass", zone="busbars")
    assert "busbars" in [each.zone for each in office.batches("phone")[0]]


def test_a_second_person_is_told_only_if_the_first_does_not_answer(tmp_path):
    second = {"url": "", "name": "second", "after": "2 min", "kinds": "Fall, person down"}
    office = Office(tmp_path, notify=NOTIFY | {"apprise": [second]})
    answered, ignored = office.raise_alarm(), office.raise_alarm()
    office.raise_alarm("trespass")
    office.wait(119)
    office.desk.acknowledge([answered], "ada")
    assert office.sent("second") == []
    office.restart()
    office.wait(2)
    assert [(m.id, m.state) for (m,) in office.batches("second")] == [(ignored, "raised")]


def test_a_destination_filters_by_camera_but_hears_of_the_service(tmp_path):
    notify = {"webhooks": [{"url": "", "name": "hook", "cameras": "a"}]}
    office = Office(tmp_path, cameras={"a": {}, "b": {}}, notify=notify)
    office.raise_alarm("trespass", "a")
    office.raise_alarm("fall", "b")
    office.desk.report_fault("disk", "data", "it is full")
    assert office.sent() == [("trespass", "raised"), ("service_fault", "raised")]


def test_a_new_fall_goes_ahead_of_any_backlog_and_each_alarm_keeps_its_order(office):
    for kind in ("trespass", "fall", "trespass"):
        office.desk.end(office.raise_alarm(kind), office.now)
    for _ in range(10):
        office.wait(301)
    newest = office.raise_alarm()
    messages = [message for (message,) in office.batches()]
    assert messages[0].id == newest
    assert [(m.kind, m.state) for m in messages[1:]] == [
        (kind, state) for kind in ("fall", "trespass", "trespass") for state in ("raised", "ended")
    ]


def test_a_message_that_is_always_refused_holds_up_no_other(office):
    office.raise_alarm()
    office.raise_alarm("trespass")
    for _ in range(3):
        office.outbox.refused(office.outbox.next_for("hook", office.now))
    office.raise_alarm("action")
    assert [kind for kind, _ in office.sent()] == ["trespass", "fall", "action"]


def test_a_removed_destination_leaves_no_messages_behind(office, tmp_path):
    office.raise_alarm()
    assert Office(tmp_path, notify={"webhooks": NOTIFY["webhooks"]}).outbox.waiting() == {"hook": 1}


@pytest.mark.parametrize(
    ("webhooks", "kinds"),
    [
        (["b", "a"], [["trespass"], ["fall"]]),
        (["b"], [["trespass"]]),
        (["new", "a", "b"], [[], ["fall"], ["trespass"]]),
        (["a, mended", "b"], [["fall"], ["trespass"]]),
        ([{"url": "a", "name": "named"}, "b"], [["fall"], ["trespass"]]),
    ],
    ids=["swapped", "one removed", "one put first", "address changed", "renamed"],
)
def test_unsent_messages_stay_with_their_destination(tmp_path, webhooks, kinds):
    first = [{"url": "a", "kinds": "fall"}, {"url": "b", "kinds": "trespass"}]
    office = Office(tmp_path, notify={"webhooks": first})
    for kind in ("fall", "trespass"):
        office.desk.end(office.raise_alarm(kind), office.now)
    office = Office(tmp_path, notify={"webhooks": webhooks})
    sent = [office.sent(name) for name in office.site.notify.routes]
    assert [[kind for kind, state in each if state == "raised"] for each in sent] == kinds
    assert office.outbox.waiting() == {}


def test_a_destination_whose_filters_were_narrowed_is_not_told_of_the_past(office, tmp_path):
    office.raise_alarm()
    office = Office(tmp_path, notify={"apprise": {"url": "", "name": "phone", "kinds": "trespass"}})
    office.wait(1000)
    assert office.sent("phone") == []


def test_acknowledging_ends_the_gathering_of_trespasses(office):
    first = office.raise_alarm("trespass")
    office.sent("phone")
    office.raise_alarm("trespass")
    assert office.sent("phone") == []
    office.desk.acknowledge([first], "ada")
    assert office.sent("phone") == [("trespass", "raised")]


def test_cameras_that_drop_together_are_one_notice_to_people(office):
    for camera in ("hall", "a", "b", "c"):
        office.raise_alarm("camera_blind", camera, cause="offline")
        office.wait(1)
        assert office.sent("phone") == []
        assert office.sent() == [("camera_blind", "raised")]
    office.wait(3)
    (batch,) = office.batches("phone")
    title, body = notice(batch, None)
    assert (title, len(body.splitlines())) == ("Camera cannot see (4 cameras)", 4)


def test_a_camera_that_comes_and_goes_wakes_people_twice_in_a_while_or_if_it_stays_away(office):
    for _ in range(30):
        id = office.raise_alarm("camera_blind")
        office.wait(30)
        office.desk.end(id, office.now)
        office.wait(10)
    assert office.sent("phone").count(("camera_blind", "raised")) == 4
    office.raise_alarm("camera_blind")
    office.wait(301)
    office.wait(10)
    assert office.sent("phone") == [("camera_blind", "raised")]


def test_a_silence_is_for_one_camera_and_kind_survives_a_restart_and_expires(office):
    office.controls.silence("hall", "trespass", 600, "ada")
    office.restart()
    office.desk.end(office.raise_alarm("trespass"), office.now)
    lasting = office.raise_alarm("trespass")
    office.desk.acknowledge([office.raise_alarm(), office.raise_alarm("trespass", "a")], "ada")
    assert {(m.kind, m.camera) for (m,) in office.batches()} == {
        ("fall", "hall"),
        ("trespass", "a"),
    }
    office.wait(599)
    assert office.sent() == []
    office.wait(2)
    assert [(m.id, m.state) for (m,) in office.batches()] == [(lasting, "raised")]


def test_a_failing_destination_is_reported_through_the_others_once(office):
    for _ in range(3):
        office.desk.report_fault("destination", "phone", "phone gets no alarms")
    office.wait(10)
    assert (office.sent(), office.sent("phone")) == ([("service_fault", "raised")], [])
    office.desk.report_fault("destination", "phone", None)
    assert office.sent() == [("service_fault", "ended")]


def test_a_schedule_arms_in_local_time_and_a_switch_holds_until_it_changes(tmp_path):
    square = [[0, 0], [1, 0], [1, 1]]
    zones = {
        "bay": {"kind": "restricted", "points": square, "armed": "mon-fri 18:00-06:00"},
        "vault": {"kind": "restricted", "points": square},
        "bed": {"kind": "rest", "points": square},
    }
    office = Office(tmp_path, cameras={"hall": {"zones": zones}}, time_zone="asia/tokyo")
    assert list(office.controls.in_force("hall")) == ["bay", "vault", "bed"]  # at 21:00 there
    office.controls.arm("hall", "bay", False)
    office.controls.arm("hall", "vault", False)
    office.restart()
    assert list(office.controls.in_force("hall")) == ["bed"]
    office.wait(22 * 3600)
    assert office.controls.armed("hall") == {"bay": True, "vault": False}
