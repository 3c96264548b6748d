"""How the recogniser's opinion and the rules make one decision. The opinions here are scripted."""

import itertools

import numpy as np
import pytest
from support.actors import Stage, actor, kinds, rectangle

from lowlux import Timers
from lowlux.action.reading import Reading
from lowlux.action.recogniser import Recogniser
from lowlux.action.trail import BOX, PRESENT

FALL = [(0, "stand"), (2, "stand"), (2.7, "lie")]
BRISK = [(0, "stand"), (2, "stand"), (3.4, "lie")]  # just enough for the rules
UNSEEN_BY_RULES = [(0, "stand"), (2, "stand"), (2.7, "squat")]
FOR_EVER = 1e9


def after_a_descent(odds, went_down=1.0):
    """Has that opinion while the window shows the person's top sinking, and else sees nothing."""

    def recognise(window):
        tops = window[window[:, PRESENT] > 0, BOX][:, 1]
        if len(tops) and tops[-1] - tops[0] > 50:
            return Reading("none", {}, odds, went_down)
        return Reading("none", {}, -6, 0)

    return recognise


@pytest.mark.parametrize(
    ("keys", "odds", "sensitivity", "raised"),
    [
        (BRISK, 0, 0.5, True),
        (BRISK, -4, 0.5, False),
        (BRISK, -4, 1, True),
        (BRISK, 0, 0, False),
        (FALL, -2, 0.5, True),
        (UNSEEN_BY_RULES, 4, 0.5, True),
        (UNSEEN_BY_RULES, 0, 0.5, False),
        (UNSEEN_BY_RULES, 0, 0.7, True),
        (UNSEEN_BY_RULES, 4, 0, False),
    ],
)
def test_evidence_adds_up_against_one_sensitivity(keys, odds, sensitivity, raised):
    stage = Stage(recognise=after_a_descent(odds), settings={"sensitivity": sensitivity})
    assert kinds(stage.run(15, actor(*keys))) == ["fall"] * raised


@pytest.mark.parametrize("unseen", [(), [(2.6, FOR_EVER)]], ids=["in view", "out of sight"])
def test_someone_excused_as_lying_down_still_raises_person_down(unseen):
    (event,) = Stage(recognise=after_a_descent(-6)).run(40, actor(*FALL, unseen=unseen))
    assert (event.kind, event.end_s) == ("person_down", None)


def test_someone_who_only_ducked_out_of_sight_raises_nothing():
    stage = Stage(recognise=after_a_descent(-6, went_down=0))
    assert stage.run(40, actor(*FALL, unseen=[(2.45, FOR_EVER)])) == []


def test_an_excused_person_who_gets_up_raises_nothing():
    assert (
        Stage(recognise=after_a_descent(-6)).run(45, actor(*FALL, (8, "lie"), (10, "stand"))) == []
    )


def test_a_fall_that_only_the_recogniser_saw_lasts_until_they_rise():
    keys = [*UNSEEN_BY_RULES, (40, "squat"), (41, "stand")]
    fall, down = Stage(recognise=after_a_descent(4)).run(50, actor(*keys))
    assert kinds([fall, down]) == ["fall", "person_down"]
    assert fall.reason.startswith("moved as in a fall")
    assert fall.end_s == pytest.approx(42, abs=1)


def test_the_recogniser_has_no_say_in_or_out_of_a_rest_zone():
    bed = {"bed": rectangle("rest", 280, 340, 560, 430)}
    rolls_out = actor((0, "lie", 500, 420), (2, "lie", 500, 420), (2.7, "lie"))
    assert kinds(Stage(bed, recognise=after_a_descent(-6)).run(15, rolls_out)) == ["fall"]
    flops_in = actor((0, "stand", 500, 420), (2, "stand", 500, 420), (2.7, "lie", 500, 420))
    assert Stage(bed, recognise=after_a_descent(6)).run(40, flops_in) == []


def scripted(*spells, went_down=1.0):
    """Odds by time: each spell is (from, odds). A stage asks five times a second, from 0.2 s."""
    clock = itertools.count(0.2, 0.2)

    def recognise(window):
        time_s = next(clock)
        odds = [-6, *(odds for start_s, odds in spells if start_s <= time_s)][-1]
        return Reading("none", {}, odds, went_down)

    return recognise


@pytest.mark.parametrize("fall_s", [0, 4, 10])
def test_however_long_the_wait_the_fall_is_weighed_while_it_shows(fall_s):
    stage = Stage(timers=Timers(fall_s=fall_s), recognise=scripted((2.6, 1), (5.4, -6)))
    (event,) = stage.run(20, actor(*FALL))
    assert event.raised_s == pytest.approx(2.7 + fall_s, abs=1)


@pytest.mark.parametrize("sensitivity", [0.5, 0.7, 0.9])
@pytest.mark.parametrize("first", [1, 3])
def test_an_early_opinion_does_not_keep_the_rules_from_seeing_a_drop_out_of_sight(
    first, sensitivity
):
    stage = Stage(recognise=scripted((2.3, first), (2.9, 0)), settings={"sensitivity": sensitivity})
    person = actor((0, "stand"), (2, "stand"), (2.4, "squat", 500, 530), unseen=[(2.45, FOR_EVER)])
    assert kinds(stage.run(40, person)) == ["fall", "person_down"]


def test_nor_does_one_that_comes_while_they_are_still_in_view():
    person = actor((0, "stand"), (2, "stand"), (2.4, "squat", 500, 530), unseen=[(3.2, FOR_EVER)])
    events = Stage(recognise=scripted((2.5, 2), (3, 0))).run(40, person)
    assert kinds(events) == ["fall", "person_down"]


