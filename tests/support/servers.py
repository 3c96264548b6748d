"""The other ends of a live site, all on loopback: an RTSP server, a broker and a webhook."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import paho.mqtt.client as mqtt
import pytest
import yaml

HOST = "127.0.0.1"
USER, CAMERA_PASSWORD, BROKER_PASSWORD = "viewer", "c4m@pass#word!", "br0ker-password"
TOOLS = Path(__file__).parents[2] / ".tools/bin"


def program(name):
    folders = os.pathsep.join([str(TOOLS), os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=folders) or pytest.skip(f"needs {name}; see .ci/install-servers")


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def until(condition, within_s=30):
    """Its first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + within_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def is_listening(port):
    with suppress(OSError), socket.create_connection((HOST, port), 1):
        return True
    return False


class Server:
    def __init__(self, command, port):
        self._command, self.port, self._process = command, port, None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(self._command, stdout=quiet, stderr=quiet)
        until(lambda: is_listening(self.port))

    def kill(self):
        self._process.kill()
        self._process.wait()

    def stall(self):
        self._process.send_signal(signal.SIGSTOP)

    def resume(self):
        self._process.send_signal(signal.SIGCONT)


def rtsp_server(folder, transport="tcp"):
    """Anyone may publish, and reading needs the password."""
    port, rtp_port = free_port(), free_port() & ~1  # RTP's is even, and RTCP's is the next
    users = [
        {"user": "any", "permissions": [{"action": "publish"}]},
        {"user": USER, "pass": CAMERA_PASSWORD, "permissions": [{"action": "read"}]},
    ]
    settings = {
        **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
        "rtspAddress": f"{HOST}:{port}",
        "rtspTransports": [transport],
        "rtpAddress": f"{HOST}:{rtp_port}",
        "rtcpAddress": f"{HOST}:{rtp_port + 1}",
        "authInternalUsers": users,
        "paths": {"all_others": None},
    }
    (folder / "mediamtx.yml").write_text(yaml.safe_dump(settings))
    return Server([program("mediamtx"), folder / "mediamtx.yml"], port)


def broker(folder, certificate=None):
    port, passwords = free_port(), folder / "mosquitto.passwords"
    add_user = [program("mosquitto_passwd"), "-b", "-c", passwords, USER, BROKER_PASSWORD]
    subprocess.run(add_user, check=True, capture_output=True)
    lines = [f"user {getpass.getuser()}", f"listener {port} {HOST}", f"password_file {passwords}"]
    lines += [f"certfile {certificate}", f"keyfile {certificate}"] * bool(certificate)
    (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
    return Server([program("mosquitto"), "-c", folder / "mosquitto.conf"], port)


class Subscriber:
    """`events` have the time of their arrival added, as `at`."""

    def __init__(self, port, ca_file=None):
        self.latest, self.events, self.is_ready = {}, [], False
        self.client = client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        client.username_pw_set(USER, BROKER_PASSWORD)
        if ca_file:
            client.tls_set(ca_file)
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe = lambda *_: setattr(self, "is_ready", True)
        client.on_disconnect = lambda *_: setattr(self, "is_ready", False)
        client.on_message = self._received
        client.reconnect_delay_set(0.02, 0.02)
        client.connect(HOST, port)

    def __enter__(self):
        self.client.loop_start()
        until(lambda: self.is_ready)
        return self

    def __exit__(self, *_):
        self.client.disconnect()

    def _received(self, _, __, message):
        self.latest[message.topic] = message.payload
        if message.topic.endswith("/events"):
            self.events.append(json.loads(message.payload) | {"at": time.time()})


class Receiver:
    """A webhook. It answers with `status`, and keeps in `events` what it accepted."""

    def __init__(self):
        self.port, self.status, self.requests, self.events = free_port(), 200, [], []
        self.url = f"http://{HOST}:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers.get("content-length", 0))
                body, status = self.rfile.read(length), receiver.status
                if len(body) < length:
                    return  # its sender was killed
                receiver.requests.append((self.path, dict(self.headers), body))
                if body and status == 200:
                    receiver.events.append(json.loads(body) | {"at": time.time()})
                with suppress(OSError):
                    self.send_response(status)
                    self.end_headers()

            do_GET = do_POST  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((HOST, self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def kill(self):
        self._server.shutdown()
        self._server.server_close()


def found(events, **fields):
    return [event for event in list(events) if fields.items() <= event.items()]
