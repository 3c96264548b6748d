import contextlib
import logging
import string
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux import Camera, ConfigError, Zone
from lowlux.config.loading import parse_config
from lowlux.config.schedule import holds
from lowlux.service.logs import Redacting
from lowlux.video.address import Device, address_of, split_login

CAMERAS = "cameras: {hall: {url: a.mp4}}\n"
SQUARE = "kind: restricted, points: [[0, 0], [1, 0], [1, 1]]"


def load(text, live=True):
    return parse_config(Path("site/site.yaml"), text, live=live)


def test_an_empty_setting_after_an_address_is_not_taken_for_a_comma_in_it():
    assert load("cameras: {küche: {url: a.mp4, zones: }}").camera().zones == {}


def test_variables_come_from_the_environment_and_only_watching_needs_them(monkeypatch):
    text = "cameras:\n  hall:\n    url: rtsp://h/$${KEPT}\n    password: ${SECRET}\n"
    assert load(text, live=False).camera().password
    with pytest.raises(ConfigError, match=r"line 4: .*password: the variable SECRET is not set"):
        load(text)
    monkeypatch.setenv("SECRET", "a: ${b} #c")
    camera = load(text).camera()
    assert camera.password.get_secret_value() == "a: ${b} #c"
    assert camera.url.get_secret_value() == "rtsp://h/${KEPT}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cameras: {hall: {}}", "hall needs a url"),
        (CAMERAS + "web: {host: 0.0.0.0}", "need TLS"),
        (CAMERAS + "web: {key: a.pem}", "needs its certificate"),
        ("cameras: {a: {url: rtsp://me:a,b@cam}}", "holds a comma"),
        ("cameras: {a: {url: '${URL:-x}'}}", "with no default"),
        (CAMERAS + "time_zone: Berlin", "such as Europe/Berlin"),
        (CAMERAS + "notify: {apprise: [{url: x, cameras: [hal]}]}", "no camera called 'hal'"),
        (CAMERAS + "notify: {apprise: [{url: x, kinds: [falls]}]}", "'person_down'"),
        (CAMERAS + "notify: {apprise: [{url: x, aftr: 5}]}", "did you mean `after:`"),
        (CAMERAS + "notify: {mqtt: {host: h, prefix: a/#}}", "letters, digits"),
        (CAMERAS + "notify: {webhooks: [{url: x, name: a}, {url: y, name: a}]}", "same name"),
        ("cameras: {a: {url: x, zones: {z: {" + SQUARE + ", armed: sat}}}}", "time_zone: is need"),
        ("cameras: {a: {url: x, zones: {z: {" + SQUARE + ", armed: 6pm}}}}", "such as mon-fri"),
    ],
)
def test_a_mistake_in_a_live_site_is_explained(text, words):
    with pytest.raises(ConfigError, match=words):
        load(text)


def test_the_data_folder_is_beside_the_config():
    assert load(CAMERAS).data_dir == Path("site/data")


@pytest.mark.parametrize(
    "typed", ["mon-fri 18:00-06:00", "Monday to Friday 18.00 - 6.00", "MO, tue, wed-fri 18:00-6:00"]
)
def test_a_night_belongs_to_the_day_on_which_it_begins(typed):
    hours = [datetime(2027, 1, day, hour) for day in (4, 9) for hour in (5, 6, 17, 18)]  # Mon, Sat
    assert [holds([typed], hour) for hour in hours] == [0, 0, 0, 1, 1, 0, 0, 0]


@given(st.integers(0, 1439), st.integers(0, 1439), st.datetimes())
def test_a_daily_period_and_its_reverse_cover_each_minute_once(start, end, at):
    first, last = (f"{minute // 60}:{minute % 60:02}" for minute in (start, end))
    covered = holds([f"{first}-{last}"], at) + holds([f"{last}-{first}"], at)
    assert covered == 1 + (start == end)


@given(st.text("monsatu0129:.-, ", max_size=20))
def test_any_schedule_is_read_or_refused(typed):
    with contextlib.suppress(ValueError):
        zone = Zone(kind="restricted", points=[(0, 0), (1, 0), (1, 1)], armed=typed)
        week = (datetime(2027, 1, 4) + timedelta(minutes=minute) for minute in range(7 * 1440))
        assert any(holds(zone.armed, minute) for minute in week)


@given(st.text(string.ascii_letters + string.punctuation + " é", min_size=1))
def test_any_password_reaches_the_camera_as_typed(password):
    apart = Camera(url="RTSP://cam.local:554/a?b=1", username="me", password=password)
    inside = Camera(url=f"rtsp://me:{quote(password, safe='')}@cam.local:554/a?b=1")
    for camera in (apart, inside):
        address = address_of(camera, Path())
        assert split_login(address.url) == ("rtsp", "me", password, "cam.local:554/a?b=1")
        assert "cam.local" not in repr(address)


@pytest.mark.parametrize("password", ["p@ss", "p#ss", "p/ss", "p?ss", "p:ss", "p@ss/w#rd"])
def test_a_password_pasted_into_the_url_needs_no_escaping(password):
    assert split_login(f"rtsp://me:{password}@cam/live")[1:] == ("me", password, "cam/live")


def test_other_addresses():
    assert split_login("http://cam/video?user=a@b.c")[1:] == ("", "", "cam/video?user=a@b.c")
    assert address_of(Camera(url="/dev/video0"), Path("site")) == Device(Path("/dev/video0"))
    assert address_of(Camera(url="a.mp4"), Path("site")) == Path("site/a.mp4")
    for url in (
        "me:hunter2@cam/live",
        "ftp://me:hunter2@cam",
        "rtsp://me:hunter2@",
        "cam/a?pw=hunter2",
    ):
        with pytest.raises(ConfigError, match="its url") as error:
            address_of(Camera(url=url), Path())
        assert "hunter2" not in str(error.value)


def test_even_a_traceback_loses_its_secrets():
    site = load(CAMERAS + "notify: {mqtt: {host: h, password: hun/ter2}, apprise: [x://t0ken]}")
    error = OSError("hun/ter2, hun%2Fter2, x://t0ken and rtsp://me:other@cam")
    record = logging.makeLogRecord({"msg": "a\nb", "exc_info": (OSError, error, None)})
    assert Redacting(site).format(record).endswith("a?b\nOSError: ***, ***, *** and rtsp://***@cam")
