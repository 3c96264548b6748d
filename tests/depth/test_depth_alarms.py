import itertools

import numpy as np
import pytest
from support.depth import BED, HERE, WALKS_IN, Sensor, falls

from lowlux import Analyzer, Camera, ConfigError, DepthFrame, Frame, Timers
from lowlux.depth.floor import find_floor, rays_of

LYING = HERE.but(lean_deg=90)
FALLS = WALKS_IN + falls()


@pytest.fixture(scope="module")
def events():
    def found(frames, **settings):
        timers = Timers(person_down_s=4, camera_blind_s=1)
        return list(analyzer.events_in(frames, Camera(kind="depth", timers=timers, **settings)))

    with Analyzer("none") as analyzer:
        yield found


def kinds(events):
    return [event.kind for event in events]


@pytest.mark.parametrize(("height_m", "pitch_deg"), [(0.9, 0), (2.2, 22), (3.2, 60)])
def test_the_floor_is_found_and_not_the_bed(height_m, pitch_deg):
    depth = Sensor(height_m, pitch_deg, boxes=[((-0.5, 1.5, 0), (3, 4, 0.5))]).metres()
    floor = find_floor(depth, rays_of(depth.shape, None))
    assert floor.below_m == pytest.approx(height_m, abs=0.05)
    assert floor.pitch_deg == pytest.approx(pitch_deg, abs=1)


@pytest.mark.parametrize(
    ("height_m", "pitch_deg", "heading_deg"),
    [(2.2, 22, 180), (2.2, 22, 90), (1, 0, 270), (3.5, 42, 0)],
)
def test_a_fall_in_any_direction_raises_both_alarms(events, height_m, pitch_deg, heading_deg):
    person = WALKS_IN + falls(stance=HERE.but(heading_deg=heading_deg))
    fall, down = events(Sensor(height_m, pitch_deg).film(person, seconds=7.5))
    assert (fall.kind, down.kind, fall.end_s) == ("fall", "person_down", None)
    assert 2.2 <= fall.start_s < 3 and fall.raised_s < 5.2 and "above the floor" in fall.reason


@pytest.mark.parametrize("scale", [0.75, 1.3])
def test_a_wrong_unit_costs_no_fall(events, scale):
    frames = (DepthFrame(f.time_s, scale * f.metres) for f in Sensor().film(FALLS, seconds=5.5))
    assert kinds(events(frames)) == ["fall"]


def test_someone_who_is_there_from_the_start_and_falls(events):
    assert kinds(events(Sensor().film([(0, HERE), *falls(0.5)], seconds=4))) == ["fall"]


def test_getting_up_ends_the_alarm(events):
    (fall,) = events(Sensor().film([*FALLS, (5.2, LYING), (6.2, HERE)], seconds=8))
    assert 6.5 < fall.end_s < 8


def test_lying_down_slowly_is_no_fall_but_staying_there_is_an_alarm(events):
    crouched = HERE.but(length=1.05)
    person = [
        *WALKS_IN,
        (3.5, crouched),
        (4, crouched),
        (5, LYING.but(lean_deg=65, length=1.3)),
        (6.5, LYING),
    ]
    assert kinds(events(Sensor().film(person, seconds=10.5))) == ["person_down"]


def test_a_deep_squat_is_an_alarm_only_after_much_longer(events):
    person = [*WALKS_IN, (3, HERE.but(length=0.85, girth=0.25))]
    (down,) = events(Sensor().film(person, seconds=18, fps=5))
    assert down.kind == "person_down" and down.raised_s > 15


def test_someone_who_faints_on_rising_from_a_squat_has_fallen(events):
    squat = HERE.but(length=0.85, girth=0.25)
    person = [*WALKS_IN, (4, squat), (10, squat), (10.6, HERE), (10.8, HERE), (11.4, LYING)]
    fall, *_ = events(Sensor().film(person, seconds=14.5, fps=5))
    assert fall.kind == "fall" and fall.raised_s > 12.5


def test_coming_up_on_a_knee_does_not_stop_the_wait_for_help(events):
    person = [*FALLS, (5.2, LYING), (5.8, HERE.but(length=1.08))]
    assert kinds(events(Sensor().film(person, seconds=8.5, fps=5))) == ["fall", "person_down"]


