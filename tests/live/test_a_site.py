"""One running site with awkward names and real secrets, and one real fall over RTSP."""

import base64
import csv
import io
import json
from contextlib import ExitStack
from datetime import datetime
from types import SimpleNamespace
from urllib.parse import quote

import av
import httpx
import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook
from support.browser import console
from support.command import lowlux
from support.live import EVERYWHERE, PASSWORD, LiveCamera, Site
from support.servers import (
    BROKER_PASSWORD,
    CAMERA_PASSWORD,
    HOST,
    USER,
    Receiver,
    Subscriber,
    broker,
    found,
    free_port,
    rtsp_server,
    until,
)
from support.videos import write_video

from lowlux import load_config
from lowlux.evaluate.action_labels import read_labelled

NAME, ZONE = "=\"<img src=x>'a/#+", "=<b>z</b>/#\"'"
TOPIC = f"lowlux/cameras/{quote(NAME, safe='')}"
ARMED = f"{TOPIC}/zones/{quote(ZONE, safe='')}/armed"
URL_TOKEN, WRONG_PASSWORD = "t0ken-in-the-url", "a-wr0ng-password"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def live(tmp_path_factory, fall):
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        rtsp, mosquitto = map(stack.enter_context, (rtsp_server(folder), broker(folder)))
        hook, plain, phone, beat = (stack.enter_context(Receiver()) for _ in range(4))
        mqtt = stack.enter_context(Subscriber(mosquitto.port))
        # As a switch in an earlier life may have left it.
        mqtt.client.publish(f"{ARMED}/set", "OFF", 1, retain=True).wait_for_publish()
        camera = stack.enter_context(LiveCamera(rtsp, "hall", fall[0]))
        settings = {
            "cameras": {
                NAME: camera.settings | {"password": "${CAMERA}", "zones": {ZONE: EVERYWHERE}},
                "locked": camera.settings | {"password": WRONG_PASSWORD},
            },
            "notify": {
                "webhooks": [
                    {"url": f"{hook.url}/{URL_TOKEN}", "pictures": True},
                    {"url": plain.url, "kinds": ["fall"]},
                    {"url": f"http://me:{URL_TOKEN}@{HOST}:{free_port()}/", "name": "dead"},
                ],
                "apprise": [
                    {"url": f"json://{HOST}:{phone.port}/{URL_TOKEN}", "pictures": True},
                    {"url": f"json://{HOST}:{free_port()}/{URL_TOKEN}", "kinds": ["fall"]},
                ],
                "mqtt": {
                    **{"host": HOST, "port": mosquitto.port, "pictures": True},
                    **{"username": USER, "password": BROKER_PASSWORD},
                },
                "heartbeat": f"{beat.url}/{URL_TOKEN}",
                "failing_s": 1,
            },
        }
        settings["cameras"]["locked"]["timers"] = {"camera_blind_s": 6}
        site = Site(folder, settings, CAMERA=CAMERA_PASSWORD)
        site.config.write_text("# Ours\n" + site.config.read_text())
        stack.enter_context(site)
        page = stack.enter_context(console(site))
        page.locator("h1").click()
        site.wait_for_picture(NAME)
        camera.play(fall)
        (raised,) = until(lambda: found(hook.events, kind="fall"))
        yield SimpleNamespace(**locals())


def test_the_fall_is_the_one_that_analyze_finds_in_the_file(live, fall, yolo, tmp_path):
    clip = write_video(tmp_path / "fall.mp4", fall[:1] * 20 + fall + fall[-1:] * 30)
    (event,) = yolo.events(clip)
    frame = round(10 * (event.raised_s - 2))
    raised_at = datetime.fromisoformat(live.raised["raised_at"]).timestamp()
    assert raised_at == pytest.approx(until(lambda: live.camera.sent_at[frame:])[0], abs=1)
    assert (live.raised["camera"], live.raised["state"]) == (NAME, "raised")
    assert live.raised.keys() >= event.as_record("").keys()


def test_webhooks_are_signed_and_only_a_marked_one_gets_the_picture(live):
    verifier = Webhook((live.folder / "data/webhook-secret").read_text().strip())
    for _, headers, body in live.hook.requests:
        assert verifier.verify(body, headers)["message_id"] == headers["webhook-id"]
    assert base64.b64decode(live.raised["picture"]).startswith(b"\xff\xd8")
    first = until(lambda: live.plain.events)[0]
    assert (first["id"], "picture" in first) == (live.raised["id"], False)


def test_a_phone_gets_words_and_the_picture(live):
    notice = until(lambda: found(live.phone.events, title=f"Fall ({NAME})"))[0]
    assert live.raised["reason"] in notice["message"]
    assert [each["mimetype"] for each in notice["attachments"]] == ["image/jpeg"]


