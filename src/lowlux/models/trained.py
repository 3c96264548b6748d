"""The folder that training writes: ONNX graphs, a model card, and a manifest of the graphs."""

import hashlib
import os
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from lowlux.core.actions import FALL, LIE_DOWN
from lowlux.core.errors import ConfigError, ModelError
from lowlux.core.files import read_text
from lowlux.models.hashes import has_hash
from lowlux.models.names import folder_of

FORMAT = 1
MANIFEST = "model.json"
DEPTH_PART, LPEN_PART = "i2i", "lpen"


class Repertoire(BaseModel):
    """What a recogniser's logits stand for, and which of those actions it was taught."""

    outputs: tuple[str, ...]
    actions: tuple[str, ...]
    judges_falls: bool = False

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not self.actions or not {FALL, LIE_DOWN, *self.actions} <= set(self.outputs):
            raise ValueError("the actions must be among the outputs")
        if self.judges_falls and FALL not in self.actions:
            raise ValueError("it cannot judge falls without having been taught them")
        return self


class LpenSettings(BaseModel):
    """Each look is shrunk by `zoom`. `pck` is in percent, on pictures that training set aside."""

    width: float = Field(gt=0, le=4)
    zoom: float = Field(ge=0.25, le=2)
    pck: float | None = None


class Manifest(BaseModel):
    """`parts` maps each graph's name, without `.onnx`, to its SHA-256."""

    format: int
    parts: dict[str, str] = {}
    recogniser: Repertoire | None = None
    depth_actions: tuple[str, ...] | None = None  # of each of I2I's logits
    lpen: LpenSettings | None = None


def check_unused(folder: Path) -> None:
    if (folder / MANIFEST).exists() or (folder / "README.md").exists():
        raise ConfigError(f"{folder}: already holds a model or a README.md; choose a new folder")


def write_folder(
    folder: Path,
    graphs: dict[str, bytes],
    card: str,
    recogniser: Repertoire | None = None,
    depth_actions: tuple[str, ...] | None = None,
    lpen: LpenSettings | None = None,
) -> None:
    """The manifest comes last, so that a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, graph in graphs.items():
        (folder / f"{name}.onnx").write_bytes(graph)
    (folder / "README.md").write_text(card, encoding="utf-8")
    hashes = {name: hashlib.sha256(graph).hexdigest() for name, graph in graphs.items()}
    manifest = Manifest(
        format=FORMAT, parts=hashes, recogniser=recogniser, depth_actions=depth_actions, lpen=lpen
    )
    text = manifest.model_dump_json(indent=2, exclude_none=True)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(read_text(folder / MANIFEST, max_megabytes=1))
    except ValidationError as error:
        raise ConfigError(f"{folder / MANIFEST}: not a lowlux model's manifest") from error
    if manifest.format != FORMAT:
        raise ConfigError(
            f"{folder}: has format {manifest.format}, and this lowlux reads format {FORMAT}"
        )
    return manifest


def fingerprint(folder: Path) -> str:
    """It changes with any of the folder's graphs."""
    return read_manifest(folder).model_dump_json(exclude_none=True)


def is_model_folder(folder: Path) -> bool:
    return os.path.lexists(folder / MANIFEST)


def holds(folder: Path, part: str) -> bool:
    """Whether it is a model folder with that graph."""
    return is_model_folder(folder) and part in read_manifest(folder).parts


def is_for_depth(folder: Path | None) -> bool:
    return folder is not None and DEPTH_PART in read_manifest(folder).parts


def folder_with(part: str, pose: str | None) -> Path | None:
    """A pose model's folder, if it has one, and that part came with it."""
    folder = folder_of(pose)
    return folder if folder and holds(folder, part) else None


def checked_part(folder: Path, name: str) -> Path:
    """The file of one graph, checked against the manifest."""
    manifest = read_manifest(folder)
    if name not in manifest.parts:
        raise ConfigError(f"{folder}: this model has no {name}")
    path = folder / f"{name}.onnx"
    if not has_hash(path, manifest.parts[name]):
        raise ModelError(f"{path} is missing or damaged")
    return path
