"""Frames a second beside Ultralytics' OpenVINO export, and memory on a short and a long video.

    python benchmarks/speed.py --peer .venv-peer/bin/python CLIP...

Both decode the same clips, analyse about ten frames a second of each at the same input size, and
are timed after a warm-up. They take turns, since a shared machine's speed drifts. Linux only.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

from lowlux import Analyzer
from lowlux.core.overlap import overlapped
from lowlux.models.folder import obtain
from lowlux.models.sources import YOLO_WEIGHTS
from lowlux.pose.look import Look
from lowlux.track.survey import VIDEO_SIDE
from lowlux.video.timing import ANALYSIS_FPS

PEER = Path(__file__).with_name("peer.py")
SHORT_S = 60


def peer_job(clip):
    with av.open(clip) as file:
        video = file.streams.video[0]
        stride = max(round(video.average_rate / ANALYSIS_FPS), 1)
        return str(clip), stride, Look.whole((video.width, video.height), VIDEO_SIDE).size[::-1]


def peer_fps(python, jobs_file):
    command = [python, PEER, "speed", obtain("yolo") / YOLO_WEIGHTS, jobs_file]
    result = json.loads(subprocess.check_output(command).splitlines()[-1])
    return result["frames"] / result["seconds"], result["version"]


def our_fps(analyzer, clips, overlap=True):
    frames = []
    started = time.perf_counter()
    jobs = (analyzer.events(clip, progress=lambda *_: frames.append(1)) for clip in clips)
    for events in overlapped(jobs) if overlap else jobs:
        list(events)
    return len(frames) / (time.perf_counter() - started)


def repeated(clip, seconds, target):
    with av.open(target, "w") as out:
        stream, offset = None, 0
        while True:
            with av.open(clip) as file:
                video = file.streams.video[0]
                if offset * video.time_base >= seconds:
                    return target
                stream = stream or out.add_stream_from_template(video)
                for packet in file.demux(video):
                    if packet.dts is not None:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        out.mux(packet)
                offset += video.duration


def peak_megabytes(pose, *videos):
    command = [sys.executable, "-m", "lowlux", "analyze", "--json", "--pose", pose, *videos]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("lowlux analyze failed")
    return usage.ru_maxrss * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--peer", required=True, help="a Python that has ultralytics and openvino")
    parser.add_argument("--pose", default="yolo")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-memory", action="store_true")
    parser.add_argument("--one-by-one", action="store_true", help="not two files at a time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # First, while this process is small: a child's peak counts its parent's size at the fork.
        for seconds in () if args.no_memory else (SHORT_S, 10 * SHORT_S):
            video = repeated(args.clips[0], seconds, Path(scratch, f"{seconds}.mp4"))
            print(
                f"peak memory on {seconds} s: {peak_megabytes(args.pose, video):.0f} MB", flush=True
            )
        if not args.no_memory:
            print(f"peak memory on all clips: {peak_megabytes(args.pose, *args.clips):.0f} MB")

        if not args.rounds:
            return

        jobs = [peer_job(clip) for clip in args.clips]
        jobs_file = Path(scratch, "jobs.json")
        jobs_file.write_text(json.dumps(jobs))
        ratios = []
        with Analyzer(args.pose) as analyzer:
            our_fps(analyzer, {size: clip for clip, _, size in jobs}.values())
            for _ in range(args.rounds):
                ours, (theirs, version) = (
                    our_fps(analyzer, args.clips, not args.one_by_one),
                    peer_fps(args.peer, jobs_file),
                )
                ratios.append(ours / theirs)
                print(f"lowlux {ours:.1f} fps, Ultralytics {version} {theirs:.1f} fps", flush=True)
    print(f"median ratio: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
