"""YOLO11n-pose from its published weights, with the additions that a recipe asks for."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn

from lowlux.core.skeleton import JOINTS
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.folder import obtain
from lowlux.models.sources import YOLO_WEIGHTS
from lowlux.pose.yolo import BOX_BINS
from lowlux.train.pose.decoder import Fusion, JointDecoder
from lowlux.train.pose.low_light import BACKBONE_END, add_low_light_blocks
from lowlux.train.pose.yolo import Conv, YoloPose

DECODED_CELLS = 48  # of a picture in a batch: the best, which are several for each person
EARLY_LAYERS, HEAD = 7, 23


@dataclass(frozen=True)
class Additions:
    low_light: bool = False
    decoder: Fusion | None = None


@dataclass(frozen=True, eq=False)
class Cells:
    """What the network makes of every cell of a batch of pictures. Places are in their pixels.

    Attributes:
        features: The backbone's maps at strides 8 and 16, and then the neck's three.
        grid: (pictures, cells, 3) column, row and stride.
        joints: (pictures, cells, 17, 3) x, y and the logit of the confidence.
    """

    features: tuple[Tensor, ...]
    grid: Tensor
    logits: Tensor
    bins: Tensor
    joints: Tensor

    @property
    def centres(self) -> Tensor:
        return (self.grid[..., :2] + 0.5) * self.grid[..., 2:]

    @property
    def boxes(self) -> Tensor:
        return _boxes(self.grid, self.bins)


class PoseNetwork(nn.Module):
    """Batch norm keeps its published statistics: a few dark pictures would only spoil them."""

    def __init__(self, additions: Additions) -> None:
        super().__init__()
        self.additions, self.yolo = additions, YoloPose()
        weights = read_checkpoint(obtain("yolo") / YOLO_WEIGHTS)
        self.yolo.load_state_dict({n: torch.tensor(weights[n]) for n in self.yolo.state_dict()})
        self.fold_norms(True)
        published = set(self.parameters())
        if additions.low_light:
            add_low_light_blocks(self.yolo)
        self.decoder = JointDecoder(additions.decoder) if additions.decoder else None
        self.added = [each for each in self.parameters() if each not in published]
        self.eval()

    def parts(self) -> dict[str, list[nn.Parameter]]:
        """The parameters of `backbone`, `neck` and `head`. The decoder counts as head."""
        parts: dict[str, list[nn.Parameter]] = {"backbone": [], "neck": [], "head": []}
        for number, layer in self.yolo.model.items():
            later = "head" if int(number) == HEAD else "neck"
            parts["backbone" if int(number) <= BACKBONE_END else later] += layer.parameters()
        parts["head"] += self.decoder.parameters() if self.decoder else ()
        return parts

    def early(self) -> list[nn.Parameter]:
        """The published parameters of the layers where noise does its harm."""
        layers, added = list(self.yolo.model.values())[:EARLY_LAYERS], set(self.added)
        return [p for layer in layers for p in layer.parameters() if p not in added]

    def late(self) -> list[nn.Parameter]:
        """The other published ones. They mostly have to stay as they are."""
        others = {*self.early(), *self.added}
        return [p for p in self.parameters() if p not in others]

    def fold_norms(self, folds: bool) -> None:
        for layer in self.yolo.modules():
            if isinstance(layer, Conv):
                layer.folds = folds

    def cells(self, images: Tensor) -> Cells:
        features = self.yolo.features(images.contiguous(memory_format=torch.channels_last))
        grid, logits, bins, raw = self.yolo.head.everywhere(features[2:])
        return Cells(features, grid.detach(), logits, bins, _joints(grid.detach(), raw))

    def joints_at(self, cells: Cells, chosen: Tensor) -> Tensor:
        """Those of (pictures, n) cells, after the decoder."""
        grid, bins, joints = (rows_of(x, chosen) for x in (cells.grid, cells.bins, cells.joints))
        if self.decoder is None:
            return joints
        steps = self.decoder(cells.features[2:], _boxes(grid, bins), joints)
        return joints + nn.functional.pad(steps, (0, 1))

    def forward(self, image: Tensor, min_logit: Tensor | None = None) -> tuple[Tensor, ...]:
        """As `YoloPose`, for export. With a decoder, a batch gives only each picture's best."""
        levels, head = self.yolo.features(image)[2:], self.yolo.head
        rows = head.everywhere(levels) if min_logit is None else head.forward(levels, min_logit)
        if self.decoder is None:
            return rows
        if min_logit is None:
            best = rows[1].topk(DECODED_CELLS).indices
            grid, logits, bins, raw = (rows_of(each, best) for each in rows)
        else:
            grid, logits, bins, raw = (each[None] for each in rows)
        steps = self.decoder(levels, _boxes(grid, bins), _joints(grid, raw))
        raw = raw + nn.functional.pad(steps / (2 * grid[..., None, 2:]), (0, 1)).flatten(2)
        rows = grid, logits, bins, raw
        return rows if min_logit is None else tuple(each[0] for each in rows)


def rows_of(values: Tensor, chosen: Tensor) -> Tensor:
    """(pictures, n, ...) of (pictures, cells, ...)."""
    shape = (*chosen.shape, *values.shape[2:])
    return values.gather(1, chosen.reshape(*chosen.shape, *[1] * (values.dim() - 2)).expand(shape))


def _boxes(grid: Tensor, bins: Tensor) -> Tensor:
    steps = torch.arange(BOX_BINS).to(bins)
    reach = (bins.unflatten(-1, (4, BOX_BINS)).softmax(-1) * steps).sum(-1)
    centre = grid[..., :2] + 0.5
    return torch.cat([centre - reach[..., :2], centre + reach[..., 2:]], -1) * grid[..., 2:]


def _joints(grid: Tensor, raw: Tensor) -> Tensor:
    raw, grid = cast(Tensor, raw.unflatten(-1, (len(JOINTS), 3))), grid[..., None, :]
    return torch.cat([(2 * raw[..., :2] + grid[..., :2]) * grid[..., 2:], raw[..., 2:]], -1)
