"""LPAC-Net's temporal model: one Bi-LSTM over three window lengths, and attention across them."""

import torch
from torch import Tensor, nn

from lowlux.action.trail import PRESENT, STEPS
from lowlux.train.actions.encoding import FEATURES, Design, Encoding

HIDDEN, HEADS = 96, 4
# Each window has as many steps as the others, and each step pools this many frames.
# They then run as one batch, in a third of the time that the longest would take alone.
STRIDES = (1, 2, 3)
WINDOW_STEPS = STEPS // max(STRIDES)
NEVER = -30.0  # not infinite, so that an empty window still has an answer


def in_windows(values: Tensor) -> Tensor:
    """(batch, STEPS, n) to (batch, windows, WINDOW_STEPS, n). Every window ends now."""
    pools = [
        values[:, -WINDOW_STEPS * n :].unflatten(1, (WINDOW_STEPS, n)).mean(2) for n in STRIDES
    ]
    return torch.stack(pools, 1)


class ActionNetwork(nn.Module):
    def __init__(self, outputs: int, design: Design, dropout: float = 0.0) -> None:
        super().__init__()
        self.encoding = Encoding(design)
        self.embed = nn.Sequential(nn.Linear(FEATURES, HIDDEN), nn.GELU())
        self.scale = nn.Parameter(0.3 * torch.randn(len(STRIDES), 1, HIDDEN))
        self.lstm = nn.LSTM(HIDDEN, HIDDEN, num_layers=2, batch_first=True, bidirectional=True)
        # Attention needs to know how long ago each step was.
        self.when = nn.Parameter(0.1 * torch.randn(len(STRIDES) * WINDOW_STEPS, 2 * HIDDEN))
        self.norm = nn.LayerNorm(2 * HIDDEN)
        self.questions = nn.Linear(2 * HIDDEN, 3 * 2 * HIDDEN)
        self.answers = nn.Linear(2 * HIDDEN, 2 * HIDDEN)
        self.salience = nn.Linear(2 * HIDDEN, 1)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(2 * HIDDEN, outputs)

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the share of the pooling that fell on each of the STEPS frames."""
        with torch.autocast("cpu", enabled=False):  # pixels need all their digits
            features = self.encoding(rows)
        windows = in_windows(self.embed(features)) + self.scale
        states = self.lstm(windows.flatten(0, 1))[0].reshape(len(rows), -1, 2 * HIDDEN)
        states = self.norm(states + self.when)

        unseen = NEVER * (in_windows(rows[..., PRESENT:]).flatten(1) == 0)
        states = states + self._attend(states, unseen)

        shares = (self.salience(states)[..., 0] + unseen).softmax(-1)
        logits = self.classify(self.dropout((shares[..., None] * states).sum(1)))
        return logits, _per_frame(shares)

    def _attend(self, states: Tensor, unseen: Tensor) -> Tensor:
        """Written out, as PyTorch's fused attention trains several times slower on a CPU."""
        parts = self.questions(states).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        queries, keys, values = parts.contiguous().unbind()
        likeness = queries @ keys.transpose(2, 3) / keys.shape[-1] ** 0.5 + unseen[:, None, None]
        mixed: Tensor = self.answers((likeness.softmax(-1) @ values).transpose(1, 2).flatten(2))
        return mixed


def _per_frame(shares: Tensor) -> Tensor:
    spread = [
        nn.functional.pad(
            (share[..., None] / n).expand(-1, -1, n).flatten(1), (STEPS - WINDOW_STEPS * n, 0)
        )
        for share, n in zip(shares.split(WINDOW_STEPS, 1), STRIDES, strict=True)
    ]
    return torch.stack(spread).sum(0)
