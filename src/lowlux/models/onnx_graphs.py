"""Edits to ONNX graphs, for ONNX Runtime and for export."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxscript.optimizer import optimize

from lowlux.models.runtime import Graph

PIXELS = "pixels"


def with_weights(graph: Graph) -> onnx.ModelProto:
    """Batch norm is folded into them, which ONNX Runtime does not manage with these graphs."""
    model = onnx.load(graph.path)
    for weight in [each for each in model.graph.input if each.name in graph.weights]:
        model.graph.input.remove(weight)
        tensor = numpy_helper.from_array(graph.weights[weight.name], weight.name)
        model.graph.initializer.append(tensor)
    return optimize(model) if graph.weights else model


def taking_bytes(graph: Graph) -> onnx.ModelProto:
    """With `PIXELS` as its first input, so that a quarter as much is copied to the device."""
    model = with_weights(graph)
    image = model.graph.input.pop(0).name
    model.graph.input.insert(
        0, helper.make_tensor_value_info(PIXELS, TensorProto.UINT8, [None] * 4)
    )
    for name, value in ("pixels.mean", graph.mean), ("pixels.scale", graph.scale):
        model.graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), name))
    order = ["NHWC".index(axis) for axis in graph.layout]
    steps = [
        helper.make_node("Cast", [PIXELS], ["pixels.floats"], to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["pixels.floats"], ["pixels.ordered"], perm=order),
        helper.make_node("Sub", ["pixels.ordered", "pixels.mean"], ["pixels.centred"]),
        helper.make_node("Div", ["pixels.centred", "pixels.scale"], [image]),
    ]
    for place, step in enumerate(steps):
        model.graph.node.insert(place, step)
    return model
