"""A start from which LPEN learns in minutes, without the paper's pretrained MobileNet.

It is thirty layers deep with few shortcuts, so each layer begins by passing on what it gets.
"""

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from lowlux.pose.lpen.layout import HEATMAPS
from lowlux.train.lpen.network import LpenNetwork

RESIDUAL_ENDS, FAINT = ("cpm.trunk.2.2.weight", ".trunk.1.1.weight"), 0.1


@torch.no_grad()
def fresh_network(width: float) -> LpenNetwork:
    """It has batch norms that LPEN lacks. `fold_norms` takes them out again."""
    network = LpenNetwork(width)
    for block in [each for each in network.modules() if isinstance(each, nn.Sequential)]:
        if list(map(type, block)) == [nn.Conv2d, nn.ReLU]:
            block.insert(1, _Scaffold(len(next(block.parameters()))))
        for layer, following in zip(block, [*list(block)[1:], None], strict=True):
            if isinstance(layer, nn.Conv2d):
                _initialise(layer, following)
    for name, values in network.named_parameters():
        if name.endswith(RESIDUAL_ENDS):
            values.mul_(FAINT)
    return network


def fold_norms(network: LpenNetwork) -> None:
    for block in [each for each in network.eval().modules() if isinstance(each, nn.Sequential)]:
        match list(block):
            case [nn.Conv2d() as convolution, _Scaffold() as norm, _]:
                block[0] = fuse_conv_bn_eval(convolution, norm)
                del block[1]


class _Scaffold(nn.BatchNorm2d):
    """A norm that is there only while it trains."""


def _initialise(layer: nn.Conv2d, following: nn.Module | None) -> None:
    weight, middle, is_depthwise = layer.weight, layer.kernel_size[0] // 2, layer.groups > 1
    nn.init.kaiming_normal_(weight, nonlinearity="relu")
    if following is None and layer.bias is not None:  # a map, which begins by showing nobody
        weight.zero_()
        layer.bias.zero_()[-1] = len(weight) == HEATMAPS
    elif is_depthwise:
        weight.normal_(0, 0.15)[:, 0, middle, middle] += 1
    elif layer.in_channels == layer.out_channels:
        weight.mul_(0.35)[:, :, middle, middle] += torch.eye(len(weight))
    if isinstance(following, nn.BatchNorm2d):
        following.bias.fill_(1 if is_depthwise else 0.3)  # or each ReLU would erase half
