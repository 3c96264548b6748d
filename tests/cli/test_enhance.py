import pytest
from support.command import lowlux
from support.scenes import ROOM, at_night
from support.videos import write_video

from lowlux.video.reader import VideoFile
from lowlux.video.still import read_still, write_still


def test_a_video_is_shown_beside_its_original(tmp_path):
    write_video(tmp_path / "in.mp4", at_night([ROOM] * 6) + [ROOM] * 2)
    assert "75%" in lowlux("enhance", "in.mp4", "out/a.mp4", cwd=tmp_path).stderr
    with VideoFile(tmp_path / "out/a.mp4") as video:
        frames = list(video)
    assert (len(frames), frames[0].size) == (8, (640, 180))
    assert frames[5].pixels[:, :320].mean() < 12 < 80 < frames[5].pixels[:, 320:].mean()


def test_a_lit_picture_comes_out_as_it_went_in(tmp_path):
    write_still(tmp_path / "in.png", ROOM)
    lowlux("enhance", "in.png", "out.PNG", "--alone", cwd=tmp_path)
    assert (read_still(tmp_path / "out.PNG") == ROOM).all()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["in.png", "in.png"], 2, "overwrite"),
        (["in.png", "out.gif"], 2, "must end in"),
        (["in.png", "out.png", "--light", "magic"], 2, "--light: must be none"),
        (["in.png", "out.png", "--light", ""], 2, "--light: is empty"),
        (["in.mkv", "out.png"], 2, "is a video"),
        (["in.png", "out.mp4"], 1, "a still picture"),
    ],
)
def test_mistakes_are_named_and_leave_no_file(tmp_path, arguments, status, words):
    write_still(tmp_path / "in.png", ROOM)
    assert words in lowlux("enhance", *arguments, status=status, cwd=tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.png"]
