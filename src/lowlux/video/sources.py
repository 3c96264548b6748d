"""From the paths that a user gives to the videos in them."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from lowlux.core.errors import InputError
from lowlux.core.files import describe
from lowlux.video.depth_files import ARRAY_SUFFIXES
from lowlux.video.reader import VideoFile

log = logging.getLogger(__name__)

RENDER_SUFFIX = ".annotated.mp4"
# In a folder, these are reported if they don't open. Other files are videos only if they do.
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".flv", ".wmv", ".asf", ".dav"),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".h264", ".264", ".h265", ".265", ".hevc"),
    *(".mjpeg", ".mjpg"),
}
# Recorders keep stills beside their videos, and playlists that would name each video again.
SIDECAR_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".m3u8", ".mpd"}
NAMES_SHOWN = 3
LEAST_FRAMES = 10


def _is_video(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in VIDEO_SUFFIXES | SIDECAR_SUFFIXES:
        return suffix in VIDEO_SUFFIXES and not path.name.endswith(RENDER_SUFFIX)
    try:
        with VideoFile(path):
            return True
    except InputError:
        return False


def _videos_under(folder: Path, problems: list[InputError], *, depth: bool) -> list[Path]:
    def note(error: OSError) -> None:
        problems.append(InputError(f"{error.filename}: {describe(error)}"))

    files: list[Path] = []
    visited: set[str] = set()  # links may form a loop
    for parent, folders, names in os.walk(folder, onerror=note, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [f for f in folders if os.path.realpath(Path(parent, f)) not in visited]
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    videos = list(filter(_is_video, files))
    if depth:
        arrays = [file for file in files if file.suffix.lower() in ARRAY_SUFFIXES]
        # A few pictures beside other footage are not frames.
        pictures = Counter(file.parent for file in files if file.suffix.lower() == ".png")
        homes = {file.parent for file in videos + arrays if pictures[file.parent] < LEAST_FRAMES}
        frames = {f for f in files if f.suffix.lower() == ".png" and f.parent not in homes}
        videos = sorted({*videos, *arrays, *(frame.parent for frame in frames)})
        files = [file for file in files if file not in frames]
    if not videos:
        problems.append(
            InputError(f"{folder}: no {'depth clips' if depth else 'videos'} in this folder")
        )
    elif others := sorted(path.name for path in set(files) - set(videos)):
        more = f" and {len(others) - NAMES_SHOWN} more" if len(others) > NAMES_SHOWN else ""
        log.info("%s: not footage, so skipped: %s%s", folder, ", ".join(others[:NAMES_SHOWN]), more)
    return videos


def find_videos(
    paths: Iterable[Path], *, depth: bool = False
) -> tuple[list[Path], list[InputError]]:
    """Each file once, with folders searched all the way down; and the folders that gave trouble.

    With `depth`, arrays are clips too, and so is each folder of PNGs.
    """
    videos: list[Path] = []
    problems: list[InputError] = []
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on an overlong name
        videos += _videos_under(path, problems, depth=depth) if is_folder else [path]
    unique: dict[str, Path] = {}
    for video in videos:
        unique.setdefault(os.path.realpath(video), video)
    return list(unique.values()), problems


def render_targets(videos: Iterable[Path], folder: Path) -> dict[Path, Path]:
    """A file in `folder` for each video. Videos of one name are numbered."""
    targets: dict[Path, Path] = {}
    uses: Counter[str] = Counter()
    for video in videos:
        name = video.stem
        while uses[name.lower()]:
            uses[name.lower()] += 1
            name = f"{name}.{uses[name.lower()]}"
        uses[name.lower()] = 1
        targets[video] = folder / f"{name}{RENDER_SUFFIX}"
    return targets
