"""What cameras send over RTSP, as far as the frames that the pipeline gets."""

import threading
from contextlib import contextmanager

import av
import numpy as np
import pytest
from support.live import LiveCamera
from support.servers import rtsp_server, until

from lowlux import Camera
from lowlux.demo.room import draw_room
from lowlux.service.cameras.feed import Feed
from lowlux.service.loop import Loop
from lowlux.video.address import address_of

ROOM = draw_room()[::4, ::4][:96, :192].clip(0, 255).astype(np.uint8)


@contextmanager
def feed_of(folder, settings):
    camera, stop = Camera(**settings), threading.Event()
    feed = Feed("hall", address_of(camera, folder), camera, stop)
    Loop("feed", feed.connect, stop).start()
    try:
        yield feed
    finally:
        stop.set()


@pytest.mark.parametrize(
    ("codec", "transport", "gaps"),
    [("libx265", "tcp", [1]), ("libx264", "udp", [1]), ("libx264", "tcp", [1, 3, 2])],
    ids=["H.265", "UDP", "a rate that varies"],
)
def test_frames_come_whole_and_at_the_cameras_own_times(tmp_path, codec, transport, gaps):
    with (
        rtsp_server(tmp_path, transport) as server,
        LiveCamera(server, "hall", ROOM, 10, codec, transport, gaps) as camera,
        feed_of(tmp_path, camera.settings | {"transport": transport}) as feed,
    ):
        frames = [feed.take()[0] for _ in range(18) if feed.has_frame(30)][-7:]
    steps = np.diff([frame.time_s for frame in frames])
    assert sorted(steps) == pytest.approx(sorted(gaps * 6)[:: len(gaps)] / np.array(10), abs=1e-3)
    assert np.abs(frames[-1].pixels.astype(int) - ROOM).mean() < 5


def test_a_stream_of_sound_alone_is_named(tmp_path, rtsp):
    settings = LiveCamera(rtsp, "hall", ROOM).settings
    with av.open(settings["url"], "w", "rtsp", {"rtsp_transport": "tcp"}) as output:
        stream = output.add_stream("pcm_mulaw", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 160), np.int16), "s16", "mono")
        silence.sample_rate = 8000
        output.mux(stream.encode(silence))
        with feed_of(tmp_path, settings) as feed:
            until(lambda: output.mux(stream.encode(silence)) or feed.connections > 1)
    assert feed.trouble.endswith("no video")
