"""How the background helps a close-up in the dark: the room fades, and what is new stands out."""

from collections.abc import Sequence

import cv2
import numpy as np

from lowlux.core.arrays import Floats
from lowlux.track.person import Person
from lowlux.track.silhouettes import GROW, REACH, SEARCH, Silhouettes

FILL = np.ones((7, 7), np.uint8)
CLEAR_AROUND = 1.0  # torsos


def focus(silhouettes: Silhouettes, sought: Sequence[Person]) -> Floats:
    """From 0 on known background to 1 on all else, and on those sought who are part of it."""
    background = silhouettes.background
    unlike = np.maximum((2.5 * background.strength - 1).clip(0, 1), background.hidden)
    for person in sought:
        if not silhouettes.fixtures.has_stirred(person):
            unlike[silhouettes.around(person, REACH)] = 1
    filled = cv2.morphologyEx(unlike, cv2.MORPH_CLOSE, FILL)
    return np.asarray(cv2.GaussianBlur(cv2.dilate(filled, GROW), (3, 3), 0), np.float32)


def emphasis(silhouettes: Silhouettes, people: Sequence[Person]) -> Floats:
    """Grey levels that double the contrast around those who may be people, but are in doubt.

    The pose model then finds a faint body, but guesses its joints from the outline. So it is not
    for anyone confirmed, nor for shapes that were always low, which may be pets.
    """
    where = np.zeros_like(silhouettes.background.hidden)
    for person in people:
        if person.was_tall and silhouettes.fixtures.has_stirred(person):
            where[silhouettes.around(person, SEARCH)] = True
    for person in people:
        if person.confirmed:
            where[silhouettes.around(person, CLEAR_AROUND)] = False
    return silhouettes.background.change() * where