def test_home_assistant_finds_every_topic_that_it_is_told_of(live):
    until(lambda: found(live.mqtt.events, id=live.raised["id"]))
    with Subscriber(live.mosquitto.port) as late:
        until(lambda: late.latest.get(f"{TOPIC}/fall") == b"ON" and "lowlux/status" in late.latest)
        late.client.publish("all/retained/are/in", "1", 1)
        until(lambda: "all/retained/are/in" in late.latest)
    assert late.events == []
    entities = {t: json.loads(p) for t, p in late.latest.items() if t.startswith("homeassistant/")}
    ours = {t: e for t, e in entities.items() if e["device"]["name"] == f"lowlux {NAME}"}
    components = {"binary_sensor", "sensor", "image", "button", "switch"}
    assert {topic.split("/")[1] for topic in ours} == components
    assert len({entity["unique_id"] for entity in entities.values()}) == len(entities)
    for entity in ours.values():
        assert late.latest[entity["availability_topic"]] == b"online"
        for key in entity.keys() & {"state_topic", "image_topic"}:
            assert late.latest[entity[key]]


def test_a_refused_password_is_named_and_not_tried_again_at_once(live):
    (blind,) = until(lambda: found(live.hook.events, kind="camera_blind"))
    assert (blind["camera"], blind["cause"]) == ("locked", "offline")
    assert "refused the user name or password" in blind["reason"]
    families = text_string_to_metric_families(live.site.api.get("/metrics").text)
    (tries,) = (family for family in families if family.name == "lowlux_connections")
    by_camera = {sample.labels["camera"]: sample.value for sample in tries.samples}
    assert by_camera["locked"] == 1 and NAME in by_camera


def test_a_dead_destination_is_reported_and_the_heartbeat_goes_on(live):
    faults = lambda: [e["reason"] for e in found(live.hook.events, cause="destination")]  # noqa: E731
    until(lambda: "dead gets no alarms: connection refused" in faults())
    assert live.beat.requests[0][0] == f"/{URL_TOKEN}"


def test_the_clip_is_h264_from_before_the_fall(live):
    path = f"events/{live.raised['id']}"
    until(lambda: live.site.get(path)["has_clip"])
    with av.open(io.BytesIO(live.site.api.get(f"/api/{path}/clip.mp4").content)) as clip:
        assert clip.streams.video[0].codec_context.name == "h264"
        assert clip.duration / av.time_base > live.raised["raised_s"] - live.raised["start_s"] + 4


def test_the_console_shows_and_sounds_it_first_and_keeps_who_acknowledged(live):
    page, card = live.page, live.page.locator("#alarms .alarm").first
    expect(card.locator("h3")).to_have_text(f"Fall · {NAME}")
    expect(card).to_contain_text(live.raised["reason"][1:])
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator(".tile").first).to_contain_text(f"{ZONE} is armed")
    until(lambda: page.evaluate("window.tones"))
    assert page.locator("img[src=x], b").count() == 0
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    card.get_by_role("button", name="Acknowledge").click()
    (told,) = until(lambda: found(live.plain.events, state="acknowledged"))
    assert (told["acknowledged_by"], told["ended_at"]) == ("ada", None)


def test_history_filters_plays_marks_and_exports(live, tmp_path):
    page = live.page
    page.get_by_role("link", name="History").click()
    page.locator("#filters").get_by_label("Kind").select_option("fall")
    expect(page.locator("#events .alarm")).to_have_count(1)
    page.locator("#events").get_by_role("button", name="Play clip").click()
    expect(page.locator("video")).not_to_have_js_property("videoWidth", 0)
    page.locator("#viewer button").click()
    page.locator("#events").get_by_role("button", name="False alarm").click()
    expect(page.locator("#events")).to_contain_text("Marked false")
    with page.expect_download() as download:
        page.get_by_text("Export false alarms").click()
    download.value.save_as(tmp_path / "false.csv")
    (clip,) = read_labelled(tmp_path / "false.csv", live.folder / "data")
    assert (clip.label, clip.path.stem, clip.path.is_file()) == ("none", live.raised["id"], True)

    table = live.site.api.get("/api/events.csv", params={"kind": "trespass", "camera": NAME})
    rows = csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))
    assert {(row["camera"], row["zone"]) for row in rows} == {(f"'{NAME}", f"'{ZONE}")}
    assert live.site.get("events", until="2000-01-01") == []


