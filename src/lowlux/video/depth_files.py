"""Depth clips that are no video: a folder of PNGs, or an array in a `.npy` or `.mat` file."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import scipy.io
from numpy.typing import NDArray

from lowlux.config.schema import Camera
from lowlux.core.errors import InputError
from lowlux.core.files import check_file, describe
from lowlux.core.frame import Frame
from lowlux.video.depth import NotDepthError, depth_frame, levels_of, mixed_sizes
from lowlux.video.picture import MAX_PIXELS, TOO_LARGE
from lowlux.video.still import decoded_still
from lowlux.video.timing import Sampler

DEFAULT_FPS = 30
ARRAY_SUFFIXES = {".npy", ".mat"}
MAX_MAT_VALUES = 10**9  # such a file is read whole
LEAST_SIDE = 16
SENSOR_SHAPES = (1, 10 / 9, 512 / 424, 4 / 3, 1.6, 848 / 480, 16 / 9)  # width over height


def numbered_pictures(folder: Path) -> list[Path]:
    """Its PNGs, by the numbers in their names."""

    def place(name: str) -> list[object]:
        return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", name))]

    names = [name for name in os.listdir(folder) if name.lower().endswith(".png")]  # noqa: PTH208
    return [folder / name for name in sorted(names, key=place) if not name.startswith(".")]


class DepthStack:
    """Iterates over about ten upright frames a second, as `VideoFile` does."""

    def __init__(self, path: Path, camera: Camera) -> None:
        self._path, self._camera, self._fps = path, camera, camera.fps or DEFAULT_FPS
        self._frames: Sequence[Path] | NDArray[Any]
        try:
            self._frames = numbered_pictures(path) if path.is_dir() else _array(path)
        except OSError as error:
            raise InputError(f"{path}: {describe(error)}") from error
        if not len(self._frames):
            raise InputError(f"{path}: holds no depth pictures")
        self.duration_s = len(self._frames) / self._fps

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Frame]:
        sampler, first, damaged = Sampler(), None, []
        for number, stored in enumerate(self._frames):
            if not sampler.wants(time_s := number / self._fps):
                continue
            try:
                levels = levels_of(decoded_still(stored)) if isinstance(stored, Path) else stored
            except NotDepthError as error:
                raise InputError(f"{stored}: {error}") from error
            except InputError as error:
                damaged.append(error)
                continue
            if (first := first or levels.shape) != levels.shape:
                raise InputError(f"{stored}: {mixed_sizes(first, levels.shape)}")
            yield depth_frame(time_s, levels, self._camera)
        if damaged:
            raise InputError(f"{damaged[0]}; the other frames were analysed")


def _array(path: Path) -> NDArray[Any]:
    """(frames, height, width). NumPy's custom is to put time first, and MATLAB's last."""
    check_file(path)
    is_matlab = path.suffix.lower() == ".mat"
    try:
        array = _variable(path) if is_matlab else np.load(path, "r", allow_pickle=False)
    except NotImplementedError as error:
        raise InputError(f"{path}: in MATLAB's HDF5 format; save it with -v7") from error
    except (InputError, OSError):
        raise
    except Exception as error:  # the two readers fail in many ways
        raise InputError(f"{path}: not an array of depth, or damaged") from error
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "uif":
        raise InputError(f"{path}: not an array of numbers")
    if array.ndim == 4 and 3 in array.shape:
        raise InputError(f"{path}: in colour, so it is no depth")
    if (array := array.squeeze()).ndim != 3:
        raise InputError(f"{path}: has the shape {array.shape}, and not frames, height and width")
    first, last = array, np.moveaxis(array, 2, 0)
    array = _likelier(last, first) if is_matlab else _likelier(first, last)
    if math.prod(array.shape[1:]) > MAX_PIXELS:
        raise InputError(f"{path}: {TOO_LARGE}")
    if min(array.shape[1:]) < LEAST_SIDE:
        raise InputError(f"{path}: its pictures are too small, or it is one picture in colour")
    return array


def _variable(path: Path) -> Any:
    stacks = {name: shape for name, shape, _ in scipy.io.whosmat(path) if len(shape) > 2}
    if len(stacks) != 1:
        names = ", ".join(stacks) or "none"
        raise InputError(f"{path}: should hold one array of three dimensions, and has {names}")
    ((name, shape),) = stacks.items()
    if np.prod(shape, dtype=float) > MAX_MAT_VALUES:
        raise InputError(f"{path}: holds more than the limit of {MAX_MAT_VALUES:,} values")
    return scipy.io.loadmat(path, variable_names=[name])[name]


def _likelier(usual: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    """The order of axes in which the pictures have a sensor's shape."""

    def misfit(array: NDArray[Any]) -> float:
        shape: float = array.shape[2] / max(array.shape[1], 1)
        return min(abs(shape - known) for known in SENSOR_SHAPES)

    return other if misfit(other) < 0.01 < misfit(usual) else usual
