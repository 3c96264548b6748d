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
from lowlux.models.trained import checked_part, read_manifest
from lowlux.pose.blazepose import BlazePose
from lowlux.pose.look import Look
from lowlux.pose.yolo import PARTS, Yolo, stock_graph

log = logging.getLogger(__name__)


class Estimator(Protocol):
    name: str

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        """The people in one region, in picture pixels. Safe to call from several threads."""


def load_estimator(name: str | None, runtime: Runtime) -> Estimator:
    """A model or a model folder. With no name: `yolo`, or `blazepose` where that cannot be had."""
    dense = runtime.is_accelerator
    if name is None:
        try:
            return load_estimator("yolo", runtime)
        except ModelUnavailableError as error:
            log.warning("%s. Using blazepose instead.", error)
            return load_estimator("blazepose", runtime)
    if name.lower() == "yolo":
        return Yolo("yolo", runtime.load(stock_graph(obtain("yolo"), dense=dense)), dense=dense)
    if name.lower() == "blazepose":
        return BlazePose(obtain("blazepose"), runtime)
    if not os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise ConfigError(
            f"there is no pose model called {name!r}; choose yolo, blazepose or a model folder"
        )
    folder = Path(name).resolve()
    dense = dense and PARTS[True] in read_manifest(folder).parts
    return Yolo(str(folder), runtime.load(Graph(checked_part(folder, PARTS[dense]))), dense=dense)
