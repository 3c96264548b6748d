import pytest
from support.actors import Stage, actor, kinds

from lowlux import Timers
from lowlux.action.recogniser import Recogniser

FALL = [(0, "stand"), (2, "stand"), (2.7, "lie")]
FOR_EVER = 1e9


@pytest.fixture(scope="module", params=["rules alone", "with the shipped model"])
def recognise(request):
    return None if request.param == "rules alone" else Recogniser().read


@pytest.mark.parametrize("fps", [5, 10])
@pytest.mark.parametrize(
    "keys",
    [
        FALL,
        [(0, "stand"), (2, "stand"), (2.7, "lie away")],
        [(0, "stand"), (2, "stand"), (2.45, "floor")],
        [(0, "chair"), (2, "chair"), (2.9, "lie")],
        [(0, "stand"), (2, "stand"), (2.5, "kneel"), (3.2, "lie")],
        [(0, "stand", 200), (2, "stand", 450), (2.7, "lie", 560)],
        [(0, "lie", 500, 420), (2, "lie", 500, 420), (2.5, "lie")],
    ],
    ids=[
        "topple",
        "along the view",
        "onto the seat",
        "off a chair",
        "by the knees",
        "slip",
        "roll",
    ],
)
def test_a_fall_is_one_event_that_says_why(keys, fps):
    (event,) = Stage(fps=fps).run(20, actor(*keys))
    assert event.kind == "fall"
    assert event.start_s == pytest.approx(2, abs=0.5)
    assert 1.2 < event.raised_s - keys[-1][0] < 2.5
    assert event.end_s is None
    assert event.reason.startswith("dropped ")
    assert 0.5 < event.confidence < 1


@pytest.mark.parametrize("fps", [5, 10])
@pytest.mark.parametrize("shape", ["squat", "kneel", "bend", "chair"])
def test_going_down_fast_is_no_fall_unless_to_the_floor(shape, fps):
    assert Stage(fps=fps).run(40, actor((0, "stand"), (2, "stand"), (2.5, shape))) == []


@pytest.mark.parametrize(
    "keys",
    [
        [(0, "lie"), (2, "lie"), (2.5, "floor"), (3, "squat"), (3.5, "stand")],
        [*FALL, (3.3, "lie"), (4, "stand")],
        [(0, "stand"), (2, "stand"), (4, "all fours")],
        [(0, "stand", 500, 300), (2, "stand", 500, 300), (5, "stand", 500, 800)],
    ],
    ids=["getting up", "stumble", "scrubbing the floor", "walking out under the camera"],
)
def test_what_raises_nothing(keys, recognise):
    assert Stage(recognise=recognise).run(45, actor(*keys)) == []


@pytest.mark.parametrize(
    ("keys", "down_s"),
    [
        ([(0, "stand"), (2, "stand"), (4, "squat"), (6, "floor"), (9, "lie")], 6),
        ([(0, "stand"), (2, "stand"), (10, "lie away")], 9),
        ([(0, "chair"), (2, "chair"), (8, "floor")], 7.5),
        ([(0, "lie")], 0),
    ],
    ids=["in stages", "slow collapse", "slide off a chair", "there from the start"],
)
def test_person_down_however_they_got_there(keys, down_s):
    (event,) = Stage().run(45, actor(*keys))
    assert event.kind == "person_down"
    assert event.raised_s == pytest.approx(down_s + 30, abs=1.5)


def test_vanishing_just_after_a_drop_is_a_fall():
    fall, down = Stage().run(60, actor(*FALL, unseen=[(2.45, FOR_EVER)]))
    assert kinds([fall, down]) == ["fall", "person_down"]
    assert "out of sight" in fall.reason
    assert fall.end_s is down.end_s is None


@pytest.mark.parametrize("shape", ["stand", "squat", "bend"])
def test_vanishing_without_a_drop_is_not(shape):
    assert Stage().run(40, actor((0, "stand"), (2, shape), unseen=[(5, FOR_EVER)])) == []


def test_losing_sight_ends_nothing_and_finding_them_again_doubles_nothing():
    events = Stage().run(200, actor(*FALL, unseen=[(6, 100), (120, FOR_EVER)]))
    assert kinds(events) == ["fall", "person_down"]
    assert [event.end_s for event in events] == [None, None]


def test_rising_ends_both_and_a_second_fall_is_a_new_event():
    up_and_down = [(10, "lie"), (11, "kneel"), (12, "stand"), (20, "stand"), (20.7, "lie")]
    events = Stage(timers=Timers(person_down_s=6)).run(24, actor(*FALL, *up_and_down))
    assert kinds(events) == ["fall", "person_down", "fall"]
    assert events[0].end_s == events[1].end_s == pytest.approx(12.5, abs=1)
    assert events[2].end_s is None


