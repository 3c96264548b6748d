"""Falls caught at each light level, with the parts of the dark pipeline switched on one by one.

    python benchmarks/ablation.py results.json lit=SET dim=SET dark=SET black=SET --plot falls.png

Each SET is a folder of prepared clips with its clips.csv. Results are added to the JSON file, and
what is already there is not run again.
"""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt

from lowlux import Analyzer, Camera, Timers
from lowlux.core.overlap import overlapped
from lowlux.evaluate.falls import clip_events, read_clips, score_falls

RULES = {"recogniser": False, "economy": False}
BARE = {"second_look": False, "silhouette": False, **RULES}
VARIANTS = {
    "none": {"light": "none", **BARE},
    "gain": {"light": "gain", **BARE},
    "curve": {"light": "curve", **BARE},
    "denoiser": {"light": "gain denoise", **BARE},
    "merging": BARE,
    "second look": {"silhouette": False, **RULES},
    "silhouette": RULES,
    "recogniser": {},
    "no economy": {"economy": False},
    "curve on top": {"light": "merge gain denoise curve"},
}
LEVELS = ["lit", "dim", "dark", "black"]
TIMERS = Timers(camera_blind_s=1)  # the clips are brief


def measure(analyzer, clips, camera, hold_s):
    jobs = overlapped(clip_events(analyzer, clip, camera, hold_s) for clip in clips)
    events = {clip: list(job) for clip, job in zip(clips, jobs, strict=True)}

    def of_kind(clip, kind):
        # A held picture is frozen, which says nothing about the light.
        return [e for e in events[clip] if e.kind == kind and e.cause != "frozen"]

    def is_under_blind(clip):
        spells = of_kind(clip, "camera_blind")
        return any(e.start_s <= clip.start_s and (e.end_s or 1e9) >= clip.down_s for e in spells)

    score = score_falls({clip: [e.raised_s for e in of_kind(clip, "fall")] for clip in clips})
    return vars(score) | {
        "blind_clips": sum(bool(of_kind(clip, "camera_blind")) for clip in clips),
        "silently_missed": [
            c.name for c in clips if c.name in score.missed and not is_under_blind(c)
        ],
        "person_down": sum(bool(of_kind(clip, "person_down")) for clip in clips if clip.is_fall),
    }


def plot(results, target):
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for variant in VARIANTS:
        points = [(x, results.get(f"{level}/{variant}")) for x, level in enumerate(LEVELS)]
        points = [(x, result["caught"]) for x, result in points if result]
        if len(points) > 1:
            label = {"none": "pose model alone", "merging": "+ light stage"}
            label["silhouette"] = "+ second look and silhouette"
            label["recogniser"] = "+ recogniser (default)"
            axes.plot(*zip(*points, strict=True), "o-", label=label.get(variant, f"+ {variant}"))
    falls = results["dark/recogniser"]["falls"]
    axes.set(xticks=range(len(LEVELS)), xticklabels=LEVELS, ylim=(-0.5, falls + 0.5))
    axes.set(xlabel="Light level", ylabel=f"Falls caught, of {falls}")
    axes.grid(alpha=0.3)
    axes.legend(reverse=True)
    figure.savefig(target, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("sets", nargs="*", metavar="NAME=SET")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--falls-only", action="store_true", help="leave out the other clips")
    parser.add_argument("--matching", default="", help="only clips with this in their name")
    parser.add_argument("--hold", type=float, default=0, help="keep the last picture this long")
    parser.add_argument("--pose", default="yolo")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    results = json.loads(args.results.read_text()) if args.results.exists() else {}
    with Analyzer(args.pose) as analyzer:
        for name, folder in (named.split("=", 1) for named in args.sets):
            clips = [c for c in read_clips(Path(folder, "clips.csv")) if args.matching in c.name]
            clips = [clip for clip in clips if clip.is_fall or not args.falls_only]
            for variant in args.variants:
                if (key := f"{name}/{variant}") not in results:
                    camera = Camera(timers=TIMERS, **VARIANTS[variant])
                    results[key] = measure(analyzer, clips, camera, args.hold)
                    args.results.write_text(json.dumps(results, indent=1))
                print(key, json.dumps(results[key]), flush=True)
    if args.plot:
        plot(results, args.plot)


if __name__ == "__main__":
    main()
