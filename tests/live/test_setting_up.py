"""First starts, TLS, other kinds of camera, privacy, `doctor` and the demo."""

import io
import signal
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import httpx
import numpy as np
import pytest
import trustme
import yaml
from support.command import lowlux
from support.crashes import to
from support.live import EVERYWHERE, LiveCamera, Site
from support.servers import HOST, Subscriber, broker, found, free_port, until

from lowlux.config.site import Site as Settings
from lowlux.service.models import site_analyzer, site_pose
from lowlux.service.store.database import Database


@pytest.fixture
def mjpeg(fall):
    """A camera that sends five JPEGs a second over HTTP, with no times."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for picture in fall[:20:2] * 100:
                    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg + b"\r\n")
                    time.sleep(0.2)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://{HOST}:{server.server_port}/video"
        server.shutdown()


def share_of_blank(pixels):
    return (np.abs(pixels.astype(int) - 24).max(axis=-1) < 12).mean()


def test_a_private_http_camera_over_tls_gives_away_no_picture(tmp_path, mjpeg, hook):
    authority, pem, ca_file = trustme.CA(), tmp_path / "server.pem", tmp_path / "ca.pem"
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(ca_file)
    with broker(tmp_path, pem) as mosquitto, Subscriber(mosquitto.port, ca_file) as mqtt:
        notify = to(hook, mosquitto)
        notify["mqtt"] |= {"ca_file": "ca.pem", "pictures": True}
        camera = {
            "url": mjpeg,
            "privacy": True,
            "zones": {"all": EVERYWHERE | {"points": [[0, 0.5], [1, 0.5], [1, 1], [0, 1]]}},
        }
        settings = {"cameras": {"bath": camera}, "notify": notify, "web": {"certificate": pem.name}}
        with Site(tmp_path, settings) as site:
            trust = ssl.create_default_context(cafile=ca_file)
            address = site.address.replace("http", "https")
            site.api = httpx.Client(base_url=address, headers=site.api.headers, verify=trust)
            path = f"events/{until(lambda: mqtt.events)[0]['id']}"
            until(lambda: site.get(path)["has_clip"])
            jpegs = [
                mqtt.latest["lowlux/cameras/bath/snapshot"],
                *(file.read_bytes() for file in (tmp_path / "data/media").glob("*.jpg")),
                *(site.api.get(f"/api/picture.jpg?camera=bath&plain={n}").content for n in (0, 1)),
            ]
            with av.open(io.BytesIO(site.api.get(f"/api/{path}/clip.mp4").content)) as clip:
                frames = [frame.to_ndarray(format="rgb24") for frame in clip.decode()]
    for pixels in (cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) for jpeg in jpegs):
        assert 0.35 < share_of_blank(pixels) < 1  # the zone's tint covers half
    assert 0.9 < share_of_blank(frames[-1]) < 1


def test_the_pose_model_stays_until_another_is_asked_for(tmp_path, yolo, blazepose):
    with closing(Database(tmp_path)) as database:
        for asked, pose in ("blazepose", "blazepose"), (None, "blazepose"), ("yolo", "yolo"):
            with site_analyzer(Settings(cameras={"a": {}}), database, asked) as analyzer:
                assert analyzer.pose == pose
            assert site_pose(Settings(cameras={"a": {}}, data_dir=tmp_path), None) == pose


def test_doctor_tries_each_camera_and_destination(tmp_path, fall, rtsp, hook):
    with broker(tmp_path) as mosquitto, LiveCamera(rtsp, "hall", fall[0]) as camera:
        cameras = {
            "hall": camera.settings,
            "gone": {"url": f"rtsp://me:hunter2@{HOST}:{free_port()}"},
        }
        cameras["usb"] = {"url": "/dev/video63"}
        notify = to(hook, mosquitto)
        notify["mqtt"]["password"] = "hunter2"
        (tmp_path / "site.yaml").write_text(yaml.safe_dump({"cameras": cameras, "notify": notify}))
        report = lowlux("doctor", "site.yaml", "--pose", "yolo", status=1, cwd=tmp_path)
    lines = [" ".join(line.split()) for line in report.stdout.splitlines()]
    assert "ok camera hall 360x240 at 10 frames a second" in lines
    assert "FAIL camera gone connection refused" in lines
    assert "FAIL camera usb no such file or directory" in lines
    assert "FAIL mqtt the broker refused the connection: not authorized" in lines
    assert "ok webhook 1 it took a test message" in lines and found(hook.events, cause="test")
    assert "capacity with yolo and someone in view of every camera" in lines[-1]
    assert "hunter2" not in report.stdout + report.stderr


@pytest.mark.usefixtures("yolo")
def test_the_demo_serves_its_scene_and_a_first_start_says_how_to_sign_in(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    port = free_port()
    command = [sys.executable, "-m", "lowlux", "demo", "--serve", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as demo:
        try:
            hint = next(line for line in demo.stderr if "Sign in as admin" in line)
            with open(hint.split(" in ")[-1].strip()) as file:  # noqa: PTH123
                password = file.read().strip()
            with httpx.Client(base_url=f"http://{HOST}:{port}", timeout=30) as browser:
                browser.post("/login", data={"name": "admin", "password": password})
                until(lambda: browser.get("/api/events?kind=trespass").json())
        finally:
            demo.send_signal(signal.SIGINT)
        assert password not in hint + demo.stderr.read()
    assert demo.returncode == 0
