"""The pose network in 8 bits, by NNCF's post-training quantisation."""

import contextlib
import io
import logging
from collections.abc import Sequence

import numpy as np
import onnx
from onnx import numpy_helper

from lowlux.core.arrays import Floats, Pixels
from lowlux.models import on_openvino  # noqa: F401 - it shuts out the telemetry that NNCF uses too
from lowlux.models.on_onnx import ERRORS_ONLY, ort

MIN_LOGIT = "min_logit"


def quantised(model: onnx.ModelProto, inputs: Sequence[Pixels]) -> bytes:
    import nncf  # only now, after that

    def feed(pixels: Pixels) -> dict[str, Floats]:
        image = pixels.transpose(2, 0, 1)[None].astype(np.float32) / 255
        return {"image": image, MIN_LOGIT: np.zeros(1, np.float32)}

    logging.getLogger("nncf").setLevel(logging.ERROR)
    ort.set_default_logger_severity(ERRORS_ONLY)
    with contextlib.redirect_stdout(io.StringIO()):  # its progress bars
        result: onnx.ModelProto = nncf.quantize(
            model,
            nncf.Dataset(inputs, feed),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(inputs),
            ignored_scope=nncf.Scope(names=_after(model, MIN_LOGIT), validate=False),
        )
    _unsign_activations(result)
    return bytes(result.SerializeToString())


def _unsign_activations(model: onnx.ModelProto) -> None:
    """The same values. OpenVINO gets convolutions wrong after a concatenation of signed ones."""
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    roundings = (node for node in model.graph.node if node.op_type == "QuantizeLinear")
    for name in {node.input[2] for node in roundings if node.input[0] not in constants}:
        if (zero := numpy_helper.to_array(constants[name])).dtype == np.int8:
            unsigned = (zero.astype(int) + 128).astype(np.uint8)
            constants[name].CopyFrom(numpy_helper.from_array(unsigned, name))
    del model.graph.value_info[:]  # it has the old types


def _after(model: onnx.ModelProto, name: str) -> list[str]:
    """The nodes that place boxes and joints. They cost little, and need all their digits."""
    values, nodes = {name}, []
    for node in model.graph.node:
        if values.intersection(node.input):
            values.update(node.output)
            nodes.append(node.name)
    return nodes
