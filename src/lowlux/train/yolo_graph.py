"""Writes the weightless YOLO11n-pose graphs that ship in `lowlux.pose`.

    python -m lowlux.train.yolo_graph

Every weight is a graph input, named as in the checkpoint, for the runtime to fill in.
"""

from pathlib import Path

import onnx
import torch

from lowlux.pose.look import STRIDE
from lowlux.pose.yolo import GRAPHS
from lowlux.train.export import export_graph
from lowlux.train.yolo_network import YoloPose


def write_graph(target: Path, *, dense: bool) -> None:
    network, outputs = YoloPose(), ["cells", "scores", "boxes", "joints"]
    # Optimising would fold batch norm into the convolutions and rename them.
    settings = {} if dense else {"min_logit": torch.tensor([-9.0])}
    model = export_graph(network, STRIDE, outputs, settings, optimise=False, batches=dense)
    graph = model.graph
    weight_names = network.state_dict().keys()
    for weight in [tensor for tensor in graph.initializer if tensor.name in weight_names]:
        graph.input.append(
            onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims)
        )
        graph.initializer.remove(weight)
    onnx.save(model, target)


if __name__ == "__main__":
    for is_dense, path in GRAPHS.items():
        write_graph(path, dense=is_dense)
