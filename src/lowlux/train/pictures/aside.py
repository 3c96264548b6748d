"""Sets pictures aside for a check, whole groups at a time: near repeats would flatter it."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from lowlux.core.errors import ConfigError
from lowlux.train.pictures.photo import Photo

LEAST_PHOTOS = 8

Item = TypeVar("Item")


def split(
    items: list[Item], group: Callable[[Item], str], share: float, seed: int
) -> tuple[list[Item], list[Item]]:
    """Those to learn from, and those set aside."""
    groups = list(dict.fromkeys(map(group, items)))
    order = np.random.default_rng(seed).permutation(len(groups))
    aside = {groups[index] for index in order[: max(round(share * len(groups)), 1)]}
    return [i for i in items if group(i) not in aside], [i for i in items if group(i) in aside]


def divided_photos(photos: list[Photo], share: float, seed: int) -> tuple[list[Photo], list[Photo]]:
    if len(photos) < LEAST_PHOTOS or len({photo.group for photo in photos}) < 2:
        raise ConfigError(
            f"only {len(photos)} pictures show someone clearly, or all are of one moment; "
            "give a few minutes of people moving about in the light, or labelled pictures"
        )
    sides = split(photos, lambda photo: photo.group, share, seed)
    return max(sides, sides[::-1], key=lambda each: len(each[0]))  # of two groups, one may be tiny
