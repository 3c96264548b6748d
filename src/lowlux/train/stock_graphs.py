"""Writes the weightless graphs that ship in `lowlux.pose`, for published checkpoints.

    python -m lowlux.train.stock_graphs

Every weight is a graph input, named as in its checkpoint, for the runtime to fill in.
"""

from collections.abc import Collection

import onnx
import torch

from lowlux.pose.look import STRIDE
from lowlux.pose.lpen.published import GRAPH
from lowlux.pose.yolo import GRAPHS
from lowlux.train.export import export_graph
from lowlux.train.lpen.graph import lpen_graph
from lowlux.train.lpen.network import LpenNetwork
from lowlux.train.pose.yolo import YoloPose


def weightless_yolo(*, dense: bool) -> onnx.ModelProto:
    network, outputs = YoloPose(), ["cells", "scores", "boxes", "joints"]
    # Optimising would fold batch norm into the convolutions and rename them.
    settings = {} if dense else {"min_logit": torch.tensor([-9.0])}
    model = export_graph(network, STRIDE, outputs, settings, optimise=False, batches=dense)
    return _as_inputs(model, network.state_dict())


def weightless_lpen() -> onnx.ModelProto:
    network = LpenNetwork()
    return _as_inputs(lpen_graph(network), network.state_dict())


def _as_inputs(model: onnx.ModelProto, weights: Collection[str]) -> onnx.ModelProto:
    graph = model.graph
    for weight in [tensor for tensor in graph.initializer if tensor.name in weights]:
        graph.input.append(
            onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims)
        )
        graph.initializer.remove(weight)
    return model


if __name__ == "__main__":
    for is_dense, path in GRAPHS.items():
        onnx.save(weightless_yolo(dense=is_dense), path)
    onnx.save(weightless_lpen(), GRAPH)
