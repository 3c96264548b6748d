"""Writes the weightless YOLO11n-pose graph that ships in `lowlux.pose`.

    python -m lowlux.train.yolo_graph src/lowlux/pose/yolo11n-pose.onnx

Every weight is a graph input, named as in the checkpoint, for the runtime to fill in.
"""

import sys
from pathlib import Path

import onnx
import torch

from lowlux.train.yolo_network import YoloPose


def export_graph(target: Path) -> None:
    network = YoloPose().eval()
    rows, columns = torch.export.Dim("rows", min=2), torch.export.Dim("columns", min=2)
    program = torch.onnx.export(
        network,
        (torch.zeros(1, 3, 256, 384), torch.tensor([-9.0])),
        input_names=["image", "min_logit"],
        output_names=["cells", "scores", "boxes", "joints"],
        dynamic_shapes=({2: 32 * rows, 3: 32 * columns}, None),
        optimize=False,  # it would fold batch norm into the convolutions and rename them
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    weight_names = network.state_dict().keys()
    for weight in [tensor for tensor in graph.initializer if tensor.name in weight_names]:
        graph.input.append(
            onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims)
        )
        graph.initializer.remove(weight)
    # The exporter's annotations are stack traces and shape hints: most of the file, and unused.
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output):
        del part.metadata_props[:]
    onnx.save(model, target)


if __name__ == "__main__":
    export_graph(Path(sys.argv[1]))
