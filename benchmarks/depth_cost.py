"""How many times real time a depth camera is analysed on one core, beside a peer.

    taskset -c 0 python benchmarks/depth_cost.py MODEL CLIP...

The clips are decoded first, and enlarged to 512x424. Of their 30 frames a second, lowlux takes
ten. The peer is OpenCV's MOG2 background subtraction alone, on those same frames.
"""

import statistics
import sys
import time
from pathlib import Path

import cv2

from lowlux import Analyzer, Camera, DepthFrame
from lowlux.video.footage import open_footage

SIZE, ROUNDS = (512, 424), 3


def enlarged(path):
    with open_footage(Path(path), Camera(kind="depth")) as footage:
        return [
            DepthFrame(f.time_s, cv2.resize(f.metres, SIZE, interpolation=cv2.INTER_NEAREST))
            for f in footage
        ]


def subtract(frames):
    subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    for frame in frames:
        subtractor.apply(frame.metres)


def main(model, *paths):
    cv2.setNumThreads(1)
    clips = list(map(enlarged, paths))
    length_s = sum(frames[-1].time_s for frames in clips)
    with Analyzer("none") as analyzer:

        def analysing(**settings):
            camera = Camera(kind="depth", field_of_view=62, **settings)
            # Anew, since a frame keeps its colours.
            return lambda frames: list(analyzer.events_in((f.at(f.time_s) for f in frames), camera))

        jobs = {"alarms": analysing(), "with I2I": analysing(action_model=model), "MOG2": subtract}
        speeds = {name: [] for name in jobs}
        for name, job in [*jobs.items()] * ROUNDS:
            began = time.process_time()
            for frames in clips:
                job(frames)
            speeds[name].append(length_s / (time.process_time() - began))
    for name, each in speeds.items():
        print(f"{name:9} {statistics.median(each):.0f} times ({min(each):.0f} to {max(each):.0f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