def test_someone_who_is_straight_back_on_a_knee_has_no_alarm(events):
    person = [*FALLS, (FALLS[-1][0] + 0.2, LYING), (FALLS[-1][0] + 0.7, HERE.but(length=1.08))]
    assert not events(Sensor().film(person, seconds=6, fps=5))


ON_BED = HERE.but(x=2.3, y=3.2, lean_deg=90, lift=0.5)
GOES_TO_BED = [
    (0, HERE.but(x=-3)),
    (1.5, HERE),
    (2.5, ON_BED.but(lean_deg=0, lift=0)),
    (3.2, ON_BED),
]


@pytest.mark.parametrize(
    "person",
    [
        GOES_TO_BED,
        [*WALKS_IN, (2.5, HERE.but(length=1.2))],
        [*WALKS_IN, (3, HERE.but(y=0.2))],
        [*WALKS_IN, (3.2, HERE.but(x=-3.5))],
        [
            (0, dog := LYING.but(x=3, y=2.6, length=0.9, lift=0.3, girth=0.14)),
            (2, dog.but(x=0)),
            (2.3, dog.but(x=0, lift=0)),
        ],
    ],
    ids=["flops on a bed", "sits down hard", "runs under the camera", "runs out", "a dog"],
)
def test_what_is_no_alarm(events, person):
    assert not events(Sensor(boxes=[BED]).film(person, seconds=7.5))


def test_sliding_off_the_bed_is_a_fall(events):
    edge = ON_BED.but(y=2.85)
    person = [*GOES_TO_BED, (4, ON_BED), (4.5, edge), (6, edge.but(y=2.6, lift=0))]
    assert kinds(events(Sensor(boxes=[BED]).film(person, seconds=8.2))) == ["fall"]


def test_so_is_rolling_off_its_far_side(events):
    there = HERE.but(x=0.9, y=3.3, lean_deg=90, lift=0.6)
    person = [(0, HERE.but(x=-3, y=2.6)), (2, HERE.but(x=0.9, y=2.7)), (3, there), (8, there)]
    person += [(9, there.but(y=4.15)), (9.5, there.but(y=4.2, lift=0))]
    sensor = Sensor(1.6, 15, boxes=[((-1, 3, 0), (1.2, 4, 0.6))])
    assert kinds(events(sensor.film(person, seconds=11.5))) == ["fall"]


def test_someone_who_was_in_bed_from_the_start_falls_out_too(events):
    edge = ON_BED.but(y=2.85)
    person = [(0, ON_BED), (1, ON_BED), (1.5, edge), (2, edge.but(y=2.6, lift=0))]
    assert "person_down" in kinds(events(Sensor(boxes=[BED]).film(person, seconds=7)))


@pytest.mark.parametrize("comes_s", [4, 5.5])
def test_a_cat_does_not_inherit_from_someone_who_leaves(events, comes_s):
    cat = LYING.but(length=0.5, girth=0.1, lift=0.1)
    way = [(comes_s, cat.but(x=2.9)), (comes_s + 1, cat.but(x=1))]
    assert not events(Sensor().film([*WALKS_IN, (4, HERE.but(x=3.2))], way, seconds=comes_s + 6))


def test_getting_up_while_no_frames_come_ends_the_alarm(events):
    frames = Sensor().film([*FALLS, (5.2, LYING), (6.2, HERE)], seconds=8.5)
    (fall,) = events(frame for frame in frames if not 5 < frame.time_s < 6.5)
    assert fall.end_s


def test_holes_as_nan_and_a_sparse_first_frame_do_no_harm(events):
    first, *rest = Sensor(boxes=[BED]).film([(t + 1, s) for t, s in FALLS], seconds=6.5)
    first.metres[:90] = 0
    frames = [DepthFrame(f.time_s, np.where(f.metres, f.metres, np.nan)) for f in (first, *rest)]
    assert kinds(events(frames)) == ["fall"]


def test_a_fall_behind_furniture_counts(events):
    sofa = (-2, 2.4, 0), (0.5, 3, 1)
    (fall,) = events(Sensor(1.5, 10, boxes=[sofa]).film(FALLS, seconds=5.5))
    assert fall.kind == "fall" and "out of sight" in fall.reason


