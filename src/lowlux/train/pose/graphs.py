"""A tuned pose network as the ONNX graphs of a model folder."""

import torch

from lowlux.models.onnx_graphs import with_weights
from lowlux.models.runtime import Graph
from lowlux.pose.look import STRIDE
from lowlux.pose.yolo import GRAPHS, NIGHT_PARTS
from lowlux.train.export import export_graph
from lowlux.train.pose.network import Additions, PoseNetwork


def night_graphs(network: PoseNetwork) -> dict[str, bytes]:
    return {part: _graph(network, dense=dense) for dense, part in NIGHT_PARTS.items()}


def _graph(network: PoseNetwork, *, dense: bool) -> bytes:
    if network.additions == Additions():  # filling in the shipped graph is much quicker
        weights = {
            n: tensor.contiguous().numpy() for n, tensor in network.yolo.state_dict().items()
        }
        model = with_weights(Graph(GRAPHS[dense], weights))
    else:
        network.fold_norms(False)  # the exporter does it, and takes minutes to trace ours
        settings = {} if dense else {"min_logit": torch.tensor([-9.0])}
        outputs = ["cells", "scores", "boxes", "joints"]
        model = export_graph(network, STRIDE, outputs, settings, batches=dense)
    return bytes(model.SerializeToString())
