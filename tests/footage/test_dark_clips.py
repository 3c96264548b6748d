"""Real models in real darkness, and on training rows seen through a simulated night camera."""

import cv2
import pytest
from support.scenes import at_night, with_clock

from lowlux import Camera, Frame, Timers, Zone
from lowlux.train.sensor import through_h264
from lowlux.video.reader import VideoFile

EVERYWHERE = {"all": Zone(kind="restricted", points=[(0, 0), (1, 0), (1, 1), (0, 1)])}
QUICK = Timers(person_down_s=4, camera_blind_s=2)


def pictures_of(path, hold_s=3):
    with VideoFile(path) as video:
        pictures = [cv2.resize(f.pixels, (480, 270), interpolation=cv2.INTER_AREA) for f in video]
    return pictures + pictures[-1:] * (10 * hold_s)


def events_in(analyzer, pictures, **settings):
    frames = (Frame(index / 10, picture) for index, picture in enumerate(pictures))
    return list(analyzer.events_in(frames, Camera(timers=QUICK, **settings)))


@pytest.fixture(scope="module")
def fall(data):
    return pictures_of(data / "falls/gmdcsa24/s03-fall-19.mp4")


def test_a_fall_in_the_dark_that_the_pose_model_alone_misses(yolo, fall):
    dark = through_h264(with_clock(at_night(fall), fps=10), {"crf": "18"})
    assert [event.kind for event in events_in(yolo, dark)] == ["fall", "person_down"]
    assert events_in(yolo, dark, light="none", second_look=False, silhouette=False) == []


def test_a_fall_just_after_the_light_goes_out(yolo, fall):
    events = events_in(yolo, fall[:12] + at_night(fall[12:]))
    assert [event.kind for event in events] == ["fall", "person_down"]


def test_bending_in_the_dark_is_no_fall(yolo, data):
    assert events_in(yolo, at_night(pictures_of(data / "falls/gmdcsa24/s03-adl-07.mp4", 0))) == []


@pytest.mark.parametrize("electrons", [300, 30], ids=["lit", "dim"])
def test_someone_who_lies_there_from_the_start_is_found(yolo, data, electrons):
    lying = pictures_of(data / "falls/gmdcsa24/s01-fall-15.mp4")[-1]
    pictures = at_night([lying] * 80, electrons=electrons, mean_level=electrons / 2.5)
    assert [event.kind for event in events_in(yolo, pictures)] == ["person_down"]


def test_people_in_near_total_darkness_trespass_and_do_not_fall(yolo, data):
    events = list(yolo.events(data / "lights/dark-stand.mp4", Camera(zones=EVERYWHERE)))
    assert {event.kind for event in events} == {"trespass"}
    assert events[0].start_s == pytest.approx(15, abs=1.5)
