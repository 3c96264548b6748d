"""Writes the weightless YOLO11n-pose graph that ships in `lowlux.pose`.

    python -m lowlux.train.yolo_graph src/lowlux/pose/yolo11n-pose.onnx

Every weight is a graph input, named as in the checkpoint, for the runtime to fill in.
"""

import sys
from pathlib import Path

import onnx
import torch

from lowlux.pose.look import STRIDE
from lowlux.train.export import export_graph
from lowlux.train.yolo_network import YoloPose


def write_graph(target: Path) -> None:
    network, outputs = YoloPose(), ["cells", "scores", "boxes", "joints"]
    # Optimising would fold batch norm into the convolutions and rename them.
    settings = {"min_logit": torch.tensor([-9.0])}
    model = export_graph(network, STRIDE, outputs, settings, optimise=False)
    graph = model.graph
    weight_names = network.state_dict().keys()
    for weight in [tensor for tensor in graph.initializer if tensor.name in weight_names]:
        graph.input.append(
            onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims)
        )
        graph.initializer.remove(weight)
    onnx.save(model, target)


if __name__ == "__main__":
    write_graph(Path(sys.argv[1]))
