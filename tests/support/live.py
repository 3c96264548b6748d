"""A camera that publishes to an RTSP server, and the real service in a process of its own."""

import itertools
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import av
import cv2
import httpx
import numpy as np
import yaml

from lowlux.service.access import Access
from lowlux.service.store.database import Database
from lowlux.video.reader import VideoFile
from support.servers import CAMERA_PASSWORD, HOST, USER, free_port, until

PASSWORD = "correct horse battery"
EVERYWHERE = {"kind": "restricted", "points": [[0, 0], [1, 0], [1, 1], [0, 1]]}


def pictures_of(clip):
    """Ten a second, at half the size, as a camera's sub-stream has them."""
    with VideoFile(clip) as video:
        return [cv2.pyrDown(frame.pixels) for frame in video]


class LiveCamera:
    """It shows `pictures` in turn and then stays on the last, with fresh noise. It reconnects.

    `gaps` are the frame periods from each picture to the next, in a cycle.
    """

    def __init__(self, server, path, picture, fps=10, codec="libx264", transport="tcp", gaps=(1,)):
        self._fps, self._codec, self._transport, self._gaps = fps, codec, transport, gaps
        self.url = f"rtsp://{HOST}:{server.port}/{path}"
        self.settings = {"url": self.url, "username": USER, "password": CAMERA_PASSWORD}
        self._pictures, self._stop = [picture], threading.Event()
        self._noise = np.random.default_rng(0).integers(-3, 4, (97, *picture.shape[:2], 1), np.int8)
        self.sent_at = []

    def __enter__(self):
        threading.Thread(target=self._publish_for_ever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stop.set()

    def play(self, pictures):
        """`sent_at` then has the time at which each frame left."""
        self._pictures, self.sent_at = list(pictures), []

    def _publish_for_ever(self):
        while not self._stop.wait(0.1):
            with suppress(av.FFmpegError, OSError):
                self._publish()

    def _publish(self):
        with av.open(self.url, "w", "rtsp", {"rtsp_transport": self._transport}) as output:
            options = {"preset": "ultrafast", "tune": "zerolatency", "g": "10", "threads": "1"}
            stream = output.add_stream(self._codec, self._fps, options)
            stream.height, stream.width = self._pictures[0].shape[:2]
            due, number = time.monotonic(), 0
            gaps = itertools.cycle(self._gaps)
            while not self._stop.wait(due - time.monotonic()):
                pictures = self._pictures
                picture = pictures.pop(0) if len(pictures) > 1 else pictures[0]
                noisy = picture.astype(np.int16) + self._noise[number % len(self._noise)]
                frame = av.VideoFrame.from_ndarray(noisy.clip(0, 255).astype(np.uint8), "rgb24")
                frame.pts, number = number, number + (gap := next(gaps))
                self.sent_at.append(time.time())
                output.mux(stream.encode(frame))
                due = max(due + gap / self._fps, time.monotonic() - 0.5)


class Site:
    """`api` is a client with a token. The user `ada` has `PASSWORD`."""

    wrapper = ()  # a command that runs the service's
    options = ()

    def __init__(self, folder, settings, **environment):
        self.folder, self.config, self.port = folder, folder / "site.yaml", free_port()
        self._environment, self.log, self.process = environment, [], None
        settings = {**settings, "web": {"port": self.port, **settings.get("web", {})}}
        self.config.write_text(yaml.safe_dump(settings, default_flow_style=None, sort_keys=False))
        with closing(Database(folder / "data")) as database:
            access = Access(database)
            access.set_password("ada", PASSWORD)
            self.token = access.new_token("tests")
        self.address = f"http://{HOST}:{self.port}"
        headers = {"authorization": f"Bearer {self.token}"}
        self.api = httpx.Client(base_url=self.address, headers=headers, timeout=20)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.api.close()
        print("".join(self.log))
        assert "Traceback" not in "".join(self.log)

    def launch(self):
        command = [
            *self.wrapper,
            sys.executable,
            "-m",
            "lowlux",
            "watch",
            self.config,
            *self.options,
        ]
        self.process = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=os.environ | self._environment
        )
        self._reader = threading.Thread(target=self.log.extend, args=[self.process.stderr])
        self._reader.start()

    def start(self):
        said = len(self.log)
        self.launch()
        is_up = lambda: any("The console is at" in line for line in self.log[said:])  # noqa: E731
        until(lambda: is_up() or self.process.poll() is not None, 90)
        assert is_up(), "".join(self.log)

    def kill(self):
        self.process.kill()
        self._wait()

    def stop(self):
        self.process.terminate()
        return self._wait()

    def _wait(self):
        status = self.process.wait(30)
        self._reader.join()
        self.process.stderr.close()
        return status

    def get(self, path, **query):
        return self.api.get(f"/api/{path}", params=query).raise_for_status().json()

    def health(self, camera):
        return next(c["health"] for c in self.get("state")["cameras"] if c["name"] == camera)

    def wait_for_picture(self, camera):
        until(lambda: (now := self.health(camera))["state"] == "ok" and now["fps"] >= 2, 60)
