"""Enhancer, pose network and recogniser as one differentiable chain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from lowlux.action.trail import BOX, POINTS, RATE, STEPS, Trail
from lowlux.core.skeleton import SEEN
from lowlux.train.actions.network import ActionNetwork
from lowlux.train.adapt.student import Student
from lowlux.train.joint.clips import Glimpse
from lowlux.train.light.curve import enhancement_loss
from lowlux.train.pose.targets import box_iou

LEAST_OVERLAP = 0.4


@dataclass(frozen=True, eq=False)
class Window:
    """Of a trail, ending at `end_s`. The rows of its `glimpses` are found anew."""

    trail: Trail
    end_s: float
    glimpses: Sequence[Glimpse]

    def step_of(self, glimpse: Glimpse) -> int:
        return STEPS - 1 - round((self.end_s - float(self.trail.times_s[glimpse.row])) * RATE)


@dataclass(frozen=True, eq=False)
class Reread:
    """Windows' `rows`, and two losses on their frames: the enhancer's, and the person's score's."""

    rows: Tensor
    enhancement: Tensor
    doubt: Tensor


class Chain(nn.Module):
    def __init__(self, student: Student, recogniser: ActionNetwork) -> None:
        super().__init__()
        self.student, self.recogniser = student, recogniser

    def parts(self) -> dict[str, list[nn.Parameter]]:
        return self.student.pose.parts() | {"enhancer": list(self.student.denoiser.parameters())}

    def reread(self, windows: Sequence[Window]) -> Reread:
        """The recogniser's input, through all that comes before it.

        Tracking has no gradient. It chose the person; the cell that best matches them is followed.
        Each trail keeps the new joints, so that it comes to be what the new network sees.
        """
        device = next(self.parameters()).device
        places = [(n, window, each) for n, window in enumerate(windows) for each in window.glimpses]
        dark = torch.from_numpy(np.stack([each.pixels for *_, each in places])).to(device)
        dark = (dark[:, None] / 255).expand(-1, 3, -1, -1)
        restored = self.student.restore(dark, is_grey=True)
        cells = self.student.pose.cells(restored)

        known = np.array(
            [(w.trail.rows[g.row, BOX] - np.tile(g.corner, 2)) / g.step for _, w, g in places]
        )
        overlap = box_iou(cells.boxes.detach(), torch.from_numpy(known).to(dark)[:, None])
        best = (overlap * cells.logits.detach().sigmoid() * (overlap > LEAST_OVERLAP)).max(1, True)
        found = self.student.pose.joints_at(cells, best.indices)[:, 0]

        rows = torch.from_numpy(np.stack([w.trail.window(w.end_s) for w in windows])).to(device)
        for (number, window, glimpse), joints, fit in zip(places, found, best.values, strict=True):
            confidence = joints[:, 2:].sigmoid()
            points = joints[:, :2] * glimpse.step + joints.new_tensor(glimpse.corner)
            row = (torch.cat([points, confidence], 1) * (confidence >= SEEN)).flatten()
            if fit > 0:
                rows[number, window.step_of(glimpse), POINTS] = row
                window.trail.rows[glimpse.row, POINTS] = row.detach().cpu().numpy()
        # The stills are synthetic. From those alone it grows unsure of real people, and loses them.
        logits, fits = (each.gather(1, best.indices) for each in (cells.logits, overlap))
        doubt = binary_cross_entropy_with_logits(logits, fits, best.values.sign())
        return Reread(rows, enhancement_loss(dark, restored), doubt)
