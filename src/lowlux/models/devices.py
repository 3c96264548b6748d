"""From the name of a device to its runtime. One that is absent is an error, never a slow start."""

import re
from importlib.util import find_spec

from lowlux.core.errors import ConfigError
from lowlux.models.on_openvino import OpenVino
from lowlux.models.runtime import Runtime

FILE_SHAPES = 5  # compiled at once, per network: one camera by day and night
SITE_SHAPES = 16  # cameras of several shapes must not evict each other's


def open_device(name: str | None = None, most_shapes: int = FILE_SHAPES) -> Runtime:
    name = "cpu" if name is None else name.strip().lower()
    cuda = re.fullmatch(r"cuda(?:[:.](\d{1,3}))?", name)
    if not cuda and name != "onnx-cpu":
        return OpenVino(name.upper().replace(":", "."), most_shapes)
    if not (find_spec("onnxruntime") and find_spec("onnxscript")):
        extra = "cuda" if cuda else "export"
        raise ConfigError(
            f"the device {name} needs the {extra} extra: pip install 'lowlux[{extra}]'"
        )
    from lowlux.models.on_onnx import OnnxRuntime

    return OnnxRuntime(int(cuda[1] or 0) if cuda else None)
