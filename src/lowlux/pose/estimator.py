"""The interface of a pose model, and the choice between them."""

import logging
from pathlib import Path
from typing import Protocol

from lowlux.core.arrays import Pixels
from lowlux.core.errors import ConfigError, ModelUnavailableError
from lowlux.core.poses import Poses
from lowlux.core.stock import NO_POSE, StockModel
from lowlux.models.folder import obtain
from lowlux.models.hashes import sha256_of
from lowlux.models.names import folder_of, pose_name
from lowlux.models.runtime import Graph, Runtime
from lowlux.models.trained import (
    checked_part,
    fingerprint,
    folder_with,
    holds,
    is_model_folder,
    read_manifest,
)
from lowlux.pose.blazepose import BlazePose
from lowlux.pose.look import Look
from lowlux.pose.lpen.estimator import Lpen, trained_lpen
from lowlux.pose.lpen.published import checkpoint_in, published_graph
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
    name = pose_name(name)
    if name == NO_POSE:
        return NoPose()
    if name == StockModel.YOLO:
        return Yolo(name, runtime.load(stock_graph(obtain(name), dense=dense)), dense=dense)
    if name == StockModel.BLAZEPOSE:
        return BlazePose(obtain(name), runtime)
    if not is_model_folder(folder := Path(name)):
        return Lpen(name, runtime.load(published_graph(folder)))
    if settings := read_manifest(folder).lpen:
        return trained_lpen(folder, settings, runtime)
    return _trained_yolo(folder, PARTS, runtime)


def load_night_estimator(by_day: Estimator, runtime: Runtime) -> Estimator:
    """The network that its folder has for denoised frames, or else the same one."""
    folder = folder_with(NIGHT_PARTS[False], by_day.name)
    return _trained_yolo(folder, NIGHT_PARTS, runtime) if folder else by_day


def identity_of(pose: str) -> str:
    """The same for the same model, also where a folder was made anew."""
    if (folder := folder_of(pose)) is None:
        return pose
    return fingerprint(folder) if is_model_folder(folder) else sha256_of(checkpoint_in(folder))


def _trained_yolo(folder: Path, parts: dict[bool, str], runtime: Runtime) -> Estimator:
    dense = runtime.is_accelerator and holds(folder, parts[True])
    return Yolo(str(folder), runtime.load(Graph(checked_part(folder, parts[dense]))), dense=dense)
