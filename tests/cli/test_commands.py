import subprocess
import sys

import av
import pytest
from PIL import Image
from support.command import lowlux, records
from support.videos import write_video

from lowlux.cli.event_table import clock
from lowlux.demo.scene import FALL_START_S, demo_frames

pytestmark = pytest.mark.usefixtures("yolo")

EVENT_KEYS = "source kind track zone start_s raised_s end_s confidence reason cause action"
CONFIG = """\
cameras:
  other: {}
  hall:
    zones:
      "[bold]all": {kind: restricted, points: [[0, 0], [1, 0], [1, 1], [0, 1]]}
"""
HALL = ("--config", "site.yaml", "--camera", "hall")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pictures = [frame.pixels[::2, ::2] for frame in demo_frames()]
    write_video(folder / "fall.mp4", pictures[70:])
    write_video(folder / "walk.mp4", pictures[:20])
    Image.fromarray(pictures[75]).save(folder / "still.png")
    (folder / "empty.mp4").touch()
    (folder / "site.yaml").write_text(CONFIG)
    return folder


def test_demo(analyzer, tmp_path):
    result = lowlux("demo", "--json", "--pose", analyzer.pose, cwd=tmp_path)
    trespass, fall = records(result)
    assert (trespass["kind"], trespass["zone"], fall["kind"]) == ("trespass", "switchgear", "fall")
    assert fall["start_s"] == pytest.approx(FALL_START_S, abs=0.5)
    assert "drawn" in result.stderr
    assert str(tmp_path / "lowlux-demo.mp4") in result.stderr
    with av.open(tmp_path / "lowlux-demo.mp4") as video:
        assert video.streams.video[0].codec_context.name == "h264"
        frames = list(video.decode(video=0))
    assert frames[-1].time == pytest.approx(11.9)
    before, after = (frames[index].to_ndarray(format="rgb24").astype(int) for index in (75, -1))
    assert (after[..., 0] - after[..., 1] > 110).sum() > 500  # the alarm is drawn in red
    assert (before[..., 0] - before[..., 1] > 110).sum() == 0


def test_bad_files_are_named_and_the_rest_are_done(folder):
    names = ["missing.mp4", "empty.mp4", "fall.mp4", "site.yaml", "walk.mp4"]
    result = lowlux("analyze", *names, "--json", *HALL, status=1, cwd=folder)
    events = records(result)
    assert [(event["source"], event["kind"]) for event in events] == [
        ("fall.mp4", "trespass"),
        ("fall.mp4", "fall"),
        ("walk.mp4", "trespass"),
    ]
    assert " ".join(events[0]) == EVENT_KEYS
    named = [line.split(": ")[1] for line in result.stderr.splitlines()]
    assert named == ["missing.mp4", "empty.mp4", "site.yaml"]


def test_the_table_keeps_names_as_text_and_render_writes_a_video(folder, tmp_path):
    result = lowlux("analyze", "walk.mp4", *HALL, "--render", tmp_path / "new", cwd=folder)
    assert "walk.mp4: 1 event" in result.stdout
    assert "inside [bold]all" in result.stdout
    with av.open(tmp_path / "new/walk.annotated.mp4") as video:
        assert video.streams.video[0].frames == 20


def test_a_render_that_cannot_be_written_costs_no_alarm(folder):
    result = lowlux(
        "analyze", "fall.mp4", "--json", "--render", "site.yaml/x", status=1, cwd=folder
    )
    assert [event["kind"] for event in records(result)] == ["fall"]
    assert "cannot be written" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "missing.yaml"], "missing.yaml: no such file"),
        (["--config", "site.yaml"], "name one of: other, hall"),
        (["--camera", "hall"], "--config"),
        (["--pose", "openpose"], "openpose"),
    ],
)
def test_wrong_usage_is_status_2(folder, arguments, message):
    result = lowlux("analyze", "walk.mp4", *arguments, status=2, cwd=folder)
    assert message in result.stderr
    assert not result.stdout


def test_pose(folder):
    result = lowlux("pose", "empty.mp4", "still.png", "--json", status=1, cwd=folder)
    (person,) = records(result)
    assert list(person) == ["source", "score", "box", "keypoints"]
    left, top, width, height = person["box"]
    assert 2 * width < height
    assert all(left < x < left + width for x in person["keypoints"][0::3])
    assert all(top < y < top + height for y in person["keypoints"][1::3])


def test_evaluate_falls_names_the_clips_that_fail(folder):
    rows = "file,fall,fall_end_s\nfall.mp4,1,1.8\nwalk.mp4,1,\nempty.mp4,0,\n"
    (folder / "clips.csv").write_text(rows)
    (score,) = records(lowlux("evaluate", "falls", folder / "clips.csv", "--json", status=1))
    assert (score["caught"], score["missed"], score["unreadable"]) == (
        1,
        ["walk.mp4"],
        ["empty.mp4"],
    )
    assert 1 < score["median_delay_s"] < 2.5


def test_evaluate_trespass(folder):
    boxes = [f"{frame},walker,230,40,40,100\n{frame},nobody,5,40,40,100\n" for frame in range(20)]
    (folder / "boxes.csv").write_text("frame,track,left,top,width,height\n" + "".join(boxes))
    report = lowlux("evaluate", "trespass", "walk.mp4", "boxes.csv", *HALL, cwd=folder).stdout
    assert "Stays caught  1 of 2" in report
    assert "track nobody" in report


def test_doctor(folder):
    report = lowlux("doctor", "site.yaml", "--pose", "yolo", cwd=folder).stdout
    assert [line.split()[0] for line in report.splitlines()] == ["ok"] * 5


def test_help_loads_no_heavy_library():
    code = "import sys, lowlux.cli.app; print({'openvino', 'av', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("seconds", "text"), [(4.12, "0:04.1"), (59.97, "1:00.0"), (3725, "1:02:05.0")]
)
def test_clock(seconds, text):
    assert clock(seconds) == text
