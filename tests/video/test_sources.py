from pathlib import Path

from support.videos import marked_pictures, write_video

from lowlux.video.sources import find_videos, render_targets


def test_folders_are_searched_by_content_as_well_as_by_name(tmp_path):
    (tmp_path / "monday").mkdir()
    for name in ("B.MP4", "monday/a.mp4", "recorder.dat", "B.annotated.mp4", ".hidden.mp4"):
        write_video(tmp_path / name, marked_pictures(2), container="mp4")
    (tmp_path / "notes.txt").write_text("notes\n" * 500)
    (tmp_path / "broken.mkv").touch()
    videos, problems = find_videos([tmp_path, tmp_path / "B.MP4"])
    names = [str(video.relative_to(tmp_path)) for video in videos]
    assert names == ["B.MP4", "broken.mkv", "recorder.dat", "monday/a.mp4"]
    assert not problems


def test_a_folder_without_videos_is_a_problem(tmp_path):
    _, (problem,) = find_videos([tmp_path])
    assert str(problem) == f"{tmp_path}: no videos in this folder"


def test_videos_of_one_name_get_different_renders():
    videos = [Path(name) for name in ("x/a.mp4", "y/a.mp4", "A.mkv", "a.2.mp4")]
    assert len({str(path).lower() for path in render_targets(videos, Path("out")).values()}) == 4


def test_links_are_followed_once(tmp_path):
    for name in ("site", "disk"):
        (tmp_path / name).mkdir()
    video = write_video(tmp_path / "disk/a.mp4", marked_pictures(2))
    (tmp_path / "site/more").symlink_to(tmp_path / "disk")
    (tmp_path / "disk/back").symlink_to(tmp_path / "site")
    assert find_videos([tmp_path / "site", video]) == ([tmp_path / "site/more/a.mp4"], [])
