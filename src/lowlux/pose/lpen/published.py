"""The public checkpoint of Lightweight OpenPose (Osokin, 2018), which is LPEN at width 1."""

from pathlib import Path

from lowlux.core.errors import ConfigError, ModelError
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.on_openvino import weight_shapes
from lowlux.models.runtime import Graph
from lowlux.models.trained import MANIFEST

GRAPH = Path(__file__).with_name("lightweight-openpose.onnx")
ENDINGS = (".pth", ".pth.tar", ".pt")


def checkpoint_in(folder: Path) -> Path:
    files = sorted(path for path in folder.glob("[!.]*") if path.name.lower().endswith(ENDINGS))
    if not files:
        raise ConfigError(f"{folder}: holds no {MANIFEST}, and no Lightweight OpenPose checkpoint")
    if len(files) > 1:
        names = f"{files[0].name} and {files[1].name}"
        raise ConfigError(f"{folder}: holds several checkpoints, such as {names}; keep one")
    return files[0]


def published_graph(folder: Path) -> Graph:
    """Further refinement stages are left out: each stage is taught the whole answer."""
    tensors = read_checkpoint(path := checkpoint_in(folder))
    shapes = weight_shapes(GRAPH)
    for name, shape in shapes.items():
        if name not in tensors or tensors[name].shape != shape:
            problem = "has another shape" if name in tensors else "is missing"
            raise ModelError(f"{path}: not a Lightweight OpenPose checkpoint: {name} {problem}")
    return Graph(GRAPH, {name: tensors[name] for name in shapes})
