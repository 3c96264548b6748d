"""A depth camera in the live service."""

import io
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import numpy as np
import pytest
from support.depth import WALKS_IN, Sensor, falls, millimetres
from support.live import Site
from support.scenes import ROOM
from support.servers import HOST, found, until

from lowlux import Camera
from lowlux.video.address import address_of
from lowlux.video.stream import StreamError, arrivals


@contextmanager
def streaming(pictures, pix_fmt):
    """Without loss and in real time, as FFmpeg would serve a sensor."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError, av.FFmpegError), av.open(self.wfile, "w", "nut") as file:
                stream = file.add_stream("ffv1" if pix_fmt == "gray16le" else "png", 10)
                (stream.height, stream.width), stream.pix_fmt = pictures[0].shape[:2], pix_fmt
                for picture in pictures:
                    file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format=pix_fmt)))
                    time.sleep(0.1)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://{HOST}:{server.server_port}/"
        server.shutdown()


def test_a_fall_in_a_16_bit_stream_is_delivered_with_its_pictures(tmp_path, hook):
    person = [(time_s + 3, stance) for time_s, stance in WALKS_IN + falls()]
    with streaming(millimetres(Sensor().film(person, seconds=13)), "gray16le") as url:
        settings = {"cameras": {"bath": {"kind": "depth", "url": url}}}
        settings["notify"] = {"webhooks": [{"url": hook.url}]}
        with Site(tmp_path, settings, LOWLUX_MODELS=str(tmp_path / "models")) as site:
            (fall,) = until(lambda: found(hook.events, kind="fall", state="raised"))
            until(lambda: site.api.get(f"/api/events/{fall['id']}/clip.mp4").is_success)
            clip, snapshot = (
                site.api.get(f"/api/events/{fall['id']}/{name}").content
                for name in ("clip.mp4", "snapshot.jpg")
            )
    with av.open(io.BytesIO(clip)) as video:
        pictures = (
            next(video.decode()).to_ndarray(format="rgb24"),
            cv2.imdecode(np.frombuffer(snapshot, np.uint8), 1),
        )
    assert all(np.ptp(picture, axis=2).mean() > 50 for picture in pictures)
    assert fall["camera"] == "bath" and not (tmp_path / "models").exists()


def test_a_colour_stream_is_named(tmp_path):
    with streaming([ROOM] * 30, "rgb24") as url:
        camera = Camera(kind="depth", url=url)
        with pytest.raises(StreamError, match="in colour"):
            next(arrivals(address_of(camera, tmp_path), camera, threading.Event()))
