"""From a PyTorch network to an ONNX graph, and its weights back again."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn


def read_weights(graph: Path) -> dict[str, Tensor]:
    tensors = onnx.load(graph).graph.initializer
    return {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in tensors}


def export_graph(
    network: nn.Module,
    stride: int,
    outputs: list[str],
    settings: dict[str, Tensor] | None = None,
    *,
    optimise: bool = True,
    batches: bool = False,
) -> onnx.ModelProto:
    """The picture's sides are multiples of `stride`. `settings` are samples of further inputs."""
    settings = settings or {}
    rows, columns = torch.export.Dim("rows", min=2), torch.export.Dim("columns", min=2)
    inputs = {"image": torch.zeros(1 + batches, 3, 256, 384), **settings}
    batch = {0: torch.export.Dim("batch")} if batches else {}
    shapes = ({**batch, 2: stride * rows, 3: stride * columns}, *[None] * len(settings))
    return export(network, inputs, outputs, shapes, optimise=optimise)


def export(
    network: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    dynamic_shapes: tuple[object, ...] | None = None,
    *,
    optimise: bool = True,
) -> onnx.ModelProto:
    """`inputs` are samples by name."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it remarks on torchvision's absence
    warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)  # of its own code
    warnings.filterwarnings("ignore", "The tensor attributes .*_flat_weights")  # of its own LSTM
    program = torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=dynamic_shapes,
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
