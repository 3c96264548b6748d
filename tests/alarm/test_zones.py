import pytest
from support.actors import Stage, actor, kinds, rectangle

BED = {"bed": rectangle("rest", 280, 380, 540, 455)}
ON_BED = (500, 440)
FALL = [(0, "stand"), (2, "stand"), (2.7, "lie")]


def test_lying_in_a_rest_zone_is_normal_even_after_a_flop():
    assert Stage(BED).run(60, actor((0, "stand"), (2, "stand"), (2.6, "lie", *ON_BED))) == []


def test_getting_out_of_bed_is_normal():
    keys = [(0, "lie", *ON_BED), (3, "lie", *ON_BED), (5, "chair"), (7, "chair"), (8, "stand")]
    assert Stage(BED).run(45, actor(*keys)) == []


@pytest.mark.parametrize(
    ("takes_s", "unseen"),
    [(0.5, ()), (6, ()), (0.5, [(3, 20.6)])],
    ids=["rolls out", "slides out", "was under a blanket"],
)
def test_from_the_bed_to_the_floor_is_a_fall_for_someone_never_upright(takes_s, unseen):
    keys = [(0, "lie", *ON_BED), (20, "lie", *ON_BED), (20 + takes_s, "lie", 500, 510)]
    (event,) = Stage(BED).run(32, actor(*keys, unseen=unseen))
    assert event.kind == "fall"
    assert "bed" in event.reason


def test_being_helped_back_to_bed_ends_the_fall():
    keys = [(0, "lie", *ON_BED), (2, "lie", *ON_BED), (2.5, "lie", 500, 510), (8, "lie", 500, 510)]
    (event,) = Stage(BED).run(20, actor(*keys, (10, "lie", *ON_BED)))
    assert event.end_s == pytest.approx(11, abs=1)


def test_in_an_exit_vanishing_is_normal_but_lying_is_not():
    hatch = {"hatch": rectangle("exit", 300, 400, 600, 560)}
    drop = actor((0, "stand"), (2, "stand"), (2.4, "squat"), unseen=[(2.45, 99)])
    assert kinds(Stage().run(10, drop)) == ["fall"]
    assert Stage(hatch).run(10, drop) == []
    (event,) = Stage(hatch).run(20, actor(*FALL, unseen=[(8, 99)]))
    assert (event.kind, event.end_s) == ("fall", None)


def test_ignore_hides_what_lives_there():
    zones = {
        "screen": rectangle("ignore", 280, 280, 560, 530),
        "all": rectangle("restricted", 0, 0, 1000, 600),
    }
    stage = Stage(zones)
    assert stage.run(40, actor(*FALL)) == []
    assert stage.step.tracks == ()


@pytest.mark.parametrize("renumber_at_s", [(), (2.4,)])
def test_ignore_does_not_hide_someone_who_falls_into_it(renumber_at_s):
    stage = Stage({"rug": rectangle("ignore", 280, 420, 480, 560)}, renumber_at_s=renumber_at_s)
    assert kinds(stage.run(40, actor(*FALL))) == ["fall", "person_down"]


TALL_BED = {"bed": rectangle("rest", 280, 350, 560, 460)}


@pytest.mark.parametrize(
    "keys",
    [
        [(0, "stand", 520), (3, "stand", 520), (3.45, "floor", 520)],
        [(0, "lie", 520, 420), (3, "lie", 520, 420), (4, "floor", 520)],
        [(0, "lie", 520, 420), (3, "lie", 520, 420), (4, "lie", 520), (9, "floor", 520)],
    ],
    ids=["falls", "slides out", "falls out and sits up"],
)
def test_sitting_on_the_floor_against_the_bed_is_not_resting(keys):
    events = Stage(TALL_BED).run(40, actor(*keys))
    assert [(e.kind, e.end_s) for e in events] == [("fall", None), ("person_down", None)]


def test_kneeling_in_front_of_the_bed_is_no_fall_out_of_it():
    keys = [(0, "stand", 450), (2, "stand", 450), (5, "kneel", 420), (8, "kneel", 420)]
    searching = actor(*keys, (10, "all fours", 400), (15, "all fours", 400), (17, "stand", 400))
    assert Stage(TALL_BED).run(20, searching) == []


def test_a_visitor_who_is_lost_for_a_while_in_an_ignore_zone_still_counts():
    keys = [(0, "stand", 900), (4, "stand", 560), (12, "stand", 560), (12.6, "lie", 560)]
    stage = Stage({"coats": rectangle("ignore", 380, 300, 620, 520)})
    assert kinds(stage.run(20, actor(*keys, unseen=[(5, 9)]))) == ["fall"]
