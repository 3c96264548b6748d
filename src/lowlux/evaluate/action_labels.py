"""Clips with one action each: from a table, from a folder per action, or from ARID's lists."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lowlux.core.actions import FALL, NONE, action_name
from lowlux.core.errors import ConfigError, InputError, refuse
from lowlux.core.files import check_file, read_text
from lowlux.core.table import MAX_MEGABYTES, NO_VALUE, USE_SPELLINGS, Row, marked_for, read_table
from lowlux.evaluate.ntu import Take, take_of
from lowlux.video.sources import find_videos

# By number. The last is ARID-Fall's addition.
ARID_ACTIONS = (
    *("drink", "jump", "pick", "pour", "push", "run", "sit", "stand", "turn", "walk", "wave", FALL),
)
ARID_LINE = re.compile(r"\s*\d+\s+(\d+)\s+(\S.*\.(?:avi|mp4))\s*", re.IGNORECASE)
ARID_FOLDERS = ("", "clips", "clips_v1.5", "clips_v1.5_avi", "data", "raw/data")
ARID_DEPTH = 3  # folders above a list
SHIPPED_NAMES = {"stand": "stand_up"}  # ARID's name, and ours
USES = ("train", "test", "val", "valid", "validation", "other", "others", "skip")
LEAST_CLIPS, MAX_ACTIONS = 2, 500
NTU_NONE_CLASSES = 2  # its daily actions are thinned out to as many clips as this many others have


@dataclass(frozen=True)
class LabelledClip:
    """Clips of one `group` are alike, in person or place. `use` is empty if nothing says."""

    name: str
    path: Path
    label: str
    group: str
    use: str = ""


def read_labelled(
    source: Path, clips: Path | None = None, *, depth: bool = False
) -> list[LabelledClip]:
    """`clips` is the folder that a table's or a list's paths start from, if not the usual one."""
    if os.path.isdir(source):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        return _from_folders(source, depth=depth)
    lines = read_text(source, MAX_MEGABYTES).splitlines()
    if ARID_LINE.fullmatch(next((line for line in lines if line.strip()), "")):
        return _from_arid_list(source, lines, clips)
    return [_from_row(row, clips or source.parent) for row in read_table(source, ["file", "label"])]


def with_use(
    clips: Sequence[LabelledClip], use: str, source: Path, *, depth: bool = False
) -> list[LabelledClip]:
    """Those marked so, or all if none is marked. Each must exist, and have one label."""
    chosen = marked_for(use, clips, source)
    refuse([f"{source}: {c.name!r} is no possible file name" for c in clips if "\0" in c.name])
    problems, firsts = [], {os.path.realpath(clip.path): clip for clip in reversed(clips)}
    for clip in (clip for clip in chosen if not (depth and os.path.isdir(clip.path))):  # noqa: PTH112
        try:
            check_file(clip.path)
        except InputError as error:
            problems.append(str(error))
    for clip in clips:
        first = firsts[os.path.realpath(clip.path)]
        if (first.label, first.use) != (clip.label, clip.use):
            problems.append(f"{source}: {clip.name} is listed twice, with another label or use")
    refuse(problems)
    return [clip for clip in chosen if firsts[os.path.realpath(clip.path)] is clip]


def training_clips(source: Path, folder: Path | None, *, depth: bool = False) -> list[LabelledClip]:
    return check_teachable(read_labelled(source, folder, depth=depth), source, depth=depth)


def check_teachable(
    listed: Sequence[LabelledClip], source: Path, *, depth: bool = False
) -> list[LabelledClip]:
    """Those to train on. Whatever is wrong is said now, and not after the people are found."""
    clips = with_use(listed, "train", source, depth=depth)
    counts = Counter(clip.label for clip in clips)
    if len(counts) > MAX_ACTIONS:
        refuse([f"{source}: has {len(counts)} labels, and the limit is {MAX_ACTIONS}"])
    untaught = {c.label: c.name for c in listed if c.use == "test" and c.label not in counts}
    problems = [
        f"{name}: unknown label {label!r}; no train row has it" for label, name in untaught.items()
    ]
    if len(counts) == 1:
        problems.append(f"{source}: has one label; add clips of another, such as {NONE}")
    refuse(problems + too_few(clips, clips, "has"))
    return clips


def too_few(usable: Sequence[LabelledClip], clips: Sequence[LabelledClip], verb: str) -> list[str]:
    counts, examples = Counter(clip.label for clip in usable), {c.label: c.name for c in clips}
    return [
        f"the label {label!r} {verb} {'only one' if counts[label] else 'no'} clip ({name}); "
        f"it needs at least {LEAST_CLIPS}, or is it misspelt?"
        for label, name in examples.items()
        if counts[label] < LEAST_CLIPS
    ]


def as_known(clips: Iterable[LabelledClip], actions: Collection[str]) -> list[LabelledClip]:
    """With the model's names for their labels. One that it does not know is an error."""
    names = {theirs: ours for theirs, ours in SHIPPED_NAMES.items() if theirs not in actions}
    renamed = [replace(clip, label=names.get(clip.label, clip.label)) for clip in clips]
    unknown = {clip.label: clip.name for clip in renamed[::-1] if clip.label not in actions}
    known = ", ".join(actions)
    refuse(
        [
            f"{name}: unknown label {label!r}; the model has {known}"
            for label, name in unknown.items()
        ]
    )
    return renamed


