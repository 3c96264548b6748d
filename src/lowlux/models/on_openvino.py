"""OpenVINO, kept silent, behind a network that any number of threads can run."""

import contextlib
import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version as release
from pathlib import Path
from typing import Any

import numpy as np

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.errors import ConfigError, ModelError
from lowlux.models import compiled
from lowlux.models.runtime import Graph, Network

# Importing OpenVINO reports usage through this package, unless importing that fails.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
from openvino.preprocess import PrePostProcessor  # noqa: E402

# The binding sets up its NumPy types on first use, and deadlocks if two threads do so at once.
ov.Tensor(ov.Type.u8, [1]).data  # noqa: B018

_core = ov.Core()
_ANYWHERE: dict[str, object] = {"PERFORMANCE_HINT": "THROUGHPUT"}
_ON_CPU = _ANYWHERE | {
    # Newer processors would choose 16 bits, and the same video would give other alarms on them.
    "INFERENCE_PRECISION_HINT": "f32",
    # Each shape has its own threads. Pinned, two of them could share a core while another idles.
    "ENABLE_CPU_PINNING": False,
}


class OpenVino:
    """`most_shapes` input sizes of each network stay compiled."""

    def __init__(self, device: str, most_shapes: int) -> None:
        # Asking for the others would load their drivers.
        present = ["CPU"] if device == "CPU" else _core.available_devices
        if not any(device in (each, each.partition(".")[0]) for each in present):
            names = ", ".join(present).lower()
            raise ConfigError(
                f"there is no device {device.lower()!r}; OpenVINO finds {names}, "
                "and the others are cuda and onnx-cpu"
            )
        self._device, self._most_shapes = device, most_shapes
        version, name = ov.get_version(), _core.get_property(device, "FULL_DEVICE_NAME")
        self.description = f"OpenVINO {version.partition('-')[0]} on {name.strip()}"
        self.is_accelerator, self.at_once = device != "CPU", os.cpu_count() or 1
        self._settings = _ANYWHERE if self.is_accelerator else _ON_CPU
        abilities = _core.get_property(device, "OPTIMIZATION_CAPABILITIES")
        self._key = repr((release("lowlux"), version, name, abilities, self.at_once))

    def load(self, graph: Graph) -> Network:
        return _Network(graph, self._compile, self._most_shapes)

    def _compile(self, key: str, build: Callable[[], Any]) -> Any:
        with contextlib.suppress(RuntimeError):  # as after a new driver
            if blob := compiled.kept(self._key + key):
                return _core.import_model(blob, self._device, self._settings)
        try:
            model = _core.compile_model(build(), self._device, self._settings)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ModelError(f"{self.description} cannot run this network: {cause}") from error
        with contextlib.suppress(RuntimeError):  # not every device can
            compiled.keep(self._key + key, model.export_model().getvalue())
        return model


def read_graph(path: Path, weights: Mapping[str, Floats] | None = None) -> Any:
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


def weight_shapes(path: Path) -> dict[str, tuple[int, ...]]:
    """Of a weightless graph's inputs after the picture."""
    inputs = _core.read_model(path).get_parameters()[1:]
    return {each.get_friendly_name(): tuple(each.shape) for each in inputs}


_Compile = Callable[[str, Callable[[], Any]], Any]


@dataclass
class _Compiled:
    model: Any
    idle_requests: list[Any] = field(default_factory=list)


class _Network:
    """It is compiled per input size, as fixed shapes run faster."""

    def __init__(self, graph: Graph, compile: _Compile, most_shapes: int) -> None:
        model = read_graph(graph.path, graph.weights)
        if graph.outputs is not None:
            model = ov.Model(
                [model.get_results()[i] for i in graph.outputs], model.get_parameters()
            )
        self._model, self._graph = model, replace(graph, weights={})
        self._key = compiled.graph_key(graph)
        self._compile, self._most_shapes = compile, most_shapes
        self._compiled: OrderedDict[tuple[int, ...], _Compiled] = OrderedDict()
        self._lock = threading.Lock()

    def run(self, pixels: Pixels, *settings: Floats) -> list[Floats]:
        with self._lock:
            ready = self._for_shape(pixels.shape)
            idle = ready.idle_requests
            request = idle.pop() if idle else ready.model.create_infer_request()
            request.start_async([pixels[None], *settings])
        request.wait()
        outputs = [np.array(tensor.data) for tensor in request.output_tensors]
        idle.append(request)
        return outputs

    def _for_shape(self, shape: tuple[int, ...]) -> _Compiled:
        if shape not in self._compiled:
            if len(self._compiled) >= self._most_shapes:
                self._compiled.popitem(last=False)
            model = self._compile(f"{self._key}{shape}", partial(self._taking_bytes, shape))
            self._compiled[shape] = _Compiled(model)
        self._compiled.move_to_end(shape)
        return self._compiled[shape]

    def _taking_bytes(self, shape: tuple[int, ...]) -> Any:
        lengths = dict(zip("NHWC", (1, *shape), strict=True))
        model, graph = self._model.clone(), self._graph
        model.reshape({0: [lengths[axis] for axis in graph.layout]})
        steps = PrePostProcessor(model)
        steps.input(0).tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input(0).model().set_layout(ov.Layout(graph.layout))
        floats = steps.input(0).preprocess().convert_element_type(ov.Type.f32)
        floats.mean(graph.mean).scale(graph.scale)
        return steps.build()


class SmallNetwork:
    """A graph of fixed shape that takes floats. It is too small to share out between cores."""

    def __init__(self, path: Path) -> None:
        settings = _ON_CPU | {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": 1}
        self._request = _core.compile_model(
            read_graph(path), "CPU", settings
        ).create_infer_request()
        self._lock = threading.Lock()

    def run(self, values: Floats) -> list[Floats]:
        with self._lock:
            return [output[0] for output in self._request.infer([values[None]]).to_tuple()]
