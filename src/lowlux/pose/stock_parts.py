"""The stock network as the graphs of a model folder. It needs the export or the train extra."""

from lowlux.models.folder import obtain
from lowlux.models.onnx_graphs import with_weights
from lowlux.pose.yolo import PARTS, stock_graph


def stock_parts() -> dict[str, bytes]:
    return {
        part: with_weights(stock_graph(obtain("yolo"), dense=dense)).SerializeToString()
        for dense, part in PARTS.items()
    }
