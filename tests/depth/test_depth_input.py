import av
import numpy as np
import pytest
import scipy.io
from support.command import lowlux, records
from support.depth import WALKS_IN, Sensor, falls, millimetres, write_depth_video, write_pictures
from support.scenes import ROOM
from support.videos import write_video

from lowlux import Camera, InputError
from lowlux.video.footage import open_footage
from lowlux.video.sources import find_videos

LEVELS = np.random.default_rng(0).integers(0, 250, (12, 24, 32)).astype(np.uint16) * 25


def read(path, **settings):
    with open_footage(path, Camera(kind="depth", **settings)) as footage:
        frames = list(footage)
    return [frame.time_s for frame in frames], np.array([frame.metres for frame in frames])


def with_holes_as(hole):
    return np.where(LEVELS, LEVELS / 1000, hole).astype(np.float32)


WAYS = {
    "pictures": lambda path: write_pictures(path, LEVELS),
    "bytes": lambda path: write_pictures(path, (LEVELS // 25).astype(np.uint8)),
    "a.npy": lambda path: np.save(path, LEVELS),
    "metres.npy": lambda path: np.save(path, with_holes_as(np.nan)),
    "floats.npy": lambda path: np.save(path, LEVELS.astype(float)[..., None]),
    "time last.npy": lambda path: np.save(path, LEVELS.transpose(1, 2, 0).astype(">i4")),
    "a.mat": lambda path: scipy.io.savemat(path, {"d": LEVELS.transpose(1, 2, 0), "fps": 30}),
    "time first.mat": lambda path: scipy.io.savemat(path, {"d": with_holes_as(np.inf)}),
    "16.mkv": lambda path: write_depth_video(path, LEVELS, fps=30),
    "8.mkv": lambda path: write_depth_video(path, (LEVELS // 25).astype(np.uint8), fps=30),
}


@pytest.mark.parametrize("name", WAYS)
def test_however_it_was_saved_it_is_the_same(tmp_path, name):
    WAYS[name](tmp_path / name)
    assert find_videos([tmp_path], depth=True) == ([tmp_path / name], [])
    times_s, metres = read(tmp_path / name)
    assert times_s == pytest.approx([0, 0.1, 0.2, 0.3], abs=0.002)
    assert np.allclose(metres, LEVELS[::3] / 1000)


@pytest.mark.parametrize("name", ["pictures", "16.mkv"])
def test_the_unit_the_rate_and_the_turn_are_settings(tmp_path, name):
    WAYS[name](tmp_path / name)
    times_s, metres = read(tmp_path / name, unit_mm=0.5, fps=5, rotate=90)
    assert times_s[-1] == pytest.approx(2.2)
    assert np.allclose(metres, np.rot90(LEVELS, -1, (1, 2)) / 2000)


def mixed_video(path):
    parts = [write_video(path, [np.zeros((n, n, 3), np.uint8)] * 5).read_bytes() for n in (32, 48)]
    path.write_bytes(b"".join(parts))


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("a.mp4", lambda path: write_video(path, [ROOM] * 2), "in colour"),
        ("a", lambda path: write_pictures(path, [ROOM]), "in colour"),
        ("a.npy", lambda path: np.save(path, [ROOM] * 2), "in colour"),
        (
            "a",
            lambda path: write_pictures(path, [*LEVELS[:3], LEVELS[0].T]),
            "32x24, and then 24x32",
        ),
        ("a.h264", mixed_video, "mixed sizes"),
        ("a.npy", lambda path: np.save(path, LEVELS[0]), "not frames, height and width"),
        ("a.npy", lambda path: np.save(path, [{}]), "not an array of depth"),
        ("a.mat", lambda path: path.write_text("no array"), "not an array of depth"),
        ("a.mat", lambda path: scipy.io.savemat(path, {"a": LEVELS, "b": LEVELS}), "has a, b"),
        ("a.npy", lambda path: np.save(path, LEVELS[:0]), "no depth pictures"),
        ("a.npy", lambda path: path.write_bytes(b"PK\3\4 cut off"), "or damaged"),
        ("a", lambda path: path.mkdir(), "no depth pictures"),
    ],
)
def test_what_is_no_depth_is_named(tmp_path, name, write, words):
    write(tmp_path / name)
    with pytest.raises(InputError, match=words):
        read(tmp_path / name)


def test_a_damaged_picture_loses_no_other(tmp_path):
    write_pictures(tmp_path / "a", LEVELS)
    (tmp_path / "a/3.png").write_text("torn")
    frames = []
    with pytest.raises(InputError, match=r"3\.png"):
        frames.extend(open_footage(tmp_path / "a", Camera(kind="depth")))
    assert len(frames) == 3


def test_analyze_needs_no_pose_model_and_colours_by_distance(tmp_path):
    write_pictures(tmp_path / "hall", millimetres(Sensor().film(WALKS_IN + falls(), seconds=5.2)))
    (config := tmp_path / "a.yaml").write_text("cameras: {hall: {Kind: Depth, fps: 10}}")
    arguments = tmp_path / "hall", "--config", config, "--render", tmp_path / "out", "--json"
    (event,) = records(lowlux("analyze", *arguments, LOWLUX_MODELS=tmp_path / "models"))
    assert event["kind"] == "fall" and not (tmp_path / "models").exists()
    with av.open(tmp_path / "out/hall.annotated.mp4") as video:
        picture = next(video.decode()).to_ndarray(format="rgb24").astype(int)
    assert picture[60, 300, 2] > picture[60, 300, 0] and picture[470, 100, 0] > picture[470, 100, 2]
