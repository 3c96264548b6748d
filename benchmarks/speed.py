"""lowlux beside Ultralytics on the same clips: speed, memory, start-up and falls caught.

    python benchmarks/speed.py DATA DARK --peer .venv-peer/bin/python [--int8 FOLDER]

Each figure is of a whole process, and they take turns, since a shared machine's speed drifts. All
get ten frames a second of each clip, at the same input size. DARK is a darkened set of the fall
clips, and FOLDER is from `lowlux export --int8`. Linux only.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import av
from stages import by_stage, decoding_s, network_fps
from workloads import one_frame, workloads

from lowlux import Analyzer
from lowlux.models.folder import obtain
from lowlux.models.sources import YOLO_WEIGHTS
from lowlux.pose.look import Look
from lowlux.track.survey import VIDEO_SIDE
from lowlux.video.timing import ANALYSIS_FPS

PEER, LOWLUX = Path(__file__).with_name("peer.py"), [sys.executable, "-m", "lowlux"]
OURS, THEIRS, TORCH = "lowlux", "Ultralytics, OpenVINO", "Ultralytics, PyTorch"
TORCH_FRAMES = 200  # it is so slow that the rest is worked out from these
# In a small process of its own, since a child's peak memory counts its parent's size at the fork.
METER = """import json, resource, subprocess, sys, time
began = time.perf_counter()
out = subprocess.check_output(sys.argv[1:], text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu_s, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6
print(json.dumps([time.perf_counter() - began, cpu_s, megabytes, out]))"""


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float
    megabytes: float
    output: str


def metered(*command):
    return Run(*json.loads(subprocess.check_output([sys.executable, "-c", METER, *command])))


def peer_job(clip):
    """The clip, every how many frames to take, and the input size. Then how many that makes."""
    with av.open(clip) as file:
        video = file.streams.video[0]
        stride = max(round(video.average_rate / ANALYSIS_FPS), 1)
        size = Look.whole((video.width, video.height), VIDEO_SIDE).size[::-1]
        return (str(clip), stride, size), video.frames // stride


def contenders(args, folder, clips):
    """Commands by name, and the number of frames."""
    jobs, frames = zip(*map(peer_job, clips), strict=True)
    (jobs_file := folder / "jobs.json").write_text(json.dumps(jobs))
    (config := folder / "all-frames.yaml").write_text("cameras: {any: {economy: false}}")
    weights = obtain("yolo") / YOLO_WEIGHTS
    subprocess.run([args.peer, PEER, "export", weights, jobs_file], check=True, capture_output=True)
    ours, theirs = (
        [*LOWLUX, "analyze", "--json", *clips],
        [args.peer, PEER, "speed", weights, jobs_file],
    )
    commands = {
        THEIRS: [*theirs, "openvino", str(10**9)],
        TORCH: [*theirs, "torch", str(TORCH_FRAMES)],
        OURS: [*ours, "--pose", "yolo"],
        "lowlux, 8 bits": args.int8 and [*ours, "--pose", args.int8],
        "lowlux, no economy": len(clips) > 1 and [*ours, "--pose", "yolo", "--config", config],
    }
    return {name: command for name, command in commands.items() if command}, sum(frames)


def in_turns(commands, rounds):
    """Each one's median run."""
    turns = [{name: metered(*command) for name, command in commands.items()} for _ in range(rounds)]
    runs = {
        name: sorted((turn[name] for turn in turns), key=lambda r: r.wall_s) for name in commands
    }
    return {name: each[len(each) // 2] for name, each in runs.items()}


def falls_caught(run, clips):
    """These clips end early, so the count serves only to compare rows."""
    raised = {e["source"] for e in map(json.loads, run.output.splitlines()) if e["kind"] == "fall"}
    falls = {str(clip) for clip in clips if "-fall-" in clip.name}
    return f"{len(raised & falls)} of {len(falls)}, {len(raised - falls)} false"


def report(name, clips, frames, runs, starts):
    torch, start_s = runs[TORCH], starts[TORCH].wall_s
    share = json.loads(torch.output.splitlines()[-1])["frames"] / frames
    runs = runs | {TORCH: replace(torch, wall_s=start_s + (torch.wall_s - start_s) / share)}
    decoding = decoding_s(clips)
    print(f"\n{name}: {frames} frames; decoding alone takes {1000 * decoding / frames:.2f} ms each")
    for who, run in runs.items():
        fps, ratio = frames / run.wall_s, runs[THEIRS].wall_s / run.wall_s
        line = f"  {who:22} {fps:6.1f} fps {ratio:5.2f} times {run.megabytes:5.0f} MB"
        if who.startswith(OURS):
            net_s = run.cpu_s - starts.get(who, starts[OURS]).cpu_s
            line += f" {net_s / decoding:5.1f} times decoding; {falls_caught(run, clips)}"
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("dark", type=Path)
    parser.add_argument("--peer", required=True, help="a Python that has ultralytics and openvino")
    parser.add_argument("--int8", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every nth busy clip")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--only", default="", help="only workloads with this in their name")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        commands, _ = contenders(args, folder, [one_frame(args.data, folder / "one.mp4")])
        starts = in_turns(commands, 3)
        print(f"Ultralytics {json.loads(starts[THEIRS].output.splitlines()[-1])['version']}")
        for who, run in starts.items():
            print(f"Start, one frame and exit: {who:22} {run.wall_s:.1f} s")
        help_s = statistics.median(metered(*LOWLUX, "--help").wall_s for _ in range(3))
        print(f"lowlux --help: {help_s:.2f} s")
        for pose in filter(None, ("yolo", args.int8)):
            print(f"The network alone, {pose}: {network_fps(str(pose)):.0f} fps", flush=True)
        for name, clips in workloads(args.data, args.dark, folder, args.every).items():
            if args.only in name:
                with Analyzer("yolo") as analyzer:  # first, so that its compiled graphs are kept
                    stages = by_stage(analyzer, clips[:: max(len(clips) // 5, 1) | 1])
                commands, frames = contenders(args, folder, clips)
                report(name, clips, frames, in_turns(commands, args.rounds), starts)
                print("  ms a frame:", ", ".join(f"{k} {ms:.2f}" for k, ms in stages.items()))


if __name__ == "__main__":
    main()
