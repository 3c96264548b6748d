import socket
from fractions import Fraction

import cv2
import numpy as np
import pytest
from support.videos import is_upright, marked_pictures, write_video

from lowlux import InputError
from lowlux.video.reader import VideoFile


def read(path, **settings):
    with VideoFile(path, **settings) as video:
        return list(video)


def read_until_error(path):
    frames = []
    with pytest.raises(InputError) as error, VideoFile(path) as video:
        frames.extend(video)
    return frames, str(error.value)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {}),
        ("a.mkv", {"codec": "libx265"}),
        ("a.mp4", {"codec": "libx265", "pix_fmt": "yuv420p10le"}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj422p"}),
        ("a.avi", {}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.ts", {}),
        ("a.flv", {}),
        ("a.webm", {"codec": "libvpx"}),
        ("a.h264", {}),
        ("a.hevc", {"codec": "libx265"}),
        ("a.mkv", {"codec": "ffv1", "pix_fmt": "gray"}),
        ("a.mp4", {"sound_s": 6}),
        ("a.mkv", {"sound_s": 6}),
        ("a.mp4", {"muxing": {"movflags": "frag_keyframe+empty_moov"}}),
        ("wrong-ending.avi", {"container": "mp4"}),
        ("rtsp:50%d é.mp4", {}),
    ],
)
@pytest.mark.parametrize("fps", [10, 30])
def test_any_format_gives_ten_frames_a_second_from_zero(tmp_path, name, how, fps):
    frames = read(write_video(tmp_path / name, marked_pictures(3 * fps), fps=fps, **how))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(30) / 10, abs=0.04)
    assert all(frame.size == (96, 64) and is_upright(frame.pixels) for frame in frames)


def test_a_recorders_tags_may_be_in_any_encoding(tmp_path):
    path = write_video(tmp_path / "a.mkv", marked_pictures(5))
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Küch".encode("latin-1")))
    assert len(read(path)) == 5


def test_odd_sizes(tmp_path):
    path = write_video(tmp_path / "a.mkv", marked_pictures(5, 97, 63), pix_fmt="yuv444p")
    assert read(path)[0].size == (97, 63)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_uneven_stamps_on_a_clock_that_starts_late(tmp_path, name):
    times = np.cumsum([0] + [0.1, 0.35, 0.12, 0.2] * 4)
    frames = read(write_video(tmp_path / name, marked_pictures(17), stamps_s=times + 5000))
    assert [frame.time_s for frame in frames] == pytest.approx(times, abs=0.002)


def test_joined_recordings_whose_clock_and_size_change(tmp_path):
    first = write_video(tmp_path / "1.ts", marked_pictures(30), stamps_s=np.arange(30) / 10 + 60)
    second = write_video(tmp_path / "2.ts", marked_pictures(30, 192, 128))
    (tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    frames = read(tmp_path / "joined.ts")
    assert frames[-1].time_s == pytest.approx(5.9, abs=0.15)
    assert {frame.size for frame in frames} == {(96, 64)}


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_by_flag_or_by_setting(tmp_path, turns):
    stored = np.rot90(marked_pictures(3), turns, axes=(1, 2))
    flagged = write_video(tmp_path / "flag.mp4", stored, rotation=-90 * turns)
    silent = write_video(tmp_path / "silent.mp4", stored)
    for frame in (read(flagged)[0], read(silent, rotate=90 * turns)[0]):
        assert frame.size == (96, 64)
        assert is_upright(frame.pixels)


def test_a_mirror_flag_is_not_half_a_turn(tmp_path):
    path = write_video(
        tmp_path / "a.mp4", marked_pictures(3)[:, :, ::-1], rotation=0, mirrored=True
    )
    assert is_upright(read(path)[0].pixels)


def test_non_square_pixels_by_flag_or_by_setting(tmp_path):
    squeezed = marked_pictures(3, 48, 64)
    flagged = write_video(tmp_path / "flag.mp4", squeezed, pixel_aspect=Fraction(2))
    silent = write_video(tmp_path / "silent.mp4", squeezed)
    assert read(flagged)[0].size == read(silent, aspect=1.5)[0].size == (96, 64)


def test_fps_setting_mends_a_raw_stream(tmp_path):
    path = write_video(tmp_path / "a.mjpeg", marked_pictures(26), codec="mjpeg", pix_fmt="yuvj420p")
    assert read(path)[-1].time_s == pytest.approx(1, abs=0.1)
    assert read(path, fps=5)[-1].time_s == pytest.approx(5)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {"muxing": {"movflags": "faststart"}}),
        ("a.mp4", {"muxing": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.mkv", {}),
        ("a.mkv", {"stamps_s": np.arange(100) / 10 + 1000}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("a.ts", {}),
        ("a.h264", {}),
    ],
)
def test_a_file_that_breaks_off_gives_its_frames_and_says_where(tmp_path, name, how):
    path = write_video(tmp_path / name, marked_pictures(100), **how)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 55 // 100])
    frames, message = read_until_error(path)
    assert 4.5 < frames[-1].time_s < 6
    assert message.startswith(f"{path}: breaks off at {frames[-1].time_s:.1f} s")


def test_damage_in_the_middle_is_passed_over_and_reported(tmp_path):
    path = write_video(tmp_path / "a.mp4", marked_pictures(100))
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 5000] = bytes(5000)
    path.write_bytes(content)
    frames, message = read_until_error(path)
    assert frames[-1].time_s == pytest.approx(9.9)
    assert "damaged at 4." in message or "damaged at 5." in message


def test_a_recording_may_start_between_keyframes(tmp_path):
    path = write_video(tmp_path / "a.ts", marked_pictures(50))
    path.write_bytes(path.read_bytes()[188 * 30 :])
    assert len(read(path)) >= 30


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "no such file"),
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"hello" * 999, "not a video"),
        ("a.txt", b"some notes\n" * 999, "not a video"),
        ("a.h264", b"hello" * 999, "not a video"),
        ("a.png", cv2.imencode(".png", marked_pictures(1)[0])[1].tobytes(), "still picture"),
        ("a.jpg", cv2.imencode(".jpg", marked_pictures(1)[0])[1].tobytes(), "not a video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_video_gets_one_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    _, message = read_until_error(tmp_path / name)
    assert message.startswith(f"{tmp_path / name}: ")
    assert cause in message
    assert "\n" not in message


def test_8k_is_read_and_more_than_the_limit_is_refused(tmp_path):
    def video(width, height):
        grey = np.full((2, height, width, 3), 90, np.uint8)
        return write_video(tmp_path / f"{width}.avi", grey, codec="mjpeg", pix_fmt="yuvj420p")

    assert read(video(8192, 4320))[0].size == (1920, 1012)
    assert "limit of 50 megapixels" in read_until_error(video(9000, 6000))[1]


def test_a_playlist_cannot_reach_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        segment = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{segment}\n#EXT-X-ENDLIST\n"
        (tmp_path / "a.m3u8").write_text(playlist)
        read_until_error(tmp_path / "a.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