def test_a_fall_against_a_door_that_was_just_opened_counts(events):
    door = (0.15, 3.3, 0), (0.9, 3.35, 2)
    person = [(0, HERE.but(x=-3)), (2, HERE), *falls()]
    frames = Sensor().film(person, seconds=5.5, boxes=lambda time_s: [door] * int(time_s > 1.5))
    assert kinds(events(frames)) == ["fall"]


def test_a_helper_who_comes_and_goes_does_not_end_the_alarm(events):
    beside = HERE.but(x=-0.7, y=3.1)
    helper = [
        (3, beside.but(x=3)),
        (5.5, beside),
        (6, beside.but(length=1.1)),
        (7.5, beside),
        (9.5, beside.but(x=3)),
    ]
    found = events(Sensor().film(FALLS, helper, seconds=11))
    assert [(each.kind, each.end_s) for each in found] == [("fall", None), ("person_down", None)]


def test_someone_who_lies_still_never_becomes_the_room_and_a_rolled_carpet_does(events):
    carpet = (0.3, 4.3, 0), (2, 4.6, 0.35)
    frames = Sensor().film(
        [*FALLS, (15, LYING), (16, HERE)], seconds=18, fps=5, boxes=lambda t: [carpet] * int(t > 1)
    )
    assert [(e.kind, e.end_s > 16) for e in events(frames)] == [
        ("fall", True),
        ("person_down", True),
    ]


def test_zones_work(events):
    square = [[0.3, 0.55], [0.7, 0.55], [0.7, 0.95], [0.3, 0.95]]
    zones = {"vault": {"kind": "restricted", "points": square}}
    assert kinds(events(Sensor().film(WALKS_IN, seconds=3), zones=zones)) == ["trespass"]
    zones = {"mat": {"kind": "rest", "points": [[0, 0.3], [1, 0.3], [1, 1], [0, 1]]}}
    assert not events(Sensor().film(FALLS, seconds=5.5), zones=zones)


def test_without_a_floor_in_view_it_says_so_and_still_tries(events):
    found = events(Sensor(1.1, 0, has_floor=False).film(FALLS, seconds=5.5))
    assert kinds(found) == ["camera_blind", "fall"] and "no floor" in found[0].reason


def test_a_covered_or_frozen_camera_is_reported(events):
    *before, last = Sensor().film(seconds=1)
    covered = [DepthFrame(1 + n / 5, 0 * last.metres) for n in range(8)]
    frozen = [last.at(1 + n / 2) for n in range(20)]
    assert [events(before + after)[0].cause for after in (covered, frozen)] == ["covered", "frozen"]


def test_a_camera_that_is_tilted_learns_the_room_again_and_doubts_its_zones(events):
    def frames():
        later = [(time_s + 4, stance) for time_s, stance in FALLS]
        return itertools.chain(
            Sensor().film(seconds=1), Sensor(pitch_deg=34).film(later, start_s=1, seconds=9.3)
        )

    assert kinds(events(frames())) == ["fall"]
    zones = {"door": {"kind": "exit", "points": [[0, 0], [0.1, 0], [0, 0.1]]}}
    assert [each.cause for each in events(frames(), zones=zones)] == ["moved", None]


def test_frames_must_suit_the_camera(events, yolo):
    with pytest.raises(ConfigError, match="takes `DepthFrame`s"):
        events([Frame(0, np.zeros((9, 9, 3), np.uint8))])
    with pytest.raises(ConfigError, match="kind: depth"):
        list(yolo.events_in(Sensor().film(seconds=1)))
    with pytest.raises(ConfigError, match="only a depth camera"), Analyzer("none") as analyzer:
        analyzer.driver(Camera())


@pytest.mark.parametrize(("clip", "expected"), [("fall-01", ["fall"]), ("adl-21", [])])
def test_real_footage(data, clip, expected):
    from lowlux.evaluate.falls import Clip, clip_events

    with Analyzer("none") as analyzer:
        held = Clip(clip, data / f"depth-falls/{clip}.mp4", is_fall=True)
        assert kinds(clip_events(analyzer, held, Camera(kind="depth"), 3)) == expected
