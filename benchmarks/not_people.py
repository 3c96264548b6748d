"""How often a moving thing in the dark is taken for a person.

    python benchmarks/not_people.py ROOM_VIDEO...

Each room is the median of a lit video. A dog, a bag, a beam of light or a shadow is drawn moving
into it and coming to rest, and the scene is filmed by a simulated night camera.
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from lowlux import Analyzer, Camera, Frame, Timers, Zone
from lowlux.train.sensor import Sensor
from lowlux.video.reader import VideoFile

SIZE, SECONDS, STOPS_S = (640, 432), 9, 4
SENSOR = Sensor(electrons=8, read_noise=1.5, mean_level=8, infrared=True, h264_crf=18)
EVERYWHERE = {"all": Zone(kind="restricted", points=[(0, 0), (1, 0), (1, 1), (0, 1)])}


def strokes(thing, time_s):
    """Each as its two ends and its width, in lengths of the thing."""
    if thing == "bag":
        return [((-0.3, 0), (0.2, -0.1), 0.55), ((0, -0.3), (0.1, 0.2), 0.4)]
    if thing != "dog":
        return [((0, -1.2), (0.1, 0.2), 0.7)]
    low = 0.3 * min(max(time_s - STOPS_S, 0), 1)  # it lies down
    steps = [0.15 * math.sin(8 * min(time_s, STOPS_S) + 2 * leg) for leg in range(4)]
    hips = zip((-0.42, -0.3, 0.25, 0.37), steps, strict=True)
    return [
        ((-0.4, low), (0.35, low), 0.33),
        ((0.4, low), (0.6, low - 0.22), 0.2),
        ((0.6, low - 0.22), (0.8, low - 0.17), 0.13),
        ((-0.5, low), (-0.8, low - 0.15), 0.05),
        *[((x, low), (x + step + low, 0.52), 0.085) for x, step in hips],
    ]


def film(room, thing, rng):
    length, end = rng.uniform(70, 130), rng.uniform((280, 230), (380, 340))
    heading, shade = np.array([rng.choice([-1, 1]), 1]), rng.choice([0.02, 0.1, 2])
    room, lights = SENSOR.light(room), []
    for time_s in np.arange(0, SECONDS, 0.1):
        place = end - (heading[0] * 140 * max(STOPS_S - time_s, 0), 0)
        cover = np.zeros(SIZE[::-1], np.float32)
        for *ends, width in strokes(thing, time_s):
            first, last = (place + length * heading * ends).astype(int).tolist()
            cv2.line(cover, first, last, 1, round(width * length))
        if thing in ("beam", "shadow"):
            soft = cv2.blur(cover, (15, 15))[..., None]
            lights.append(room * (1 + (4 if thing == "beam" else -0.85) * soft))
        else:
            lights.append(np.where(cover[..., None] > 0, np.float32(shade), room))
    return [Frame(index / 10, picture) for index, picture in enumerate(SENSOR.film(lights, rng))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rooms", type=Path, nargs="+")
    parser.add_argument("--takes", type=int, default=3, help="of each thing in each room")
    parser.add_argument("--pose", default="yolo")
    args = parser.parse_args()
    rooms, rng = [], np.random.default_rng(0)
    for path in args.rooms:
        with VideoFile(path) as video:
            pictures = [cv2.resize(frame.pixels, SIZE) for frame in video]
        rooms.append(np.median(pictures[::4], axis=0).astype(np.uint8))
    camera = Camera(zones=EVERYWHERE, timers=Timers(person_down_s=3))
    with Analyzer(args.pose) as analyzer:
        for thing in ("dog", "bag", "beam", "shadow"):
            raised = Counter()
            for room in rooms * args.takes:
                raised.update({e.kind for e in analyzer.events_in(film(room, thing, rng), camera)})
            print(f"{thing}, of {len(rooms) * args.takes}:", dict(raised), flush=True)


if __name__ == "__main__":
    main()