def test_a_fall_whose_ending_is_unclear_at_first_is_weighed_while_it_shows():
    keys = [(2.4, "bend", 500, 590), (3.3, "lie away", 500, 590), (4.6, "floor")]
    person = actor((0, "stand"), (2, "stand"), *keys, unseen=[(5.2, FOR_EVER)])
    assert kinds(Stage(recognise=scripted((2.6, 1), (5, -6))).run(15, person)) == ["fall"]


def test_an_opinion_that_lags_does_not_keep_someone_down_who_is_up_again():
    stumble = actor(*FALL, (3.3, "lie"), (4, "stand"))
    assert Stage(recognise=scripted((2.6, 4), (6, -6))).run(40, stumble) == []


@pytest.mark.parametrize(("odds", "raised"), [(2, []), (4, ["fall"])])
def test_onto_hands_and_knees_the_recogniser_alone_must_be_surer(odds, raised):
    scrubs = actor((0, "stand"), (2, "stand"), (5, "all fours"))
    assert kinds(Stage(recognise=scripted((4.6, odds), (7.5, -6))).run(15, scrubs)) == raised


def test_a_fall_that_reads_as_upright_raises_person_down_too():
    events = Stage(recognise=scripted((3, 4), (6, -6))).run(40, actor((0, "chair")))
    assert kinds(events) == ["fall", "person_down"]


def test_nobody_falls_while_walking_or_by_sinking_in_an_exit():
    walker = actor((0, "stand", 100), (7, "stand", 900))
    assert Stage(recognise=scripted((2, 4), (5, -6))).run(7, walker) == []
    stairs = {"stairs": rectangle("exit", 400, 400, 600, 600)}
    descends = actor(*UNSEEN_BY_RULES, unseen=[(3, FOR_EVER)])
    assert Stage(stairs, recognise=after_a_descent(4)).run(40, descends) == []
    assert "fall" in kinds(Stage(recognise=after_a_descent(4)).run(40, descends))


@pytest.mark.parametrize(("odds", "raised"), [(1.5, []), (4, ["fall"])])
def test_of_someone_who_left_by_the_side_the_recogniser_alone_must_be_surer(odds, raised):
    leaves = actor((0, "stand", 920), (3, "bend", 920), unseen=[(3, FOR_EVER)])
    stage = Stage(recognise=scripted((3.6, odds)))
    assert kinds(stage.run(10, leaves)) == raised


def test_flopping_onto_a_sofa_is_not_for_the_recogniser_alone_to_call_a_fall():
    flops = actor((0, "stand"), (2, "stand"), (3, "chair"), (5, "lie", 500, 450))
    assert Stage().run(15, flops) == Stage(recognise=scripted((4.6, 4))).run(15, flops) == []
    to_the_floor = actor((0, "stand"), (2, "stand"), (3, "chair"), (6, "lie"))
    assert kinds(Stage(recognise=scripted((5.6, 4))).run(15, to_the_floor)) == ["fall"]


def test_a_fall_just_after_an_excused_one_is_its_own():
    keys = [*FALL, (7.5, "lie"), (8.5, "stand"), (9.3, "stand"), (10, "lie")]
    (event,) = Stage(recognise=scripted((9.8, 4))).run(20, actor(*keys))
    assert (event.start_s, event.raised_s) == pytest.approx((9.3, 11.7), abs=0.6)


def test_a_new_track_id_keeps_the_window():
    stage = Stage(recognise=after_a_descent(4), renumber_at_s=[2.6])
    assert kinds(stage.run(15, actor(*UNSEEN_BY_RULES))) == ["fall"]


@pytest.mark.parametrize("fps", [5, 10])
@pytest.mark.parametrize(
    ("keys", "raised"),
    [
        (FALL, ["fall", "person_down"]),
        ([(0, "chair"), (2, "chair"), (2.9, "lie")], ["fall", "person_down"]),
        ([(0, "stand"), (2, "stand"), (3, "squat"), (4, "floor"), (6, "lie")], ["person_down"]),
        *[([(0, "stand"), (2, "stand"), (2.7, shape)], []) for shape in ("squat", "bend", "chair")],
    ],
)
def test_with_the_shipped_model(keys, raised, fps):
    assert kinds(Stage(fps=fps, recognise=Recogniser().read).run(40, actor(*keys))) == raised


def waving_between(*places):
    def recognise(window):
        score = 0.9 * (np.searchsorted(places, window[-1, BOX][0]) % 2)
        return Reading("wave" if score else "none", {"wave": score, "run": 1 - score}, -6, 0)

    return recognise


def test_a_chosen_action_is_one_event_per_spell_and_a_flicker_is_none():
    walker = actor((0, "stand", 118), (16, "stand", 918))  # the box's left is at 100 + 50 a second
    recognise = waving_between(200, 300, 320, 400, 500, 510, 700, 800)
    first, second = Stage(recognise=recognise, settings={"action_events": ["Wave"]}).run(16, walker)
    assert (first.kind, first.action, first.track) == ("action", "wave", 1)
    assert (first.start_s, first.raised_s, first.end_s) == pytest.approx((2, 2.4, 6), abs=0.3)
    assert second.start_s == pytest.approx(12, abs=0.3)
    assert Stage(recognise=recognise).run(16, walker) == []


def test_no_action_is_raised_in_an_ignore_zone():
    screen = {"screen": rectangle("ignore", 400, 200, 600, 550)}
    stage = Stage(screen, recognise=waving_between(0), settings={"action_events": ["wave"]})
    assert stage.run(5, actor((0, "stand"))) == []
    stage.zones = {}
    assert kinds(stage.run(5, actor((0, "stand")))) == ["action"]
