"""The demo's empty switch room, and its light."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from lowlux.core.arrays import Colour, Floats, Pixels
from lowlux.demo.lens import HEIGHT, WIDTH, project

WALL_Z = 6.6
KEEP_OUT = [(-2.9, 0, 5.9), (-0.7, 0, 5.9), (-0.7, 0, 4.3), (-2.9, 0, 4.3)]


def _path(corners: ArrayLike) -> list[np.ndarray[tuple[int, ...], np.dtype[np.int32]]]:
    return [np.round(project(corners)[:, :2] * 16).astype(np.int32)]


def _fill(picture: Pixels, corners: ArrayLike, colour: Colour) -> None:
    cv2.fillPoly(picture, _path(corners), colour, cv2.LINE_AA, shift=4)


def _outline(picture: Pixels, corners: ArrayLike, colour: Colour, width: int = 1) -> None:
    cv2.polylines(picture, _path(corners), True, colour, width, cv2.LINE_AA, shift=4)


def _panel(left: float, right: float, low: float, high: float, z: float) -> ArrayLike:
    return [(left, low, z), (right, low, z), (right, high, z), (left, high, z)]


def draw_room() -> Pixels:
    picture = np.full((HEIGHT, WIDTH, 3), (150, 150, 146), np.uint8)
    for x in np.arange(-6, 6.1, 1.0):
        _outline(picture, [(x, 0, 2), (x, 0, WALL_Z)], (128, 128, 126))
    for z in np.arange(2.6, WALL_Z, 1.0):
        _outline(picture, [(-6, 0, z), (6, 0, z)], (128, 128, 126))
    _fill(picture, _panel(-6, 6, 0, 4, WALL_Z), (172, 176, 178))
    _fill(picture, _panel(-6, 6, 0, 0.15, WALL_Z), (95, 98, 100))
    for y in (2.3, 2.42):
        _fill(picture, _panel(-6, 6, y, y + 0.06, WALL_Z), (90, 92, 98))
    _outline(picture, KEEP_OUT, (225, 195, 60), 3)

    _fill(picture, _panel(2.3, 3.3, 0, 2.1, WALL_Z), (84, 104, 100))
    _outline(picture, _panel(2.3, 3.3, 0, 2.1, WALL_Z), (60, 66, 68), 2)
    _fill(picture, _panel(2.38, 2.52, 1.02, 1.06, WALL_Z), (200, 200, 200))
    _fill(
        picture, [(-0.8, 0, 6), (-0.8, 0, WALL_Z), (-0.8, 2, WALL_Z), (-0.8, 2, 6)], (98, 106, 110)
    )
    for left in (-2.9, -2.2, -1.5):
        _fill(picture, _panel(left, left + 0.7, 0, 2, 6), (132, 142, 146))
        _outline(picture, _panel(left, left + 0.7, 0, 2, 6), (72, 78, 82), 2)
        _fill(picture, _panel(left + 0.1, left + 0.16, 1.78, 1.84, 6), (110, 255, 140))
        sign = [(left + 0.22, 1.35, 6), (left + 0.48, 1.35, 6), (left + 0.35, 1.58, 6)]
        _fill(picture, sign, (235, 200, 50))
        for y in np.arange(0.25, 0.6, 0.08):
            _outline(picture, [(left + 0.12, y, 6), (left + 0.58, y, 6)], (84, 90, 94))
    return picture


def night_light() -> Floats:
    """A gain per pixel and channel: one cold emergency lamp."""
    rows, columns = np.indices((HEIGHT, WIDTH))
    away = ((columns - 0.48 * WIDTH) / WIDTH) ** 2 + 0.5 * ((rows - 0.55 * HEIGHT) / HEIGHT) ** 2
    gain: Floats = (0.12 + 0.46 * np.exp(-away / 0.13))[..., None] * [0.85, 0.95, 1.12]
    return gain.astype(np.float32)
