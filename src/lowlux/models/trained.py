"""The folder that training writes: ONNX graphs, a model card, and a manifest of the graphs."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from lowlux.core.errors import ConfigError, ModelError
from lowlux.core.files import read_text
from lowlux.models.hashes import has_hash
from lowlux.models.runtime import read_graph

FORMAT = 1
MANIFEST = "model.json"


class Manifest(BaseModel):
    """`parts` maps each graph's name, without `.onnx`, to its SHA-256."""

    format: int
    parts: dict[str, str] = {}


def write_folder(folder: Path, graphs: dict[str, bytes], card: str) -> None:
    """The manifest comes last, so that a folder that has one is whole."""
    for name, graph in graphs.items():
        (folder / f"{name}.onnx").write_bytes(graph)
    (folder / "README.md").write_text(card, encoding="utf-8")
    hashes = {name: hashlib.sha256(graph).hexdigest() for name, graph in graphs.items()}
    manifest = Manifest(format=FORMAT, parts=hashes).model_dump_json(indent=2)
    (folder / MANIFEST).write_text(manifest + "\n", encoding="utf-8")


def read_part(folder: Path, name: str) -> Any:
    """One graph, checked against the manifest."""
    try:
        manifest = Manifest.model_validate_json(read_text(folder / MANIFEST, max_megabytes=1))
    except ValidationError as error:
        raise ConfigError(f"{folder / MANIFEST}: not a lowlux model's manifest") from error
    if manifest.format != FORMAT:
        raise ConfigError(
            f"{folder}: has format {manifest.format}, and this lowlux reads format {FORMAT}"
        )
    if name not in manifest.parts:
        raise ConfigError(f"{folder}: this model has no {name}")
    path = folder / f"{name}.onnx"
    if not has_hash(path, manifest.parts[name]):
        raise ModelError(f"{path} is missing or damaged")
    return read_graph(path)
