"""LPEN as an ONNX graph, and back."""

from pathlib import Path

import onnx
import torch

from lowlux.core.errors import ConfigError
from lowlux.models.trained import LPEN_PART, checked_part, is_model_folder, read_manifest
from lowlux.pose.lpen.layout import CELL
from lowlux.pose.lpen.published import published_graph
from lowlux.train.export import export_graph, read_weights
from lowlux.train.lpen.network import LpenNetwork


def lpen_graph(network: LpenNetwork) -> onnx.ModelProto:
    """Its weights keep their names, so that training can go on from it."""
    return export_graph(network, CELL, ["heatmaps", "fields"], optimise=False, batches=True)


def read_network(folder: Path) -> LpenNetwork:
    """From what `train lpen` wrote, or from the public checkpoint."""
    if not is_model_folder(folder):
        network, arrays = LpenNetwork(), published_graph(folder).weights
        weights = {name: torch.tensor(array) for name, array in arrays.items()}
    elif (settings := read_manifest(folder).lpen) is None:
        raise ConfigError(f"{folder}: this model is no LPEN")
    else:
        network, weights = (
            LpenNetwork(settings.width),
            read_weights(checked_part(folder, LPEN_PART)),
        )
    state = network.state_dict()
    network.load_state_dict(state | {name: weights[name] for name in state.keys() & weights})
    return network
