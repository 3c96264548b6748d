"""I2I: the selected HoD features, two LSTMs, and a stack of dense layers."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from lowlux.core.arrays import Floats
from lowlux.core.errors import ConfigError
from lowlux.depth.hod import FEATURES

HIDDEN, DENSE = 100, (1024, 256, 128, 64)
INPUT_DROPOUT, RECURRENT_DROPOUT, DENSE_DROPOUTS = 0.4, 0.3, (0.3, 0.3, 0.2, 0.2)
AT_ONCE = 4096


class Selection(nn.Module):
    """I2I@t keeps the features that are zero in at most t% of the training frames."""

    kept: Tensor
    mean: Tensor
    spread: Tensor

    def __init__(self, frames: Floats, threshold: int) -> None:
        super().__init__()
        zeros, total, squares = np.zeros((3, FEATURES))
        for first in range(0, len(frames), AT_ONCE):
            part = frames[first : first + AT_ONCE].astype(float)
            zeros += (part == 0).sum(axis=0)
            total += np.sqrt(part).sum(axis=0)
            squares += part.sum(axis=0)
        if not len(kept := np.flatnonzero(100 * zeros <= threshold * len(frames))):
            raise ConfigError(f"no feature is zero in at most {threshold}% of the frames")
        mean = total[kept] / len(frames)
        spread = np.sqrt((squares[kept] / len(frames) - mean**2).clip(0))
        self.register_buffer("kept", torch.from_numpy(kept))
        self.register_buffer("mean", torch.from_numpy(mean).float())
        # A feature that is seldom there must not shout when it is.
        floor = max(float(np.median(spread)), 1e-3)
        self.register_buffer("spread", torch.from_numpy(spread.clip(floor)).float())

    def forward(self, windows: Tensor) -> Tensor:
        return (windows.index_select(2, self.kept).sqrt() - self.mean) / self.spread


class I2I(nn.Module):
    """(n, steps, FEATURES) windows to their logits."""

    def __init__(self, selection: Selection, actions: int) -> None:
        super().__init__()
        self.selection = selection
        self.recurrent = nn.LSTM(
            len(selection.kept), HIDDEN, 2, batch_first=True, dropout=RECURRENT_DROPOUT
        )
        layers: list[nn.Module] = [nn.Dropout(RECURRENT_DROPOUT)]
        for widths, dropout in zip(pairwise((HIDDEN, *DENSE)), DENSE_DROPOUTS, strict=True):
            layers += [linear := nn.Linear(*widths), nn.LeakyReLU(0.01), nn.Dropout(dropout)]
            nn.init.kaiming_normal_(linear.weight)  # PyTorch's own start fades in so deep a stack
        self.dense = nn.Sequential(*layers, nn.Linear(DENSE[-1], actions))

    def forward(self, windows: Tensor) -> tuple[Tensor]:
        features = nn.functional.dropout(self.selection(windows), INPUT_DROPOUT, self.training)
        states, _ = self.recurrent(features)
        return (self.dense(states[:, -1]),)
