"""Turns a darkened set of fall clips into what a surveillance camera would send at night.

    python benchmarks/night_camera.py DARK_SET OUT [--gain 1]

The clips become grey, are denoised over time, get a ticking clock, and are sent at 256 kbit/s.
"""

import argparse
import shutil
from pathlib import Path

import av
import cv2
import numpy as np

from lowlux.video.reader import VideoFile

NEWEST_FRAME_WEIGHT = 0.4  # a plain recursive filter, which leaves a trail behind what moves
ENCODING = {"preset": "veryfast", "b": "256k", "maxrate": "256k", "bufsize": "512k", "g": "40"}


def send(source, target, gain):
    with VideoFile(source) as video, av.open(str(target), "w") as file:
        stream, denoised = file.add_stream("libx264", 10, ENCODING), None
        for frame in video:
            grey = cv2.cvtColor(frame.pixels.astype(np.float32), cv2.COLOR_RGB2GRAY)
            if denoised is None:
                denoised, (stream.width, stream.height) = grey, frame.size
            denoised += NEWEST_FRAME_WEIGHT * (grey - denoised)
            picture = cv2.convertScaleAbs(denoised, alpha=gain)
            clock, size = f"2026-01-01 03:14:{int(frame.time_s) % 60:02d}", stream.width / 1100
            cv2.putText(
                picture, clock, (8, round(36 * size)), cv2.FONT_HERSHEY_SIMPLEX, size, 255, 1
            )
            rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        file.mux(stream.encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dark", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--gain", type=float, default=1, help="the camera's own brightening")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for clip in sorted(args.dark.glob("*.mp4")):
        send(clip, args.out / clip.name, args.gain)
    shutil.copy(args.dark / "clips.csv", args.out)
