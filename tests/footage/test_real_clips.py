"""Real models on real footage, from training rows. docs/accuracy.md has the full evaluation."""

import itertools
from fractions import Fraction

import cv2
import numpy as np
import pytest
from support.videos import write_video

import lowlux
from lowlux import Camera, Frame, InputError, Timers, Zone
from lowlux.evaluate.falls import fall_alarms, read_clips, score_falls
from lowlux.video.reader import VideoFile

EVERYWHERE = {"all": Zone(kind="restricted", points=[(0, 0), (1, 0), (1, 1), (0, 1)])}
FALLS = ["s01-fall-right", "s02-fall-forward", "s06-fall-left", "s01-fall-13", "s04-fall-01"]
OTHERS = ["s02-kneel", "s01-pick-up-object", "s02-sit-down", "s03-adl-07"]


def frames_of(path, start_s=0, end_s=1e9):
    with VideoFile(path) as video:
        until_end = itertools.takewhile(lambda frame: frame.time_s < end_s, video)
        return [Frame(f.time_s - start_s, f.pixels) for f in until_end if f.time_s >= start_s]


def test_falls_are_caught_and_everyday_movements_are_not(analyzer, data):
    clips = [
        c for c in read_clips(data / "falls/clips.csv", "train") if c.path.stem in FALLS + OTHERS
    ]
    score = score_falls({clip: fall_alarms(analyzer, clip, Camera(), 3) for clip in clips})
    assert (score.falls, score.others) == (len(FALLS), len(OTHERS))
    assert (score.missed, score.false, score.extra_alarms) == ([], [], 0)
    assert score.median_delay_s < 2.5


@pytest.fixture(scope="module")
def fall(data):
    """Six seconds at 10 fps. The body is down at 3.2 s."""
    frames = frames_of(data / "falls/caucafall/s01-fall-right.mp4")
    pictures = [cv2.resize(f.pixels, (480, 320), interpolation=cv2.INTER_AREA) for f in frames]
    return np.array(pictures + pictures[-1:] * 5)


def uneven(pictures):
    kept = [index for index in range(len(pictures)) if index % 5 not in (1, 2)]
    return pictures[kept], {"stamps_s": np.array(kept) / 10 + 900}


@pytest.mark.parametrize(
    ("name", "prepare"),
    [
        ("plain.mp4", lambda p: (p, {})),
        ("raw.hevc", lambda p: (p, {"codec": "libx265"})),
        ("five-fps.avi", lambda p: (p[::2], {"codec": "mjpeg", "pix_fmt": "yuvj420p", "fps": 5})),
        ("grey-and-odd.mkv", lambda p: (p[:, 1:, 1:], {"codec": "ffv1", "pix_fmt": "gray"})),
        ("phone.mov", lambda p: (np.rot90(p, axes=(1, 2)), {"rotation": -90})),
        ("squeezed.mp4", lambda p: (p[:, :, ::2], {"pixel_aspect": Fraction(2)})),
        ("uneven.ts", uneven),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_file_gives_the_same_alarm(yolo, fall, tmp_path, name, prepare):
    pictures, how = prepare(fall)
    (event,) = yolo.events(write_video(tmp_path / name, pictures, **how))
    assert (event.kind, event.end_s) == ("fall", None)
    assert 4.3 <= event.raised_s <= 5.5


def test_lying_on_raises_person_down_and_a_frozen_picture_stops_nothing(yolo, fall):
    pictures = [*fall, *[fall[-1]] * 110]
    camera = Camera(timers=Timers(person_down_s=12, camera_blind_s=7))
    events = yolo.events_in((Frame(i / 10, p) for i, p in enumerate(pictures)), camera)
    assert [(event.kind, event.cause, event.end_s) for event in events] == [
        ("fall", None, None),
        ("camera_blind", "frozen", None),
        ("person_down", None, None),
    ]


def test_getting_up_ends_the_fall(yolo, fall):
    pictures = [*fall, *fall[::-1], *[fall[0]] * 10]
    (event,) = yolo.events_in(Frame(index / 10, picture) for index, picture in enumerate(pictures))
    assert event.kind == "fall"
    assert 10 < event.end_s < 13


def test_a_gap_in_the_recording_is_reported(yolo, fall):
    frames = [Frame(index / 10 + 60 * (index > 2), fall[index % 9]) for index in range(35)]
    (event,) = yolo.events_in(frames)
    assert (event.cause, event.start_s) == ("offline", 0.2)
    assert (event.raised_s, event.end_s) == pytest.approx((20.2, 60.3), abs=0.01)


@pytest.mark.usefixtures("yolo")
def test_a_file_that_breaks_off_yields_its_events_first(fall, tmp_path):
    path = write_video(tmp_path / "a.mkv", np.concatenate([fall, fall[::-1]]))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 55 // 100])
    events = lowlux.analyze(path)
    assert next(events).kind == "fall"
    with pytest.raises(InputError, match="breaks off at"):
        next(events)


def test_small_distant_people_are_found(yolo, data):
    def in_a_wide_view(frame):
        return Frame(frame.time_s, np.pad(frame.pixels, ((252, 252), (576, 576), (0, 0)), "edge"))

    # Three people, 75 to 90 pixels tall in a picture of 1920x1080.
    frames = map(in_a_wide_view, frames_of(data / "street/pets.mp4", end_s=3))
    events = list(yolo.events_in(frames, Camera(zones=EVERYWHERE)))
    assert 3 <= len(events) <= 4
    assert {event.kind for event in events} == {"trespass"}


def test_a_visitor_who_leaves_by_the_side_has_not_fallen(analyzer, data):
    frames = frames_of(data / "rooms/one-by-one-person-detection.mp4", 116, 124)
    (event,) = analyzer.events_in(frames, Camera(zones=EVERYWHERE))
    assert event.kind == "trespass"
    assert event.end_s == pytest.approx(3.7, abs=0.7)


def test_a_lamp_and_a_light_switch_are_nobody(analyzer, data):
    assert list(analyzer.events(data / "lights/dark-light.mp4", Camera(zones=EVERYWHERE))) == []
