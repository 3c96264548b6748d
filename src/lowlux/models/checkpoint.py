"""Reads the tensors of a PyTorch checkpoint without PyTorch, and without running its pickle."""

import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lowlux.core.arrays import Floats
from lowlux.core.errors import ModelError

MAX_UNPACKED_BYTES = 256 * 2**20
OLD_MAGIC = 0x1950A86A20F9469CFC6C
STORAGE_TYPES = {"HalfStorage": "<f2", "FloatStorage": "<f4", "LongStorage": "<i8"}

_Storage = Callable[[str, str, int], NDArray[Any]]  # from its key, type and length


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
    def __init__(self, file: IO[bytes], storage: _Storage) -> None:
        super().__init__(file)
        self._storage = storage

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
            case (
                ("torch", "Size") | ("__builtin__", "set" | "getattr") | ("collections", "Counter")
            ):
                return _Inert
            case _ if module.startswith(("torch.nn.modules.", "ultralytics.nn.")):
                return _Inert
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")

    def persistent_load(self, pid: Any) -> NDArray[Any]:
        _, dtype, key, _, count, *_ = pid
        return self._storage(key, dtype, count)


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")


def _from_archive(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(entry.file_size for entry in archive.infolist()))
        (index,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
        root = index.removesuffix("data.pkl")

        def storage(key: str, dtype: str, count: int) -> NDArray[Any]:
            return np.frombuffer(archive.read(f"{root}data/{key}"), dtype, count)

        return _Unpickler(archive.open(index), storage).load()


def _from_stream(path: Path) -> Any:
    """As PyTorch saved before 1.6: five pickles, and then each storage after its length."""
    storages: dict[str, NDArray[Any]] = {}
    size = 0

    def storage(key: str, dtype: str, count: int) -> NDArray[Any]:
        nonlocal size
        if key not in storages:
            _check_size(size := size + count * np.dtype(dtype).itemsize)
            storages[key] = np.zeros(count, dtype)
        return storages[key]

    _check_size(path.stat().st_size)
    with path.open("rb") as file:
        if _Unpickler(file, storage).load() != OLD_MAGIC:
            raise ValueError("PyTorch did not save it")
        _version, _machine, saved, keys = (_Unpickler(file, storage).load() for _ in range(4))
        for values in map(storages.pop, keys):
            if len(file.read(8)) + file.readinto(values.data) < 8 + values.nbytes:
                raise ValueError("it is cut short")
    return saved


def read_checkpoint(path: Path) -> dict[str, Floats]:
    """The float32 tensors by name, of an Ultralytics model or of a saved `state_dict`."""
    try:
        saved = _from_archive(path) if zipfile.is_zipfile(path) else _from_stream(path)
        if model := saved.get("ema") or saved.get("model"):
            return dict(model.tensors())
        tensors = saved.get("state_dict", saved)
        _check_size(4 * sum(each.size for each in tensors.values()))  # they may share one storage
        return {n.removeprefix("module."): each.astype(np.float32) for n, each in tensors.items()}
    except Exception as error:  # a broken pickle can raise nearly anything
        raise ModelError(f"{path}: not a checkpoint that lowlux can read: {error}") from error
