"""The interface of a pose model, and the choice between them."""

import logging
from typing import Protocol

from lowlux.core.arrays import Pixels
from lowlux.core.errors import ConfigError, ModelUnavailableError
from lowlux.core.poses import Poses
from lowlux.models.folder import obtain
from lowlux.pose.blazepose import BlazePose
from lowlux.pose.look import Look
from lowlux.pose.yolo import Yolo

log = logging.getLogger(__name__)


class Estimator(Protocol):
    name: str

    def find(self, picture: Pixels, look: Look, min_score: float) -> Poses:
        """The people in one region, in picture pixels. Safe to call from several threads."""


def load_estimator(name: str | None = None) -> Estimator:
    """Loads the named model. With no name: `yolo`, or `blazepose` where that cannot be had."""
    match name:
        case "yolo":
            return Yolo(obtain(name))
        case "blazepose":
            return BlazePose(obtain(name))
        case None:
            try:
                return load_estimator("yolo")
            except ModelUnavailableError as error:
                log.warning("%s. Using blazepose instead.", error)
                return load_estimator("blazepose")
    raise ConfigError(f"there is no pose model called {name!r}; choose yolo or blazepose")
