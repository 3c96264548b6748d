"""Files and cameras on a real Ray cluster. The tests share it, and the last kills a node."""

import shutil
from contextlib import ExitStack

import pytest
from support.cluster import ON_LOOPBACK, cluster
from support.command import lowlux, records
from support.crashes import check_delivery
from support.live import EVERYWHERE, LiveCamera, Site
from support.servers import CAMERA_PASSWORD, HOST, found, free_port, until
from support.videos import write_video

pytest.importorskip("ray", reason="needs the ray extra")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, yolo):
    with cluster(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [("local", 2, "host:port"), (f"{HOST}:{free_port()}", 1, "connection refused")],
    ids=["no address", "nobody there"],
)
def test_a_cluster_that_is_not_there_is_named(tmp_path, address, status, words):
    (tmp_path / "site.yaml").write_text("cameras: {hall: {url: a.mp4}}")
    said = lowlux("watch", tmp_path / "site.yaml", "--ray", address, status=status, **ON_LOOPBACK)
    assert words in said.stderr.lower()


def test_a_device_that_no_node_has_is_an_error(tmp_path, fleet):
    (tmp_path / "a.mp4").touch()
    arguments = "analyze", tmp_path, "--ray", fleet.address, "--device", "cuda"
    assert "no node with a GPU" in lowlux(*arguments, status=1, **ON_LOOPBACK).stderr


def test_an_archive_gives_the_events_of_a_local_run_and_resumes(tmp_path, fleet, fall, yolo):
    falls = write_video(tmp_path / "a.mp4", fall + fall[-1:] * 20)
    write_video(tmp_path / "b.mp4", fall[:10])
    (tmp_path / "c.mp4").write_text("no video")

    def analyze():
        arguments = "analyze", ".", "--json", "--ray", fleet.address
        return lowlux(*arguments, cwd=tmp_path, status=1, LOWLUX_CACHE="cache", **ON_LOOPBACK)

    expected = [event.as_record("a.mp4") for event in yolo.events(falls)]
    assert records(first := analyze()) == expected != []
    assert "c.mp4: not a video" in first.stderr

    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/events/*")}
    shutil.copy(falls, tmp_path / "b.mp4")
    assert records(analyze()) == expected + [record | {"source": "b.mp4"} for record in expected]
    assert [path.stat().st_mtime_ns for path in kept] == list(kept.values()) and len(kept) == 2


def test_cameras_resume_elsewhere_when_their_node_dies(tmp_path, fleet, fall, rtsp, hook):
    with ExitStack() as stack:
        cameras = {name: stack.enter_context(LiveCamera(rtsp, name, fall[0])) for name in "ab"}
        zones = {"zones": {"all": EVERYWHERE}}
        settings = {name: camera.settings | zones for name, camera in cameras.items()}
        notify = {"webhooks": [{"url": hook.url, "pictures": True}]}
        site = Site(tmp_path, {"cameras": settings, "notify": notify}, **ON_LOOPBACK)
        site.options = "--ray", fleet.address
        stack.enter_context(site)
        until(lambda: len(found(hook.events, kind="trespass")) == 2, 90)

        fleet.kill_a_node()
        (gap,) = until(lambda: found(hook.events, kind="camera_blind", state="ended"), 120)
        assert gap["reason"] == "offline: its worker was lost"
        site.wait_for_picture(name := gap["camera"])
        cameras[name].play(fall)
        (raised,) = until(lambda: found(hook.events, kind="fall", camera=name))
        assert raised["picture"]
        assert site.api.get("/api/picture.jpg", params={"camera": name}).content[:2] == b"\xff\xd8"
        until(lambda: site.get(f"events/{raised['id']}")["has_clip"])

        site.api.put("/api/arming", json={"camera": name, "zone": "all", "armed": False})
        until(lambda: found(hook.events, kind="trespass", camera=name, state="ended"))
        kinds = sorted(event["kind"] for event in check_delivery(site, hook))
        assert kinds == ["camera_blind", "fall", "trespass", "trespass"]
        assert site.stop() == 0
    assert CAMERA_PASSWORD not in "".join(site.log)
