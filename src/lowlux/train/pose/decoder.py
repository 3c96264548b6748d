"""UDAPose's keypoint decoder, small: one query per joint, and DCA between its two attentions."""

from typing import Literal

import torch
from torch import Tensor, nn

from lowlux.core.skeleton import JOINTS
from lowlux.train.pose.low_light import sampled, zeroed
from lowlux.train.pose.yolo import STRIDES

WIDTH, HEADS = 64, 4
LEVEL_WIDTHS = (64, 128)  # the neck's two finer maps
REACH = 0.06  # of the box's diagonal: how far around a joint the picture is read
AROUND = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))

Fusion = Literal["dca", "sum"]


class DynamicControl(nn.Module):
    """Equations 9 and 10: each joint weighs the prior against what the picture shows."""

    def __init__(self) -> None:
        super().__init__()
        self.weigh = nn.Sequential(
            *(nn.Linear(2 * WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, 2 * WIDTH)),
            *(nn.GELU(), nn.Linear(2 * WIDTH, 2), nn.Softmax(-1)),
        )

    def forward(self, prior: Tensor, cue: Tensor) -> Tensor:
        weights: Tensor = self.weigh(torch.cat([prior, cue], -1))
        return weights[..., :1] * prior + weights[..., 1:] * cue


class JointDecoder(nn.Module):
    """It moves joints and leaves their confidence alone, so a guess never passes for a sighting."""

    around: Tensor

    def __init__(self, fusion: Fusion) -> None:
        super().__init__()
        self.queries = nn.Parameter(0.5 * torch.randn(len(JOINTS), WIDTH))
        self.place = nn.Sequential(nn.Linear(3, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
        self.among_joints, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.read = nn.Linear(sum(LEVEL_WIDTHS), 2 * WIDTH)
        self.directions = nn.Parameter(0.5 * torch.randn(len(AROUND), 2 * WIDTH))
        self.ask, self.answer = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.control = DynamicControl() if fusion == "dca" else None
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.move = nn.Sequential(
            nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), zeroed(nn.Linear(2 * WIDTH, 2))
        )
        self.register_buffer("around", torch.tensor(AROUND).float(), persistent=False)

    def forward(self, levels: tuple[Tensor, ...], boxes: Tensor, joints: Tensor) -> Tensor:
        """(pictures, people, 17, 2) steps in pixels. `joints` end in a confidence's logit."""
        boxes, joints = boxes.detach()[:, :, None], joints.detach()
        middle, extent = (boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]
        size = extent.square().sum(-1, keepdim=True).sqrt() + 1
        layout = torch.cat([4 * (joints[..., :2] - middle) / size, joints[..., 2:].sigmoid()], -1)
        queries = self.queries + self.place(layout)
        own = self.among_joints(queries).chunk(3, -1)
        prior = self.norms[0](queries + self.mix(_attend(*own)))

        points = joints[..., None, :2] + REACH * size[..., None] * self.around
        maps = zip(levels[: len(LEVEL_WIDTHS)], STRIDES, strict=False)
        seen = torch.cat([sampled(each, points.flatten(2, 3) / stride) for each, stride in maps], 1)
        taps = self.read(seen.movedim(1, -1).unflatten(2, (len(JOINTS), -1))) + self.directions
        cue = self.answer(_attend(self.ask(prior)[..., None, :], *taps.chunk(2, -1))[..., 0, :])

        fused = self.control(prior, cue) if self.control else prior + cue
        return torch.mul(self.move(self.norms[1](fused)), REACH * size)


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Over the last axis but one."""
    queries, keys, values = (
        part.unflatten(-1, (HEADS, -1)).transpose(-2, -3) for part in (queries, keys, values)
    )
    weights = (queries @ keys.transpose(-1, -2) * (WIDTH // HEADS) ** -0.5).softmax(-1)
    return torch.matmul(weights, values).transpose(-2, -3).flatten(-2)
