"""ONNX Runtime, for NVIDIA's GPUs. Its CPU provider runs the same code on any machine."""

import os
from typing import Any

import onnx

from lowlux.core.arrays import Floats, Pixels
from lowlux.core.errors import ConfigError
from lowlux.models.batching import Batcher
from lowlux.models.onnx_graphs import PIXELS, taking_bytes
from lowlux.models.runtime import Graph, Network

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read as the library loads

import onnxruntime as ort

__all__ = ["ERRORS_ONLY", "OnnxRuntime", "ort"]

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
LARGEST_BATCH = 32
ERRORS_ONLY = 3

ort.disable_telemetry_events()


class OnnxRuntime:
    at_once, is_accelerator = LARGEST_BATCH, True

    def __init__(self, gpu: int | None) -> None:
        self._provider, self._options = CPU, dict[str, object]()
        self.description = f"ONNX Runtime {ort.__version__} on the processor"
        if gpu is None:
            return
        if CUDA not in ort.get_available_providers():
            raise ConfigError(
                "there is no device cuda: this ONNX Runtime lacks it; "
                "pip uninstall onnxruntime, then pip install 'lowlux[cuda]'"
            )
        ort.preload_dlls()  # those that pip installed
        self.description = f"ONNX Runtime {ort.__version__} on CUDA device {gpu}"
        # Each size of batch would be benchmarked anew; and TF32 would change the alarms.
        options = {"device_id": gpu, "cudnn_conv_algo_search": "HEURISTIC", "use_tf32": 0}
        self._provider, self._options = CUDA, options

    def load(self, graph: Graph) -> Network:
        if graph.path.suffix != ".onnx":
            raise ConfigError("blazepose runs on OpenVINO's devices only")
        takes_batches = onnx.load(graph.path).graph.input[0].type.tensor_type.shape.dim[0].dim_param
        return _Session(self._session(taking_bytes(graph)), takes_batches=bool(takes_batches))

    def _session(self, model: onnx.ModelProto) -> Any:
        settings = ort.SessionOptions()
        settings.log_severity_level = ERRORS_ONLY
        settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [(self._provider, self._options)]
        try:
            session = ort.InferenceSession(
                model.SerializeToString(), settings, providers, enable_fallback=0
            )
        except Exception as error:  # its errors share no class
            raise ConfigError(f"{self.description} cannot be used: {error}") from error
        if self._provider not in session.get_providers():
            raise ConfigError(f"{self.description} cannot be used: its libraries do not load")
        return session


class _Session:
    def __init__(self, session: Any, *, takes_batches: bool) -> None:
        self._session = session
        self._batcher = Batcher(self._run_batch) if takes_batches else None

    def run(self, pixels: Pixels, *settings: Floats) -> list[Floats]:
        if self._batcher:
            return self._batcher.run(pixels)
        return self._run_batch(pixels[None], *settings)

    def _run_batch(self, pixels: Pixels, *settings: Floats) -> list[Floats]:
        names = (each.name for each in self._session.get_inputs()[1:])
        inputs = {PIXELS: pixels, **dict(zip(names, settings, strict=True))}
        return list(self._session.run(None, inputs))
