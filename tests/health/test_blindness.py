import cv2
import numpy as np
import pytest
from support.scenes import at_night, with_clock
from support.videos import write_video

from lowlux import Camera, Frame, Timers
from lowlux.alarm.watch import Watch
from lowlux.demo.room import draw_room
from lowlux.health.meter import Meter
from lowlux.train.sensor import through_h264
from lowlux.video.reader import VideoFile

ROOM = cv2.resize(draw_room(), (256, 144), interpolation=cv2.INTER_AREA)
HAND = np.broadcast_to(np.linspace(60, 130, 256)[None, :, None], ROOM.shape)
NOISE = np.random.default_rng(0)


def live(picture, seconds):
    noisy = picture + NOISE.normal(0, 3, (int(seconds * 5), *ROOM.shape[:2], 1))
    return list(noisy.clip(0, 255).astype(np.uint8))


def blind_spells(frames, wait_s=20, has_zones=False):
    meter, watch, events = (
        Meter(has_zones=has_zones),
        Watch(Camera(timers=Timers(camera_blind_s=wait_s))),
        {},
    )
    for frame in frames:
        step = watch.update(frame.time_s, frame.size, [], meter.update(frame))
        events |= {event.id: event for event in step.changes}
    return list(events.values())


def filmed(tmp_path, pictures):
    with VideoFile(write_video(tmp_path / "a.mp4", pictures, fps=5)) as video:
        return list(video)


def with_lamp():
    picture = ROOM // 60
    return cv2.circle(picture, (60, 30), 14, (255, 255, 255), -1)


