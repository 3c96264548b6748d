"""Reads the tensors of a PyTorch checkpoint without PyTorch, and without running its pickle."""

import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowlux.core.arrays import Floats
from lowlux.core.errors import ModelError

MAX_UNPACKED_BYTES = 256 * 2**20
STORAGE_TYPES = {"HalfStorage": "<f2", "FloatStorage": "<f4", "LongStorage": "<i8"}


class _Inert:
    """Stands in for any layer class or function that the pickle names. It only keeps state."""

    _modules: dict[str, "_Inert"]
    _parameters: dict[str, NDArray[Any] | None]
    _buffers: dict[str, NDArray[Any] | None]

    def __init__(self, *_: object) -> None:
        pass

    def tensors(self, prefix: str = "") -> Iterator[tuple[str, Floats]]:
        for name, tensor in (self._parameters | self._buffers).items():
            if tensor is not None:
                yield prefix + name, tensor.astype(np.float32)
        for name, layer in self._modules.items():
            yield from layer.tensors(f"{prefix}{name}.")


def _rebuild_tensor(
    storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> NDArray[Any]:
    # Unlike as_strided, this constructor refuses a view that reaches outside its buffer.
    item = storage.itemsize
    view = np.ndarray(shape, storage.dtype, storage, offset * item, [s * item for s in strides])
    if view.size > storage.size:
        raise pickle.UnpicklingError("a tensor is larger than its storage")
    return view


class _Unpickler(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        (index,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
        super().__init__(archive.open(index))
        self._archive = archive
        self._root = index.removesuffix("data.pkl")

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return _rebuild_tensor
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
            case "torch", _ if name in STORAGE_TYPES:
                return STORAGE_TYPES[name]
            case ("torch", "Size") | ("__builtin__", "set" | "getattr"):
                return _Inert
            case _ if module.startswith(("torch.nn.modules.", "ultralytics.nn.")):
                return _Inert
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")

    def persistent_load(self, pid: Any) -> NDArray[Any]:
        _, dtype, key, _, count = pid
        return np.frombuffer(self._archive.read(f"{self._root}data/{key}"), dtype, count)


def read_checkpoint(path: Path) -> dict[str, Floats]:
    """The float32 tensors of an Ultralytics checkpoint, by name."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
            saved = _Unpickler(archive).load()
        return dict((saved.get("ema") or saved["model"]).tensors())
    except Exception as error:  # a broken pickle can raise nearly anything
        raise ModelError(f"{path}: not a checkpoint that lowlux can read: {error}") from error
