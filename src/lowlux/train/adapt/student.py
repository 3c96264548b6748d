"""The denoiser and the pose network as one, and what they lose on a batch."""

import torch
from torch import Tensor, nn

from lowlux.light import enhancer
from lowlux.models.trained import checked_part
from lowlux.pose.stock_parts import stock_parts
from lowlux.train.adapt.examples import Batch
from lowlux.train.device import lay_out
from lowlux.train.export import read_weights
from lowlux.train.light.denoiser import Denoiser
from lowlux.train.light.graphs import picture_graph
from lowlux.train.pose.graphs import night_graphs
from lowlux.train.pose.losses import imitation_loss, pose_loss
from lowlux.train.pose.network import Additions, PoseNetwork
from lowlux.train.pose.targets import assign

LUMA = (0.299, 0.587, 0.114)
PIXEL_WEIGHT = 2.0  # people look at the denoiser's pictures too, in snapshots


def teacher_on(device: torch.device) -> PoseNetwork:
    teacher = PoseNetwork(Additions()).to(device)
    lay_out(teacher, torch.channels_last)
    return teacher


def shipped_denoiser() -> Denoiser:
    weights = read_weights(checked_part(enhancer.SHIPPED, "denoiser"))
    denoiser = Denoiser()
    denoiser.load_state_dict({name: weights[f"network.{name}"] for name in denoiser.state_dict()})
    return denoiser


class Student(nn.Module):
    """It starts as what ships. It only ever gets dark pictures, so daylight cannot suffer."""

    def __init__(self, additions: Additions) -> None:
        super().__init__()
        self.denoiser, self.pose = shipped_denoiser(), PoseNetwork(additions)
        lay_out(self, torch.channels_last)

    def restore(self, dark: Tensor, is_grey: Tensor | bool = False) -> Tensor:
        """As `Enhancer.run`, which keeps video grey."""
        restored: Tensor = self.denoiser(dark.contiguous(memory_format=torch.channels_last))
        return _grey_where(is_grey, restored.clamp(0, 1))

    def loss(self, batch: Batch, teacher: PoseNetwork) -> Tensor:
        with torch.no_grad():
            lit = teacher.cells(_grey_where(batch.is_grey, batch.lit))
        restored = self.restore(batch.dark, batch.is_grey)
        if restored.shape != batch.lit.shape:
            restored = nn.functional.interpolate(restored, batch.lit.shape[2:], mode="bilinear")
        cells = self.pose.cells(restored)
        assigned = assign(cells, batch.targets)
        joints = self.pose.joints_at(cells, assigned.cells)
        return (
            imitation_loss(cells, lit, batch.targets)
            + pose_loss(cells, joints, batch.targets, assigned)
            + PIXEL_WEIGHT * (_shades(restored) - _shades(batch.lit)).abs().mean()
        )

    def graphs(self) -> dict[str, bytes]:
        """A model folder's: the stock network for lit frames, and the rest for dark ones."""
        lay_out(self.cpu(), torch.contiguous_format)
        curve = checked_part(enhancer.SHIPPED, "curve").read_bytes()
        light = {"denoiser": picture_graph(self.denoiser), "curve": curve}
        return stock_parts() | night_graphs(self.pose) | light


def _grey_where(is_grey: Tensor | bool, pictures: Tensor) -> Tensor:
    grey = (pictures * pictures.new_tensor(LUMA).view(3, 1, 1)).sum(1, keepdim=True)
    chosen = torch.as_tensor(is_grey, device=pictures.device).view(-1, 1, 1, 1)
    return torch.where(chosen, grey, pictures)


def _shades(pictures: Tensor) -> Tensor:
    grey = pictures.mean(1)
    return grey - grey.mean((1, 2), keepdim=True)