@pytest.mark.parametrize(
    ("cause", "spell"),
    [
        ("dark", lambda: live(ROOM // 60, 30)),
        ("dark", lambda: live(with_lamp(), 30)),
        ("dark", lambda: [ROOM * 0] * 150),
        ("covered", lambda: live(HAND, 30)),
        ("moved", lambda: live(np.roll(ROOM, (25, 50), (0, 1)), 30)),
        ("frozen", lambda: live(ROOM, 0.2) * 150),
    ],
    ids=["dark", "dark with a lamp", "black", "covered", "moved", "frozen"],
)
def test_each_cause_is_one_event_that_ends_although_the_clock_ticks(tmp_path, cause, spell):
    pictures = with_clock(live(ROOM, 4) + spell() + live(ROOM, 5), fps=5)
    (event,) = blind_spells(filmed(tmp_path, pictures))
    assert (event.kind, event.cause) == ("camera_blind", cause)
    assert cause in event.reason
    # An encoder goes on refining a frozen picture for a few keyframes.
    assert 4 <= event.start_s <= (11 if cause == "frozen" else 5.2)
    assert event.raised_s - event.start_s == pytest.approx(20, abs=0.7)
    assert event.end_s == pytest.approx(34, abs=2 if cause == "frozen" else 1)


@pytest.mark.parametrize(("fresh_s", "causes"), [(0.2, ["frozen"]), (40, [])])
def test_a_frame_a_second_tells_frozen_from_still(tmp_path, fresh_s, causes):
    pictures = with_clock((live(ROOM, fresh_s) * 200)[:200], fps=5)
    assert [event.cause for event in blind_spells(filmed(tmp_path, pictures)[::5])] == causes


@pytest.mark.parametrize("gain", [1, 0.25])
def test_a_still_empty_room_is_not_blind(tmp_path, gain):
    assert blind_spells(filmed(tmp_path, live(ROOM * gain, 40))) == []


def at_five_fps(pictures):
    return [Frame(index / 5, picture) for index, picture in enumerate(pictures)]


@pytest.mark.parametrize(
    ("camera", "causes"),
    [
        ({"electrons": 8, "mean_level": 12}, []),
        ({"electrons": 30, "mean_level": 100}, []),
        ({"electrons": 1, "mean_level": 2.5}, ["dark"]),
        ({"electrons": 0.05, "mean_level": 100}, ["dark"]),
        ({"electrons": 1, "mean_level": 1, "pedestal": 16}, ["dark"]),
    ],
    ids=["dim and clear", "bright", "faint", "bright noise", "raised black"],
)
def test_signal_and_noise_decide_and_not_brightness(camera, causes):
    frames = at_five_fps(at_night([ROOM] * 25, **camera))
    assert [event.cause for event in blind_spells(frames, wait_s=3)] == causes


@pytest.mark.parametrize("encoding", [{"b": "64k", "g": "40"}, {"crf": "28", "g": "100"}], ids=str)
def test_a_still_room_that_is_denoised_and_compressed_hard_is_not_frozen(encoding):
    denoised, pictures = ROOM * 0.3, []
    for picture in live(ROOM * 0.3, 80):
        denoised = denoised + 0.2 * (picture - denoised)
        pictures.append(denoised.round().astype(np.uint8))
    sent = through_h264(with_clock(pictures, fps=10), encoding)
    assert blind_spells([Frame(index / 10, p) for index, p in enumerate(sent)]) == []


def half_covered(picture):
    return np.hstack([picture[:, :160], HAND[:, 160:]])


@pytest.mark.parametrize(
    "change",
    [
        lambda room: np.roll(room, (2, 4), (0, 1)),
        lambda room: room * np.linspace(0.15, 1.3, 256)[None, :, None],
        lambda room: 230 - room,
        half_covered,
    ],
    ids=["a nudge", "a lamp", "infrared", "a cupboard"],
)
def test_other_changes_of_the_view_are_not_a_moved_camera(change):
    assert blind_spells(at_five_fps(live(ROOM, 4) + live(change(ROOM), 8)), wait_s=3) == []


def test_a_camera_that_was_moved_in_the_dark_is_reported_with_the_light():
    pictures = live(ROOM, 4) + live(ROOM * 0, 2) + live(np.roll(ROOM, (25, 50), (0, 1)), 8)
    assert [event.cause for event in blind_spells(at_five_fps(pictures), wait_s=5)] == ["moved"]


@pytest.mark.parametrize(("has_zones", "ends"), [(False, True), (True, False)])
def test_a_new_view_is_accepted_in_time_unless_zones_depend_on_the_old_one(has_zones, ends):
    moved = live(np.roll(ROOM, (25, 50), (0, 1)), 26)
    frames = [Frame(5 * index, picture) for index, picture in enumerate(live(ROOM, 1) + moved)]
    (event,) = blind_spells(frames, has_zones=has_zones)
    assert (event.cause, event.end_s is not None) == ("moved", ends)


@pytest.mark.parametrize(("cause", "cover"), [("dark", 0 * ROOM), ("covered", HAND)])
def test_a_view_that_is_mostly_gone_is_blind(cause, cover):
    pictures = live(ROOM, 4) + live(np.hstack([cover[:, :195], ROOM[:, 195:]]), 8)
    assert [event.cause for event in blind_spells(at_five_fps(pictures), wait_s=5)] == [cause]


def test_a_frozen_picture_with_a_clock_far_from_the_edge():
    pictures = with_clock(live(ROOM, 0.2) * 60, fps=5, y=60)
    assert [event.cause for event in blind_spells(at_five_fps(pictures), wait_s=9)] == ["frozen"]


def test_a_camera_s_long_wait_between_keyframes_is_learned():
    pictures = [picture for picture in live(ROOM, 0.8) for _ in range(150)]
    events = blind_spells(at_five_fps(pictures + pictures[-1:] * 150))
    assert [(round(event.start_s), event.end_s is None) for event in events] == [
        (0, False),
        (90, True),
    ]


def test_a_freeze_that_passed_does_not_delay_the_report_of_the_next():
    frozen = live(ROOM, 0.2)
    pictures = live(ROOM, 2) + frozen * 200 + live(ROOM, 35) + frozen * 130
    waits_s = [event.raised_s - event.start_s for event in blind_spells(at_five_fps(pictures))]
    assert waits_s == pytest.approx([20, 20], abs=1)


def test_people_who_paused_before_bare_walls_are_not_missed():
    bare = np.full_like(ROOM, 150)
    bare[96:, :190] = np.kron(NOISE.choice([30, 230], (8, 19, 1)), np.ones((6, 10, 1)))
    pictures = live(bare, 3)
    for left in range(8, 250, 16):
        pictures += live(cv2.rectangle(bare.copy(), (left, 5), (left + 9, 88), (40,) * 3, -1), 2)
    assert blind_spells(at_five_fps(pictures + live(bare, 4)), wait_s=2) == []


def test_noise_on_bare_walls_is_not_a_view_that_keeps_moving():
    bare = np.full_like(ROOM, 90)
    bare[40:110, 70:190] = 200
    assert blind_spells(at_five_fps(at_night([bare] * 50, electrons=5)), wait_s=1) == []


def test_a_short_spell_is_not_reported_and_a_flash_is_no_recovery():
    assert blind_spells(at_five_fps((live(ROOM // 60, 15) + live(ROOM, 3)) * 2)) == []
    assert len(blind_spells(at_five_fps((live(ROOM // 60, 15) + live(ROOM, 1)) * 3))) == 1


def test_a_new_cause_is_a_new_event():
    events = blind_spells(at_five_fps(live(ROOM // 60, 7) + live(HAND, 7)), wait_s=5)
    assert [(event.cause, event.end_s) for event in events] == [("dark", 7), ("covered", None)]


def test_real_cameras(data):
    def causes(name, wait_s):
        with VideoFile(data / name) as video:
            return [event.cause for event in blind_spells(video, wait_s)]

    assert causes("lights/dark-stand.mp4", 12) == []
    assert causes("lights/dark-light.mp4", 2) == []
    assert causes("lights/alternating-light.h264", 2) == ["dark"] * 4
    assert causes("falls/caucafall/s06-walk.mp4", 2) == []


def test_an_outage_is_reported_although_it_was_already_dark():
    watch, meter = Watch(Camera()), Meter()
    for frame in at_five_fps(live(ROOM // 60, 25)):
        watch.update(frame.time_s, frame.size, [], meter.update(frame))
    assert [event.cause for event in watch.tick(45).open_events] == ["offline"]
