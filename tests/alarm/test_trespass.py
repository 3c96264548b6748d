import pytest
from support.actors import Stage, actor, kinds, rectangle

ZONES = {"cage": rectangle("restricted", 400, 450, 700, 600)}
VISIT = [(0, "stand", 200), (3, "stand", 500), (20, "stand", 500), (23, "stand", 200)]


@pytest.mark.parametrize("fps", [5, 10])
def test_one_event_per_stay(fps):
    (event,) = Stage(ZONES, fps=fps).run(30, actor(*VISIT))
    assert (event.kind, event.zone) == ("trespass", "cage")
    assert event.start_s == pytest.approx(2, abs=0.25)
    assert event.raised_s - event.start_s == pytest.approx(0.6, abs=0.01)
    assert event.end_s == pytest.approx(21.2, abs=0.3)


def test_the_feet_count_and_not_the_head():
    assert Stage({"shelf": rectangle("restricted", 400, 200, 700, 450)}).run(9, actor(*VISIT)) == []


def test_a_brief_step_inside_is_not_a_stay():
    keys = [(0, "stand", 300), (1, "stand", 415), (2, "stand", 300)]
    assert Stage(ZONES).run(5, actor(*keys)) == []


def test_swaying_on_the_border_is_one_stay():
    sway = [(time_s, "stand", 415 if time_s % 4 else 385) for time_s in range(0, 40, 2)]
    assert len(Stage(ZONES).run(40, actor(*sway))) == 1


def test_someone_cut_by_the_lower_edge_stands_on_it():
    assert kinds(Stage(ZONES).run(3, actor((0, "stand", 500, 690)))) == ["trespass"]


@pytest.mark.parametrize(
    ("unseen", "renumber_at_s"), [([(6, 8)], ()), ([(6, 13)], ()), ((), (4, 9))]
)
def test_a_stay_outlasts_occlusion_and_new_ids(unseen, renumber_at_s):
    (event,) = Stage(ZONES, renumber_at_s=renumber_at_s).run(30, actor(*VISIT, unseen=unseen))
    assert event.end_s > 20


def test_each_person_and_each_return_is_an_event():
    again = actor(*VISIT, (26, "stand", 500))
    other = actor((5, "stand", 950), (8, "stand", 650))
    assert len(Stage(ZONES).run(30, again, other)) == 3


def test_a_fall_in_the_zone_raises_both_and_both_stay_open():
    keys = [(0, "stand", 650), (2, "stand", 650), (2.7, "lie", 650)]
    events = Stage(ZONES).run(25, actor(*keys, unseen=[(6, 99)]))
    assert [(e.kind, e.end_s) for e in events] == [("trespass", None), ("fall", None)]


def test_a_second_intruder_is_not_taken_for_one_who_is_hidden():
    hidden = actor((0, "stand", 550), unseen=[(5, 99)])
    assert len(Stage(ZONES).run(12, hidden, actor((6, "stand", 900), (9, "stand", 650)))) == 2
