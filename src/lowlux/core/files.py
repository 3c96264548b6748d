"""Checks on files that users name, reading the ones that they type, and safe writing."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from lowlux.core.errors import ConfigError, InputError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def check_file(path: Path) -> int:
    """The size of an ordinary file with something in it. Anything else is an `InputError`."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path}: not a file")
    if not status.st_size:
        raise InputError(f"{path}: the file is empty")
    return status.st_size


def describe(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` once it is whole and on the disk."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as scratch:
        with (draft := Path(scratch, "draft")).open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode)
        draft.replace(path)


def read_text(path: Path, max_megabytes: int) -> str:
    """A config file or label table, in whichever encoding an editor or spreadsheet saved it."""
    try:
        if check_file(path) > max_megabytes * 10**6:
            raise ConfigError(f"{path}: larger than the limit of {max_megabytes} MB")
        text = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1.0).best()
    except InputError as error:
        raise ConfigError(str(error)) from error
    except OSError as error:
        raise ConfigError(f"{path}: {describe(error)}") from error
    if text is None:
        raise ConfigError(f"{path}: not a text file; save it as UTF-8")
    return str(text)
