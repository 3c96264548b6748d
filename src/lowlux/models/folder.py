"""The models folder."""

import logging
import os
import tempfile
from pathlib import Path

import platformdirs

from lowlux.core.errors import ModelError, ModelUnavailableError
from lowlux.models.hashes import check_hash, has_hash
from lowlux.models.sources import SOURCES

log = logging.getLogger(__name__)


def models_folder() -> Path:
    # Data rather than cache: an offline machine cannot fetch them again after a clean-up.
    named = os.environ.get("LOWLUX_MODELS")
    return Path(named).expanduser() if named else platformdirs.user_data_path("lowlux") / "models"


def unusable_files(model: str) -> list[Path]:
    """Those of a model's files that are missing or have the wrong hash."""
    folder = models_folder()
    files = SOURCES[model].files.items()
    return [folder / name for name, sha256 in files if not has_hash(folder / name, sha256)]


def obtain(model: str) -> Path:
    """The models folder, with this model's files in it and checked. Downloads them if need be."""
    folder = models_folder()
    try:
        if unusable := unusable_files(model):
            _download(model, unusable)
    except OSError as error:
        raise ModelError(f"the models folder {folder} cannot be used: {error.strerror}") from error
    return folder


def _download(model: str, targets: list[Path]) -> None:
    source, folder = SOURCES[model], models_folder()
    folder.mkdir(parents=True, exist_ok=True)
    # On the same disk, so that each file appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".download-") as scratch:
        try:
            source.download(Path(scratch))
        except ModelUnavailableError as error:
            # A damaged file must not pass for an absent one, which would switch models.
            if damaged := next((path for path in targets if path.exists()), None):
                raise ModelError(f"{damaged} has the wrong hash, and {error}") from error
            raise ModelUnavailableError(f"{model} is not in {folder}, and {error}") from error
        for target in targets:
            download = Path(scratch) / target.name
            check_hash(download, source.files[target.name])
            download.replace(target)
    log.info("Downloaded %s (%s) to %s", model, source.licence, folder)
