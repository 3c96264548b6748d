"""How much longer dark video takes than the same video lit.

    python benchmarks/dark_cost.py LIT_SET DARK_SET [--every 6] [--matching WORD]

The lit clips are first brought to the dark ones' size, frame rate and encoding. The two take turns,
since a shared machine's speed drifts. Each is one `lowlux analyze`, start-up included.
Clips of mixed sizes make the networks compile again and again, which hides the difference.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

from lowlux.video.reader import VideoFile


def lit_like(lit, dark, target):
    with av.open(dark) as model, VideoFile(lit) as video, av.open(target, "w") as file:
        stream = file.add_stream("libx264", 10, {"crf": "18", "preset": "veryfast"})
        stream.width, stream.height = model.streams.video[0].width, model.streams.video[0].height
        for frame in video:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame.pixels, format="rgb24")))
        file.mux(stream.encode())
    return target


def seconds_for(clips, pose):
    started = time.perf_counter()
    command = [sys.executable, "-m", "lowlux", "analyze", "--json", "--pose", pose, *clips]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lit", type=Path)
    parser.add_argument("dark", type=Path)
    parser.add_argument("--every", type=int, default=6, help="use every so many clips")
    parser.add_argument("--matching", default="", help="only clips with this in their name")
    parser.add_argument("--pose", default="yolo")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    dark, ratios = sorted(args.dark.glob(f"*{args.matching}*.mp4"))[:: args.every], []
    with tempfile.TemporaryDirectory() as scratch:
        lit = [lit_like(args.lit / clip.name, clip, Path(scratch, clip.name)) for clip in dark]
        for _ in range(args.rounds):
            lit_s, dark_s = (seconds_for(clips, args.pose) for clips in (lit, dark))
            ratios.append(dark_s / lit_s)
            print(f"lit {lit_s:.1f} s, dark {dark_s:.1f} s", flush=True)
    print(f"median ratio: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
