"""OpenVINO, kept silent, behind a network that any number of threads can run."""

import sys
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from lowlux.core.arrays import Floats, Pixels

# Importing OpenVINO reports usage through this package, unless importing that fails.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
from openvino.preprocess import PrePostProcessor  # noqa: E402

# The binding sets up its NumPy types on first use, and deadlocks if two threads do so at once.
ov.Tensor(ov.Type.u8, [1]).data  # noqa: B018

_core = ov.Core()
_SETTINGS = {
    "PERFORMANCE_HINT": "THROUGHPUT",
    # Newer processors would choose 16 bits, and the same video would give other alarms on them.
    "INFERENCE_PRECISION_HINT": "f32",
    # Each shape has its own threads. Pinned, two of them could share a core while another idles.
    "ENABLE_CPU_PINNING": False,
}


def describe_runtime() -> str:
    version = ov.get_version().partition("-")[0]
    return f"OpenVINO {version} on {_core.get_property('CPU', 'FULL_DEVICE_NAME').strip()}"


def read_graph(path: Path, weights: dict[str, Floats] | None = None) -> Any:
    """Reads an ONNX or TFLite graph, and fills the inputs that `weights` names."""
    graph = _core.read_model(path)
    inputs = []
    for parameter in graph.get_parameters():
        weight = (weights or {}).get(parameter.get_friendly_name())
        if weight is None:
            inputs.append(parameter)
        else:
            parameter.output(0).replace(ov.op.Constant(weight).output(0))
    return ov.Model(graph.get_results(), inputs)


@dataclass
class _Compiled:
    model: Any
    idle_requests: list[Any] = field(default_factory=list)


class Network:
    """A graph that takes RGB bytes. It is compiled per input size, as fixed shapes run faster."""

    most_shapes: ClassVar[int] = 4  # compiled at once, per network; one camera needs three

    def __init__(
        self,
        graph: Any,
        *,
        layout: str,
        mean: float = 0.0,
        scale: float = 255.0,
        outputs: tuple[int, ...] | None = None,
    ) -> None:
        if outputs is not None:
            graph = ov.Model([graph.get_results()[i] for i in outputs], graph.get_parameters())
        self._graph, self._layout, self._mean, self._scale = graph, layout, mean, scale
        self._compiled: OrderedDict[tuple[int, ...], _Compiled] = OrderedDict()
        self._lock = threading.Lock()

    def run(self, pixels: Pixels, *settings: Floats) -> list[Floats]:
        """The graph's outputs. Other threads run meanwhile."""
        with self._lock:
            compiled = self._for_shape(pixels.shape)
            idle = compiled.idle_requests
            request = idle.pop() if idle else compiled.model.create_infer_request()
            request.start_async([pixels[None], *settings])
        request.wait()
        outputs = [np.array(tensor.data) for tensor in request.output_tensors]
        idle.append(request)
        return outputs

    def _for_shape(self, shape: tuple[int, ...]) -> _Compiled:
        if shape not in self._compiled:
            if len(self._compiled) >= self.most_shapes:
                self._compiled.popitem(last=False)
            self._compiled[shape] = _Compiled(self._compile(shape))
        self._compiled.move_to_end(shape)
        return self._compiled[shape]

    def _compile(self, shape: tuple[int, ...]) -> Any:
        lengths = dict(zip("NHWC", (1, *shape), strict=True))
        graph = self._graph.clone()
        graph.reshape({0: [lengths[axis] for axis in self._layout]})
        steps = PrePostProcessor(graph)
        steps.input(0).tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input(0).model().set_layout(ov.Layout(self._layout))
        floats = steps.input(0).preprocess().convert_element_type(ov.Type.f32)
        floats.mean(self._mean).scale(self._scale)
        return _core.compile_model(steps.build(), "CPU", _SETTINGS)


class SmallNetwork:
    """A graph of fixed shape that takes floats. It is too small to share out between cores."""

    def __init__(self, graph: Any) -> None:
        settings = _SETTINGS | {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": 1}
        self._request = _core.compile_model(graph, "CPU", settings).create_infer_request()
        self._lock = threading.Lock()

    def run(self, values: Floats) -> list[Floats]:
        with self._lock:
            return [output[0] for output in self._request.infer([values[None]]).to_tuple()]