def _group_by_name(path: Path, label: str) -> str:
    """ARID's names are `<Action>_<group>_<number>`. NTU's name their performer."""
    if take := take_of(path.name):
        return f"p{take.performer}"
    named = re.fullmatch(r"(\D+_\d{1,3})_\d{1,3}", path.stem)
    return f"{label}/{named[1].lower()}" if named else str(path)


def _from_row(row: Row, folder: Path) -> LabelledClip:
    name, label = row.text("file"), action_name(row.text("label"))
    path, use = row.path(folder), row.use
    if label in {"", "#n/a", "n/a", "nan", "null", "?"}:
        raise row.error(f"label is {row.cells['label']!r}, which names no action")
    if use not in (*USES, ""):
        raise row.error(f"use is {use!r}; it should be train, test or skip")
    # Whoever is in a clip matters more than its place, as the model is to work for new people.
    given = (row.cells.get(column, "").lower() for column in ("subject", "group"))
    group = next((cell for cell in given if cell not in NO_VALUE), _group_by_name(path, label))
    return LabelledClip(name, path, label, group, use)


def _from_ntu(folder: Path, takes: Mapping[Path, Take]) -> list[LabelledClip]:
    clips = [
        LabelledClip(
            str(path.relative_to(folder)), path, take.label, f"p{take.performer}", take.use
        )
        for path, take in takes.items()
        if take.label
    ]
    medical, daily = ([c for c in clips if (c.label == NONE) == side] for side in (False, True))
    if not medical:
        raise ConfigError(f"{folder}: has none of NTU's medical actions, A041 to A049")
    most = NTU_NONE_CLASSES * max(Counter(clip.label for clip in medical).values())
    # By a hash, since even steps through the names would keep hitting the same few actions.
    return medical + sorted(daily, key=lambda clip: zlib.crc32(clip.path.name.encode()))[:most]


def _from_folders(folder: Path, *, depth: bool) -> list[LabelledClip]:
    """`[USE/]ACTION/[GROUP/]CLIP`"""
    videos, unreadable = find_videos([folder], depth=depth)
    takes = {path: take for path in videos if (take := take_of(path.name))}
    if depth and takes and len({path.parent for path in takes}) == 1:
        return _from_ntu(folder, takes)
    names = [path.relative_to(folder) for path in videos]
    tops = {name: USE_SPELLINGS.get(top := name.parts[0].lower(), top) for name in names}
    strays = sorted({name.parts[0] for name in names if tops[name] not in USES})
    by_use = not strays or not {"train", "test"}.isdisjoint(tops.values())
    clips, problems = [], list(map(str, unreadable))
    if by_use:
        advice = "move it into train or test, or out of this folder"
        refuse([f"{folder / stray}: is neither train nor test; {advice}" for stray in strays])
    for name in names:
        if folders := name.parent.parts[by_use:]:
            label, use = action_name(folders[0]), tops[name] * by_use
            group = folders[1].lower() if folders[1:] else _group_by_name(folder / name, label)
            clips.append(LabelledClip(name.as_posix(), folder / name, label, group, use))
        else:
            problems.append(f"{folder / name}: not in a folder named after its action")
    refuse(problems)
    return clips


def _from_arid_list(source: Path, lines: Sequence[str], folder: Path | None) -> list[LabelledClip]:
    entries, problems = [], []
    for number, line in enumerate(lines, 1):
        if (fields := ARID_LINE.fullmatch(line)) and float(fields[1]) < len(ARID_ACTIONS):
            entries.append((fields[2].replace("\\", "/"), ARID_ACTIONS[int(fields[1])]))
        elif line.strip():
            problem = f"unknown label {fields[1]}" if fields else "not a number, a label and a path"
            problems.append(f"{source}, line {number}: {problem}")
    refuse(problems)
    above = source.absolute().parents[: ARID_DEPTH + 1]
    folders = [folder] if folder else [top / name for top in above for name in ARID_FOLDERS]
    holds = (f for f in folders if any(_either_format(f / name).exists() for name, _ in entries))
    if (root := next(holds, None)) is None:
        raise ConfigError(f"{source}: found none of its clips; name their folder with --clips")
    paths = [(name, _either_format(root / name), label) for name, label in entries]
    return [
        LabelledClip(name, path, label, _group_by_name(path, label)) for name, path, label in paths
    ]


def _either_format(path: Path) -> Path:
    """The lists say `.avi` whichever archive was unpacked."""
    others = (path.with_suffix(suffix) for suffix in (".mp4", ".avi"))
    return next((other for other in (path, *others) if other.exists()), path)
