"""A drawn room, and what cameras make of it at night."""

from dataclasses import replace

import cv2
import numpy as np

from lowlux.demo.room import draw_room
from lowlux.train.sensor import Sensor

ROOM = cv2.resize(draw_room(), (320, 180), interpolation=cv2.INTER_AREA).astype(np.uint8)
NIGHT_CAMERA = Sensor(electrons=8, sensitivity=(0.7, 1, 0.6), read_noise=1.2, mean_level=9)


def at_night(pictures, **settings):
    sensor = replace(NIGHT_CAMERA, **settings)
    return sensor.film([sensor.light(picture) for picture in pictures], np.random.default_rng(0))


def with_clock(pictures, fps, y=14):
    """Burnt in at the left, by default in the top corner."""
    return [
        cv2.putText(picture.copy(), f"03:14:{index // fps:02d}", (4, y), 0, 0.45, (255,) * 3, 1)
        for index, picture in enumerate(pictures)
    ]
