"""The demo's story: a figure walks into a restricted zone, leaves it, and falls."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from lowlux.config.schema import Camera, Zone
from lowlux.core.frame import Frame
from lowlux.demo.figure import Stance, draw_figure
from lowlux.demo.lens import HEIGHT, WIDTH, project
from lowlux.demo.room import KEEP_OUT, draw_room, night_light

FPS = 10
DURATION_S = 12
FALL_START_S, FALL_TAKES_S = 8.0, 0.8
RISE_START_S, RISE_TAKES_S, BACK_S = 17.0, 2.5, 26  # for a scene that is played in a loop
STEPS_PER_SECOND = 1.8
SENSOR_NOISE = 2.5  # grey levels

# Seconds, x, z, heading, and whether the figure is walking.
ROUTE = np.array(
    [
        (0.0, 1.2, 5.9, -0.7, 1),
        (2.7, -1.4, 5.0, -0.7, 1),
        (3.0, -1.5, 4.9, -0.3, 0),
        (4.7, -1.5, 4.9, 0.2, 0),
        (5.0, -1.4, 4.9, 0.7, 1),
        (7.0, 0.1, 4.3, 0.5, 1),
        (7.4, 0.2, 4.2, 0.1, 0),
        (21.5, 0.2, 4.2, 0.1, 0),
        (22.0, 0.2, 4.2, 1.0, 1),
        (25.8, 1.2, 5.9, 2.0, 1),
    ]
)

CAMERA = Camera(
    zones={
        "switchgear": Zone(
            kind="restricted",
            points=(project(KEEP_OUT)[:, :2] / (WIDTH, HEIGHT)).clip(0, 1).tolist(),
        )
    }
)


def stance_at(time_s: float) -> Stance:
    x, z, heading, walking = (float(np.interp(time_s, ROUTE[:, 0], c)) for c in ROUTE.T[1:])
    falling = min(max(time_s - FALL_START_S, 0) / FALL_TAKES_S, 1)
    falling *= min(max(1 - (time_s - RISE_START_S) / RISE_TAKES_S, 0), 1)
    return Stance(x, z, heading, walking * np.sin(np.pi * STEPS_PER_SECOND * time_s), falling**2)


def demo_frames(
    progress: Callable[[float, float], None] | None = None, duration_s: int = DURATION_S
) -> Iterator[Frame]:
    room, light, noise = draw_room(), night_light(), np.random.default_rng(0)
    for tick in range(duration_s * FPS):
        picture = room.copy()
        draw_figure(picture, stance_at(tick / FPS))
        lit = cv2.GaussianBlur(picture, (0, 0), 0.7) * light
        lit += SENSOR_NOISE * noise.standard_normal((HEIGHT, WIDTH, 1), np.float32)
        if progress:
            progress(tick / FPS, duration_s)
        yield Frame(tick / FPS, lit.clip(0, 255).astype(np.uint8))
