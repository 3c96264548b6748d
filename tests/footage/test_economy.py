"""What is left out, counted in frames and looks; and what must not be."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from lowlux import Camera, Frame
from lowlux.demo.room import draw_room
from lowlux.demo.scene import demo_frames
from lowlux.pose.queue import InferenceQueue
from lowlux.video.reader import VideoFile


@pytest.fixture
def looks(monkeypatch):
    """The time of each look's frame."""
    times_s, submit = [], InferenceQueue.submit

    def counted(queue, canvas, *rest):
        times_s.append(canvas.view.time_s)
        return submit(queue, canvas, *rest)

    monkeypatch.setattr(InferenceQueue, "submit", counted)
    return times_s


@pytest.fixture(scope="module")
def fall(data):
    with VideoFile(data / "falls/caucafall/s02-fall-forward.mp4") as video:
        return [cv2.pyrDown(frame.pixels) for frame in video]


def filmed(pictures, light=1.0, noise=2):
    rng = np.random.default_rng(0)
    for number, picture in enumerate(pictures):
        noisy = picture * light + rng.normal(0, noise, (*picture.shape[:2], 1))
        yield Frame(number / 10, noisy.clip(0, 255).astype(np.uint8))


def watched(analyzer, frames):
    """One at a time, as live. The steps of those that were analysed."""
    driver = analyzer.driver(Camera())
    return [driver.judge(driver.begin(frame)) for frame in frames if driver.pipeline.wants(frame)]


@pytest.mark.parametrize(("light", "noise"), [(1, 4), (0.25, 3)], ids=["lit", "dark"])
def test_neither_noise_nor_a_clock_keeps_an_empty_room_awake(yolo, looks, light, noise):
    room = cv2.pyrDown(draw_room()).astype(np.uint8)
    flashing = cv2.rectangle(room.copy(), (10, 5), (22, 15), (255, 255, 255), -1)
    steps = watched(yolo, filmed(([room] * 5 + [flashing] * 5) * 30, light, noise))
    assert 1 < sum(time_s >= 20 for time_s in looks) < 20  # of 100 frames
    assert 10 <= sum(step.time_s >= 20 for step in steps) < 25


@pytest.mark.parametrize("light", [1, 0.2], ids=["lit", "dark"])
def test_someone_who_comes_into_a_sleeping_room_is_found_as_soon(yolo, light):
    frames = [cv2.pyrDown(frame.pixels) for frame in itertools.islice(demo_frames(), 45)]
    pictures = [cv2.pyrDown(draw_room())] * 153 + frames
    zones = {"all": {"kind": "restricted", "points": [[0, 0], [1, 0], [1, 1], [0, 1]]}}
    (eased,), (full,) = (
        yolo.events_in(filmed(pictures, light), Camera(zones=zones, economy=on))
        for on in (True, False)
    )
    assert eased.raised_s <= full.raised_s + 0.45


def test_a_dozing_camera_is_offline_from_its_last_frame_and_no_sooner(yolo):
    pipeline = (driver := yolo.driver(Camera())).pipeline
    for frame in filmed([cv2.pyrDown(draw_room())] * 170):
        if pipeline.wants(frame):
            driver.judge(driver.begin(frame))
        assert pipeline.tick(frame.time_s + 0.5).fault is None
    assert pipeline.is_dozing and pipeline.tick(18.5).fault.since_s == 16.9


def test_a_fall_gets_every_frame_and_someone_lying_still_is_still_looked_at(yolo, looks, fall):
    steps = watched(yolo, filmed(fall[:1] * 30 + fall + fall[-1:] * 80))
    times_s = np.array([step.time_s for step in steps])
    (event,) = (event for step in steps for event in step.changes)
    assert ((times_s > 3.55) & (times_s < 4.25)).sum() == 7 and event.kind == "fall"
    assert np.diff(times_s).max() < 0.25 and len(steps) < 0.65 * 10 * times_s[-1]
    assert np.diff(sorted(looks)).max() < 0.7


def test_a_file_gives_the_events_that_the_same_frames_give_live(yolo, fall):
    pictures = fall[:1] * 30 + fall + fall[-1:] * 20
    for light in (1, 0.2):
        live = [event for step in watched(yolo, filmed(pictures, light)) for event in step.changes]
        assert (
            [replace(e, end_s=None) for e in yolo.events_in(filmed(pictures, light))] == live != []
        )
