"""Compiled graphs, kept between runs. OpenVINO's own cache would run a damaged one unnoticed."""

import contextlib
import hashlib
from pathlib import Path

from lowlux.core.files import replacing
from lowlux.models.cache import cache_folder
from lowlux.models.runtime import Graph

DIGEST_BYTES = 32


def graph_key(graph: Graph) -> str:
    digest = hashlib.sha256(graph.path.read_bytes())
    for weight in graph.weights.values():
        digest.update(weight.tobytes())
    return repr((digest.hexdigest(), graph.layout, graph.mean, graph.scale, graph.outputs))


def kept(key: str) -> bytes | None:
    try:
        with _place(key).open("rb") as file:
            digest, blob = file.read(DIGEST_BYTES), file.read()
    except OSError:
        return None
    return blob if hashlib.sha256(blob).digest() == digest else None


def keep(key: str, blob: bytes) -> None:
    with contextlib.suppress(OSError):  # without it, the next start only takes longer
        (place := _place(key)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(place) as file:
            file.write(hashlib.sha256(blob).digest() + blob)


def _place(key: str) -> Path:
    return cache_folder() / "compiled" / hashlib.sha256(key.encode()).hexdigest()