def test_mqtt_acknowledges_and_disarms_but_no_fall_ends(live):
    live.mqtt.client.publish(f"{TOPIC}/acknowledge", "PRESS", 1)
    until(lambda: found(live.hook.events, kind="trespass", acknowledged_by="mqtt"))
    assert live.mqtt.latest[ARMED] == b"ON"
    live.mqtt.client.publish(f"{ARMED}/set", "OFF", 1)
    until(lambda: live.mqtt.latest[ARMED] == live.mqtt.latest[f"{TOPIC}/trespass"] == b"OFF")
    assert live.site.get(f"events/{live.raised['id']}")["ended_at"] is None


def test_a_zone_drawn_in_the_console_is_saved_and_in_force(live):
    page, board = live.page, live.page.locator(".board svg")
    page.set_viewport_size({"width": 1280, "height": 900})
    page.get_by_role("link", name="Zones").click()
    expect(page.locator(".board img")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Add a zone").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#zone-status")).to_contain_text("needs 3 to")
    box = board.bounding_box()
    for x, y in (0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99):
        board.click(position={"x": x * box["width"], "y": y * box["height"]})
    page.get_by_role("button", name="Save").click()
    until(lambda: found(live.hook.events, zone="zone 2"))
    zones = load_config(live.site.config).camera(NAME).zones
    assert zones["zone 2"] == zones[ZONE]
    text = live.site.config.read_text()
    assert text.startswith("# Ours\n") and "${CAMERA}" in text


def test_everything_but_healthz_needs_a_login(live):
    routes = [
        (method, path.replace("{id}", live.raised["id"]))
        for path, methods in live.site.get("openapi.json")["paths"].items()
        for method in methods
    ]
    others = [("get", path) for path in ("/", "/metrics", "/console.js", "/api/openapi.json")]
    assert len(routes) > 10
    with httpx.Client(
        base_url=live.site.address, headers={"authorization": "Bearer x"}
    ) as stranger:
        for method, path in routes + others:
            assert stranger.request(method, path).status_code == 401
        assert stranger.get("/healthz").json() == {"status": "ok"}


@pytest.mark.parametrize(
    "header", [("origin", "http://elsewhere.test"), ("sec-fetch-site", "same-site")]
)
def test_another_site_cannot_act_through_a_signed_in_browser(live, header):
    with httpx.Client(base_url=live.site.address) as browser:
        signed_in = browser.post("/login", data={"name": "ada", "password": PASSWORD})
        assert "httponly" in signed_in.headers["set-cookie"].lower()
        assert browser.post("/api/acknowledge", json={"ids": []}).status_code == 204
        assert (
            browser.post("/api/acknowledge", json={"ids": []}, headers=[header]).status_code == 403
        )


def test_bad_requests_are_refused_in_words(live):
    api = live.site.api
    for path in "/..%2f..%2fapp.py", "/api/events/..%2flowlux.db/clip.mp4", "/%00":
        assert api.get(path).status_code == 404
    assert api.put("/api/zones", content=bytes(4_000_001)).status_code == 413
    for ever in (1e9, -1, "long"):
        silence = {"camera": NAME, "kind": "fall", "seconds": ever}
        assert api.put("/api/silence", json=silence).json()["detail"].startswith("seconds: ")


def test_a_token_works_at_once_until_it_is_revoked(live):
    token = lowlux("tokens", "add", live.site.config, "grafana").stdout.strip()
    ask = lambda: live.site.api.get("/metrics", headers={"authorization": f"Bearer {token}"})  # noqa: E731
    assert ask().status_code == 200
    lowlux("tokens", "revoke", live.site.config, "grafana")
    assert ask().status_code == 401


def test_a_second_service_on_the_folder_is_refused(live):
    said = lowlux("watch", live.site.config, status=1, CAMERA=CAMERA_PASSWORD).stderr
    assert "another lowlux is using the data folder" in said


def test_no_secret_shows_anywhere(live):
    paths = "/api/state", "/api/events", "/api/events.csv", "/metrics", "/"
    places = [
        *(live.site.api.get(path).content for path in paths),
        *(file.read_bytes() for file in (live.folder / "data").glob("lowlux.db*")),
        *(body for receiver in (live.hook, live.phone) for _, _, body in receiver.requests),
        *live.mqtt.latest.values(),
        "".join(live.site.log).encode(),
    ]
    secrets = CAMERA_PASSWORD, BROKER_PASSWORD, WRONG_PASSWORD, URL_TOKEN, PASSWORD, live.site.token
    for secret in (*secrets, quote(CAMERA_PASSWORD, safe="")):
        assert not any(secret.encode() in place for place in places)


def test_sigterm_stops_it_cleanly_and_the_page_and_the_broker_say_so(live):
    assert live.site.stop() == 0
    until(lambda: live.mqtt.latest["lowlux/status"] == b"offline")
    expect(live.page.locator("#lost")).to_contain_text("New alarms will not show here")
    assert not (live.folder / "data/lowlux.db-wal").exists()
