"""From a PyTorch network to an ONNX graph that takes pictures of any size."""

import logging
import warnings

import onnx
import torch
from torch import Tensor, nn


def export_graph(
    network: nn.Module,
    stride: int,
    outputs: list[str],
    settings: dict[str, Tensor] | None = None,
    *,
    optimise: bool = True,
) -> onnx.ModelProto:
    """The picture's sides are multiples of `stride`. `settings` are samples of further inputs."""
    settings = settings or {}
    rows, columns = torch.export.Dim("rows", min=2), torch.export.Dim("columns", min=2)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it remarks on torchvision's absence
    warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)  # of its own code
    program = torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 3, 256, 384), *settings.values()),
        input_names=["image", *settings],
        output_names=outputs,
        dynamic_shapes=({2: stride * rows, 3: stride * columns}, *[None] * len(settings)),
        optimize=optimise,
        verbose=False,
    )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's annotations are stack traces and shape hints: most of the file, and unused.
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    return model
