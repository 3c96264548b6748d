import pytest
from support.live import pictures_of
from support.servers import Receiver, rtsp_server


@pytest.fixture(scope="session")
def fall(data, yolo):
    """A real clip, in which someone walks in and falls."""
    return pictures_of(data / "falls/caucafall/s02-fall-forward.mp4")


@pytest.fixture
def rtsp(tmp_path):
    with rtsp_server(tmp_path) as server:
        yield server


@pytest.fixture
def hook():
    with Receiver() as receiver:
        yield receiver
