"""The share of ARID's frames in which a person is found, with and without the light stage.

    python benchmarks/real_darkness.py ../shared/data/arid/clips.csv [--use test]

Every clip shows one person. A frame counts if a confirmed track has a skeleton in it.
"""

import argparse
from pathlib import Path

import numpy as np

from lowlux import Camera
from lowlux.core.table import read_table
from lowlux.driver import drive
from lowlux.models.devices import open_device
from lowlux.pose.queue import InferenceQueue
from lowlux.video.reader import VideoFile


def frames_with_a_person(queue, frames, light):
    steps = (step for _, step in drive(Camera(light=light, economy=False), frames, queue))
    return sum(any(track.keypoints is not None for track in step.tracks) for step in steps)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--use", default="test")
    parser.add_argument("--pose", default="yolo")
    parser.add_argument("--light", nargs="+", default=["none", "merge,gain,denoise"])
    args = parser.parse_args()
    queue, clips = InferenceQueue.on(open_device(), args.pose), []
    for row in read_table(args.table, ["file", "use"]):
        if row.text("use") == args.use:
            with VideoFile(args.table.parent / row.text("file")) as video:
                frames = list(video)
            found = [frames_with_a_person(queue, frames, light) for light in args.light]
            clips.append([np.mean([frame.pixels for frame in frames]), len(frames), *found])
    by_level = np.array(sorted(clips))
    parts = zip(("darkest", "middle", "brightest"), np.array_split(by_level, 3), strict=True)
    for name, part in [*parts, ("all", by_level)]:
        shares = zip(args.light, part[:, 2:].sum(axis=0) / part[:, 1].sum(), strict=True)
        levels = f"levels {part[0, 0]:.0f} to {part[-1, 0]:.0f}"
        print(f"{name} {len(part)} clips, {levels}:", *(f"{k} {v:.0%};" for k, v in shares))


if __name__ == "__main__":
    main()
