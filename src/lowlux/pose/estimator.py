"""The interface of a pose model, and the choice between them."""

import logging
import os
from pathlib import Path
from typing import Protocol

from lowlux.core.arrays import Pixels
from lowlux.core.errors import ConfigError, ModelUnavailableError
from lowlux.core.poses import Poses
from lowlux.models.folder import obtain
from lowlux.models.runtime import Graph, Runtime
from lowlux.models.sources import NO_POSE
from lowlux.models.trained import checked_part, holds
from lowlux.pose.blazepose import BlazePose
from lowlux.pose.look import Look
from lowlux.pose.yolo import NIGHT_PARTS, PARTS, Yolo, stock_graph

log = logging.getLogger(__name__)

NEEDS_POSE = "only a depth camera works without a pose model"


class Estimator(Protocol):
    name: str

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        """The people in one region, in picture pixels. Safe to call from several threads."""


class NoPose:
    """Where all cameras measure depth, so that no model is downloaded."""

    name = NO_POSE

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        raise ConfigError(NEEDS_POSE)


def load_estimator(name: str | None, runtime: Runtime) -> Estimator:
    """A model or a model folder. With no name: `yolo`, or `blazepose` where that cannot be had."""
    dense = runtime.is_accelerator
    if name is None:
        try:
            return load_estimator("yolo", runtime)
        except ModelUnavailableError as error:
            log.warning("%s. Using blazepose instead.", error)
            return load_estimator("blazepose", runtime)
    if name == NO_POSE:
        return NoPose()
    if name.lower() == "yolo":
        return Yolo("yolo", runtime.load(stock_graph(obtain("yolo"), dense=dense)), dense=dense)
    if name.lower() == "blazepose":
        return BlazePose(obtain("blazepose"), runtime)
    if not os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise ConfigError(
            f"there is no pose model called {name!r}; choose yolo, blazepose or a model folder"
        )
    return _from_folder(Path(name).resolve(), PARTS, runtime)


def load_night_estimator(by_day: Estimator, runtime: Runtime) -> Estimator:
    """The network that its folder has for denoised frames, or else the same one."""
    folder = Path(by_day.name)
    return (
        _from_folder(folder, NIGHT_PARTS, runtime) if holds(folder, NIGHT_PARTS[False]) else by_day
    )


def _from_folder(folder: Path, parts: dict[bool, str], runtime: Runtime) -> Estimator:
    dense = runtime.is_accelerator and holds(folder, parts[True])
    return Yolo(str(folder), runtime.load(Graph(checked_part(folder, parts[dense]))), dense=dense)
