"""No model file is used before its hash is checked."""

import hashlib
from pathlib import Path

from lowlux.core.errors import ModelError


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_hash(path: Path, sha256: str) -> bool:
    return path.is_file() and sha256_of(path) == sha256


def check_hash(download: Path, sha256: str) -> None:
    if not has_hash(download, sha256):
        raise ModelError(f"the download of {download.name} has the wrong hash and was discarded")
