"""What the recogniser adds per person and analysed frame, beside the alarms without it.

    python benchmarks/action_cost.py VIDEO...

The videos are tracked once. Their tracks are then played to the alarms with and without the
recogniser, in turns, since a shared machine's speed drifts.
"""

import statistics
import sys
import time
from pathlib import Path

from lowlux import Camera
from lowlux.action.recogniser import Recogniser, Recognisers
from lowlux.alarm.watch import Watch
from lowlux.driver import drive
from lowlux.models.devices import open_device
from lowlux.pose.queue import InferenceQueue
from lowlux.video.reader import VideoFile

ROUNDS = 5


def tracked(path, camera, queue):
    with VideoFile(path) as video:
        steps = drive(camera, video, queue)
        return [(s.time_s, canvas.view.size, s.tracks + s.others) for canvas, s in steps if canvas]


def seconds(videos, recognise):
    began = time.perf_counter()
    for frames in videos:
        watch = Watch(Camera(), recognise)
        for frame in frames:
            watch.update(*frame)
    return time.perf_counter() - began


def main(paths):
    queue, read = InferenceQueue.on(open_device(), "yolo"), Recognisers(Recogniser()).read
    for economy in (True, False):
        print("By default:" if economy else "With every frame analysed:")
        report([tracked(Path(path), Camera(economy=economy), queue) for path in paths], read)
    queue.close()


def report(videos, read):
    people = sum(track.confirmed for frames in videos for *_, tracks in frames for track in tracks)
    rounds = [(seconds(videos, None), seconds(videos, read)) for _ in range(ROUNDS)]
    added = sorted(1000 * (both - rules) / people for rules, both in rounds)
    alone = 1000 * statistics.median(rules for rules, _ in rounds) / people
    print(f"{people} people times frames. The rules take {alone:.2f} ms for each.")
    print(f"The recogniser adds {added[ROUNDS // 2]:.2f} ms ({added[0]:.2f} to {added[-1]:.2f}).")


if __name__ == "__main__":
    main(sys.argv[1:])