def test_sitting_up_on_the_floor_is_not_rising():
    events = Stage().run(40, actor(*FALL, (8, "lie"), (10, "floor")))
    assert [(e.kind, e.end_s) for e in events] == [("fall", None), ("person_down", None)]


def test_crawling_out_of_the_picture_ends_it():
    (event,) = Stage().run(25, actor(*FALL, (6, "lie"), (8, "all fours"), (18, "all fours", 1100)))
    assert event.end_s > 15


@pytest.mark.parametrize("at_s", [2.4, 3.5, 8, 13])
def test_a_new_track_id_neither_doubles_nor_loses_the_event(at_s):
    (event,) = Stage(renumber_at_s=[at_s]).run(25, actor(*FALL, (12, "lie"), (14, "stand")))
    assert event.kind == "fall"
    assert event.end_s == pytest.approx(15, abs=1.5)


@pytest.mark.parametrize("hidden", [(), [(8, 12)], [(5, FOR_EVER)]])
def test_a_passer_by_does_not_end_it(hidden):
    walker = actor((6, "stand", 980, 520), (9, "stand", 420, 520), (11, "stand", 420, 520),
                   (14, "stand", -60, 520))  # fmt: skip
    (event,) = Stage().run(25, actor(*FALL, unseen=hidden), walker)
    assert event.end_s is None


def test_two_people_make_two_events():
    second = actor((0, "stand", 800), (5, "stand", 800), (5.7, "lie", 800))
    first, other = Stage().run(12, actor(*FALL), second)
    assert first.track != other.track
    assert other.start_s == pytest.approx(5, abs=0.5)


def test_an_old_alarm_does_not_hide_a_new_fall_on_its_spot():
    later = actor((15, "stand", 980), (19, "stand"), (21, "stand"), (21.7, "lie"))
    events = Stage().run(28, actor(*FALL, unseen=[(5, FOR_EVER)]), later)
    assert kinds(events) == ["fall", "fall"]


def test_memory_is_bounded_however_many_come_and_go():
    visit = actor((0, "stand", 200), (1, "stand", 200), (1.7, "lie", 200), (4, "lie", 200),
                  (5, "stand", 200), (9, "stand", 1100))  # fmt: skip
    stage = Stage(fps=5)
    events = stage.run(30 * 15, lambda time_s: visit(time_s % 15))
    assert kinds(events) == ["fall"] * 30
    assert not stage.tracker.people
    assert not stage.step.open_events
    assert not stage.watch.suspects


@pytest.mark.parametrize(
    ("keys", "unseen"),
    [
        ([(13, "all fours", 350), (16, "all fours", 350), (17, "stand", 350)], ()),
        ([(13, "floor", 450), (16, "floor", 450), (17, "stand", 350)], ()),
        ([(17, "stand", 350)], [(12, 15.5)]),
    ],
    ids=["kneels over them", "sits beside them", "is lost too"],
)
def test_a_helper_who_hides_them_and_leaves_ends_nothing(keys, unseen, recognise):
    arrives = [(8, "stand", 1050), (11, "stand", 350)]
    helper = actor(*arrives, *keys, (21, "stand", 1100), unseen=unseen)
    events = Stage(recognise=recognise).run(40, actor(*FALL, unseen=[(11, FOR_EVER)]), helper)
    assert [(e.kind, e.end_s) for e in events] == [("fall", None), ("person_down", None)]


def test_someone_who_got_up_unseen_is_not_left_on_the_floor():
    keys = [(0, "stand"), (2, "stand"), (5, "kneel"), (8, "floor"), (12, "floor")]
    assert Stage().run(45, actor(*keys, (13, "stand", 560), unseen=[(11, 13)])) == []


def test_rising_and_leaving_by_an_inner_door_ends_it():
    keys = [*FALL, (6, "lie"), (7, "stand"), (8, "stand", 620)]
    (event,) = Stage().run(40, actor(*keys, unseen=[(8, FOR_EVER)]))
    assert event.end_s == pytest.approx(10, abs=0.5)


def test_a_much_later_fall_on_the_spot_replaces_an_unseen_one():
    again = [(45, "stand", 980), (49, "stand"), (51, "stand"), (51.7, "lie"), (58, "lie")]
    later = actor(*again, (60, "stand"), (64, "stand", 1100))
    events = Stage().run(95, actor(*FALL, unseen=[(5, FOR_EVER)]), later)
    assert kinds(events) == ["fall", "person_down", "fall"]
    assert events[2].raised_s <= events[0].end_s < events[2].end_s


def test_time_spent_scrubbing_does_not_count_as_down():
    keys = [(0, "stand"), (2, "stand"), (5, "all fours"), (45, "all fours"), (48, "floor", 640)]
    assert Stage().run(60, actor(*keys)) == []


def test_person_down_is_on_time_at_any_frame_rate():
    (event,) = Stage(fps=0.5).run(70, actor((0, "lie")))
    assert event.raised_s == pytest.approx(32, abs=2)
