import os
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from support.command import lowlux

from lowlux.models.folder import models_folder

WEIGHTS = "yolo11n-pose.pt"


class Hub(BaseHTTPRequestHandler):
    """As much of Hugging Face as one download needs."""

    def do_HEAD(self):
        self.server.heard.append(self.headers)
        wanted = self.path == f"/Ultralytics/YOLO11/resolve/main/{WEIGHTS}"
        self.send_response(200 if wanted and self.server.content else 404)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.send_header("ETag", '"1"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.heard = b"", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def machine(hub, tmp_path):
    """An empty models folder, whose only sources are the hub above and a folder of wheels."""
    (tmp_path / "models").mkdir()
    Image.new("RGB", (64, 64)).save(tmp_path / "a.png")
    return {
        "cwd": tmp_path,
        "LOWLUX_MODELS": tmp_path / "models",
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": tmp_path / "hf",
        "HF_HUB_OFFLINE": 0,
        "HF_TOKEN": "private",
        "PIP_NO_INDEX": 1,
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_FIND_LINKS": tmp_path,
    }


@pytest.mark.usefixtures("yolo")
def test_fetch_downloads_once_and_says_nothing_about_the_user(hub, machine):
    hub.content = (models_folder() / WEIGHTS).read_bytes()
    assert (
        "yolo (AGPL-3.0) is ready" in lowlux("models", "fetch", "--pose", "yolo", **machine).stdout
    )
    assert [path.read_bytes() for path in machine["LOWLUX_MODELS"].iterdir()] == [hub.content]
    assert not any("torch" in h["User-Agent"] or h["Authorization"] for h in hub.heard)
    hub.heard.clear()
    lowlux("pose", "a.png", **machine)
    assert not hub.heard


def test_downloads_with_the_wrong_hash_are_discarded(hub, machine):
    hub.content = b"something else"
    wheel = machine["cwd"] / "mediapipe-0.10.14-cp311-cp311-manylinux2014_x86_64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        info = "mediapipe-0.10.14.dist-info"
        archive.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.14"
        )
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0")
    assert lowlux("models", "fetch", status=1, **machine).stderr.count("wrong hash") == 2
    assert not list(machine["LOWLUX_MODELS"].iterdir())


@pytest.mark.usefixtures("blazepose")
def test_blazepose_stands_in_only_for_an_absent_default(machine):
    for file in models_folder().glob("*.tflite"):
        shutil.copy(file, machine["LOWLUX_MODELS"])
    (notice,) = lowlux("pose", "a.png", **machine).stderr.splitlines()
    assert notice.endswith("Using blazepose instead.")
    assert "could not be" in lowlux("pose", "a.png", "--pose", "yolo", status=1, **machine).stderr

    (machine["LOWLUX_MODELS"] / WEIGHTS).write_bytes(b"cut short")
    assert "wrong hash" in lowlux("pose", "a.png", status=1, **machine).stderr
    assert "wrong hash" in lowlux("doctor", "--pose", "yolo", status=1, **machine).stdout
