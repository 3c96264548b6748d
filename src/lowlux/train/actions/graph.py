"""The recogniser as ONNX, and back again for fine-tuning."""

from pathlib import Path

import torch

from lowlux.action.recogniser import PART
from lowlux.action.trail import STEPS, WIDTH
from lowlux.models.trained import checked_part
from lowlux.train.actions.encoding import Design
from lowlux.train.actions.network import ActionNetwork
from lowlux.train.export import export, read_weights


def recogniser_graph(network: ActionNetwork) -> bytes:
    """Not optimised, so that the weights keep their names. The runtime does that as it loads."""
    inputs = {"window": torch.zeros(1, STEPS, WIDTH)}
    graph: bytes = export(
        network, inputs, ["logits", "attention"], optimise=False
    ).SerializeToString()
    return graph


def read_network(folder: Path) -> ActionNetwork:
    weights = read_weights(checked_part(folder, PART))
    network = ActionNetwork(len(weights["classify.bias"]), Design())
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return network
