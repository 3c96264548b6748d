"""The real pipeline on drawn pictures. A stand-in pose model sees only what each test lets it."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.actors import PICTURE, actor, kinds

from lowlux import Camera, Frame, Poses, Timers
from lowlux.core.skeleton import BONES
from lowlux.pipeline import pipeline_for
from lowlux.track.background import Background
from lowlux.track.shapes import measure_shape

SHRINK = 4
SIZE = PICTURE[0] // SHRINK, PICTURE[1] // SHRINK
RNG = np.random.default_rng(0)
FLOOR = cv2.resize(RNG.uniform(110, 170, (15, 25)), SIZE, interpolation=cv2.INTER_NEAREST)
NOISE = RNG.normal(0, 1.5, (37, *FLOOR.shape))
WALKS_IN = [(1, "stand", 150), (4, "stand", 500)]
FALLS = [*WALKS_IN, (5, "stand"), (5.7, "lie")]


def draw_body(picture, poses):
    for joints in poses.keypoints:
        points = (joints[:, :2] / SHRINK).astype(np.int32)
        cv2.polylines(picture, [points[list(bone)] for bone in [*BONES, (0, 5)]], False, 40, 8)


def run(
    times, person=None, *, skeleton_until_s=5.0, score=0.85, also=None, light_level=1, **settings
):
    pipeline, events = pipeline_for(Camera(**settings)), {}
    for index, time_s in enumerate(times):
        poses, picture = person(time_s) if person else Poses.empty(), FLOOR.copy()
        draw_body(picture, poses)
        if also:
            also(picture, time_s)
        grey = cv2.convertScaleAbs(light_level * picture + NOISE[index * index % len(NOISE)])
        view, looks = pipeline.survey(Frame(time_s, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)))
        scores = np.full(len(poses), score)
        seen = Poses(poses.boxes / SHRINK, scores, poses.keypoints / (SHRINK, SHRINK, 1))
        seen = seen if time_s <= skeleton_until_s else Poses.empty()
        whole = {look: seen for look in looks if look.covers(SIZE)}
        step = pipeline.update(view, whole, lambda _: {})
        events |= {event.id: event for event in step.changes if event.cause != "frozen"}
    return list(events.values()), step


def seconds(end_s):
    return (np.arange(10 * end_s) / 10).tolist()


def test_a_fall_with_no_skeleton_is_caught_by_the_silhouette():
    (event,), _ = run(seconds(10), actor(*FALLS))
    assert (event.kind, event.track) == ("fall", 1)
    assert "silhouette" in event.reason
    assert event.raised_s == pytest.approx(7.5, abs=0.4)
    assert run(seconds(10), actor(*FALLS), silhouette=False)[0] == []


def test_also_of_someone_who_stood_there_from_the_start():
    events, _ = run(seconds(6), actor((0, "stand"), (1, "stand"), (1.7, "lie")), skeleton_until_s=1)
    assert kinds(events) == ["fall"]


@pytest.mark.parametrize("shape", ["bend", "squat", "kneel", "chair"])
def test_everyday_movements_with_no_skeleton_raise_nothing(shape):
    person = actor(*WALKS_IN, (5, "stand"), (5.7, shape))
    events, step = run(seconds(12), person, timers=Timers(person_down_s=4))
    assert events == []
    assert step.tracks[0].silhouette is not None


def test_lying_still_for_an_hour_while_the_daylight_fades():
    def dusk(picture, time_s):
        picture *= 1 - 0.5 * time_s / 3600

    events, step = run([*seconds(40), *range(40, 3600, 3)], actor(*FALLS), also=dusk)
    assert [(event.kind, event.end_s) for event in events] == [
        ("fall", None),
        ("person_down", None),
    ]
    assert step.tracks[0].silhouette.tilt_deg > 80


def test_a_light_switch_and_a_passing_figure_do_not_end_the_alarm():
    passer = actor((12, "stand", 100), (16, "stand", 900))

    def disturb(picture, time_s):
        draw_body(picture, passer(time_s))
        picture *= 0.15 if time_s > 18 else 1

    events, _ = run(seconds(24), actor(*FALLS), also=disturb)
    assert [(event.kind, event.end_s) for event in events] == [("fall", None)]


def test_getting_up_as_a_silhouette_ends_the_alarm_and_the_next_fall_is_a_new_one():
    rises = (10, "lie"), (11.5, "stand"), (16, "stand", 850), (40, "stand", 850)
    events, _ = run(seconds(44), actor(*FALLS, *rises, (40.7, "lie", 850)))
    assert [(event.kind, event.end_s is None) for event in events] == [
        ("fall", False),
        ("fall", True),
    ]


@pytest.mark.parametrize(("patches", "raised"), [(3, ["fall"]), (1, []), (0, [])])
def test_someone_who_dissolves_in_the_dark_is_found_by_what_is_left_on_the_floor(patches, raised):
    def head_hands_and_feet(picture, time_s):
        for patch in range(patches * (time_s > 5.6)):
            picture[119:126, 118 + 17 * patch : 128 + 17 * patch] = 40

    person = actor(*WALKS_IN, (5, "stand"), unseen=[(5.0, 99)])
    assert kinds(run(seconds(10), person, also=head_hands_and_feet, light_level=0.2)[0]) == raised


@pytest.mark.parametrize(
    ("takes_s", "light", "score", "is_person"),
    [(3, 0.2, 0.62, False), (3, 0.2, 0.75, True), (14, 0.2, 0.62, True), (3, 1, 0.62, True)],
    ids=["trotting in the dark", "then plainly someone", "crawling in the dark", "by day"],
)
def test_a_low_figure_that_trots_in_the_dark_is_taken_for_a_pet(takes_s, light, score, is_person):
    figure = actor((1, "lie", 100), (1 + takes_s, "lie", 600), unseen=[(0, 1)])
    faintly = {"skeleton_until_s": 99, "score": score, "timers": Timers(person_down_s=4)}
    events, _ = run(seconds(11), figure, light_level=light, **faintly)
    assert kinds(events) == ["person_down"] * is_person


def test_a_silhouette_that_fidgets_stays_a_person():
    sways = [(at, "stand", 500 + 60 * (index % 2)) for index, at in enumerate(range(6, 140, 2))]
    person = actor(*WALKS_IN, *sways, (140, "stand"), (140.7, "lie"))
    assert kinds(run([*seconds(6), *range(6, 138), *seconds(144)[1380:]], person)[0]) == ["fall"]


def test_the_floor_under_someone_is_not_forgotten():
    room = np.hstack([np.full((60, 40), 50.0), np.full((60, 40), 150.0)])
    background, body, rng = Background(), np.zeros(room.shape, bool), np.random.default_rng(0)
    for index in range(4000):
        body[20:40, 10:30] = index > 20
        picture = np.where(body, 100, room) + rng.normal(0, 4, room.shape)
        background.compare(index / 10, picture.round().astype(np.uint8))
        background.learn(body, np.zeros_like(body))
    assert background.foreground[body].mean() > 0.95


def pet(picture, time_s):
    cv2.ellipse(picture, (int(min(20 * time_s, 125)), 125), (14, 6), 0, 0, 360, 40, -1)


def headlights(picture, time_s):
    left = int(60 * time_s) % 300
    picture[:, max(left - 40, 0) : left] += 80


def toppling_coat_stand(picture, time_s):
    draw_body(picture, actor(*FALLS)(time_s))


@pytest.mark.parametrize("light", [1, 0.2], ids=["lit", "dark"])
@pytest.mark.parametrize("thing", [pet, headlights, toppling_coat_stand])
def test_what_never_had_a_skeleton_is_nobody(thing, light):
    events, step = run(seconds(14), also=thing, light_level=light, timers=Timers(person_down_s=4))
    assert (events, step.tracks) == ([], ())


def chair(picture, time_s):
    left = int(np.interp(time_s, (1, 4), (40, 128)))
    picture[105:125, left : left + 24] = 40


def shadow(picture, time_s):
    picture[118:128, 80:130] *= 0.55 if 3 < time_s < 6 else 1


def passing_cat(picture, time_s):
    cv2.ellipse(
        picture, (int(np.interp(time_s, (3, 6), (40, 125))), 125), (12, 4), 0, 0, 360, 40, -1
    )


@pytest.mark.parametrize("light", [1, 0.2], ids=["lit", "dark"])
@pytest.mark.parametrize("thing", [pet, passing_cat, chair, shadow])
@pytest.mark.parametrize("leaves_to", [500, 1100], ids=["through a door", "at the side"])
def test_what_is_left_behind_does_not_become_the_person(thing, leaves_to, light):
    gone_s = 5.0 if leaves_to == 500 else 9.0
    person = actor(*WALKS_IN, (5, "stand"), (9, "stand", leaves_to), unseen=[(gone_s, 99)])
    timers = Timers(person_down_s=4)
    assert run(seconds(14), person, also=thing, light_level=light, timers=timers)[0] == []


@given(st.floats(0, 180), st.integers(1, 5))
def test_a_shape_is_measured_at_any_angle(degrees, block):
    mask = np.zeros((120, 120), np.uint8)
    corners = cv2.boxPoints(((60, 60), (20, 90), degrees))
    cv2.fillPoly(mask, [corners.round().astype(np.int32)], 1)
    shape = measure_shape(mask > 0, 27, block)
    assert shape.tilt_deg == pytest.approx(min(degrees, 180 - degrees), abs=1.5)
    assert (shape.length, shape.breadth) == pytest.approx((91 * block, 21 * block), abs=2 * block)
