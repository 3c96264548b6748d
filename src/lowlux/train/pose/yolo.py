"""YOLO11n-pose, defined once. Attribute names match the published checkpoint's tensors."""

from typing import cast

import torch
from torch import Tensor, nn

CELL_BATCH = 5
STRIDES = (8, 16, 32)
BOX_CHANNELS = 4 * 16
JOINT_CHANNELS = 17 * 3


class Conv(nn.Module):
    """Convolution, batch norm and SiLU. It trains faster if it `folds` the norm into the kernel."""

    folds = False

    def __init__(
        self,
        wide_in: int,
        wide_out: int,
        kernel: int = 1,
        stride: int = 1,
        *,
        groups: int = 1,
        linear: bool = False,
        padded: bool = True,
    ) -> None:
        super().__init__()
        padding = kernel // 2 if padded else 0
        self.conv = nn.Conv2d(wide_in, wide_out, kernel, stride, padding, groups=groups, bias=False)
        self.bn = nn.BatchNorm2d(wide_out, eps=1e-3, momentum=0.03)
        self.linear = linear

    def forward(self, features: Tensor) -> Tensor:
        normed: Tensor = self._folded(features) if self.folds else self.bn(self.conv(features))
        return normed if self.linear else nn.functional.silu(normed)

    def _folded(self, features: Tensor) -> Tensor:
        conv, norm = self.conv, self.bn
        assert norm.running_var is not None and norm.running_mean is not None
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        kernel, bias = conv.weight * scale.view(-1, 1, 1, 1), norm.bias - scale * norm.running_mean
        return nn.functional.conv2d(
            features, kernel, bias, conv.stride, conv.padding, 1, conv.groups
        )


class Bottleneck(nn.Module):
    def __init__(self, wide: int, narrow: int) -> None:
        super().__init__()
        self.cv1 = Conv(wide, narrow, 3)
        self.cv2 = Conv(narrow, wide, 3)

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(features, self.cv2(self.cv1(features)))


class C3k(nn.Module):
    def __init__(self, wide: int) -> None:
        super().__init__()
        half = wide // 2
        self.cv1 = Conv(wide, half)
        self.cv2 = Conv(wide, half)
        self.cv3 = Conv(wide, wide)
        self.m = nn.Sequential(Bottleneck(half, half), Bottleneck(half, half))

    def forward(self, features: Tensor) -> Tensor:
        mixed: Tensor = self.cv3(torch.cat([self.m(self.cv1(features)), self.cv2(features)], 1))
        return mixed


class C3k2(nn.Module):
    def __init__(self, wide_in: int, wide_out: int, inner: int, *, deep: bool = False) -> None:
        super().__init__()
        self.cv1 = Conv(wide_in, 2 * inner)
        self.cv2 = Conv(3 * inner, wide_out)
        self.m = nn.Sequential(C3k(inner) if deep else Bottleneck(inner, inner // 2))
        self.inner = inner

    def forward(self, features: Tensor) -> Tensor:
        halves = self.cv1(features)
        mixed: Tensor = self.cv2(torch.cat([halves, self.m(halves[:, self.inner :])], 1))
        return mixed


class PoolingPyramid(nn.Module):
    """SPPF."""

    def __init__(self, wide: int) -> None:
        super().__init__()
        self.cv1 = Conv(wide, wide // 2)
        self.cv2 = Conv(2 * wide, wide)

    def forward(self, features: Tensor) -> Tensor:
        levels = [self.cv1(features)]
        for _ in range(3):
            levels.append(nn.functional.max_pool2d(levels[-1], 5, 1, 2))
        mixed: Tensor = self.cv2(torch.cat(levels, 1))
        return mixed


class Attention(nn.Module):
    HEADS, KEY, VALUE = 2, 32, 64

    def __init__(self) -> None:
        super().__init__()
        wide = self.HEADS * self.VALUE
        self.qkv = Conv(wide, self.HEADS * (2 * self.KEY + self.VALUE), linear=True)
        self.proj = Conv(wide, wide, linear=True)
        self.pe = Conv(wide, wide, 3, groups=wide, linear=True)

    def forward(self, features: Tensor) -> Tensor:
        heads = self.qkv(features).flatten(2).unflatten(1, (self.HEADS, -1))
        query, key, value = heads.split([self.KEY, self.KEY, self.VALUE], 2)
        weights = (query.transpose(2, 3) @ key * self.KEY**-0.5).softmax(3)
        attended = (value @ weights.transpose(2, 3)).reshape(features.shape)
        mixed: Tensor = self.proj(attended + self.pe(value.reshape(features.shape)))
        return mixed


class AttentionBlock(nn.Module):
    def __init__(self, wide: int) -> None:
        super().__init__()
        self.attn = Attention()
        self.ffn = nn.Sequential(Conv(wide, 2 * wide), Conv(2 * wide, wide, linear=True))

    def forward(self, features: Tensor) -> Tensor:
        features = features + self.attn(features)
        return torch.add(features, self.ffn(features))


class HalfAttention(nn.Module):
    """C2PSA: attention on half of the channels."""

    def __init__(self, wide: int) -> None:
        super().__init__()
        self.cv1 = Conv(wide, wide)
        self.cv2 = Conv(wide, wide)
        self.m = nn.Sequential(AttentionBlock(wide // 2))

    def forward(self, features: Tensor) -> Tensor:
        plain, attending = self.cv1(features).chunk(2, 1)
        mixed: Tensor = self.cv2(torch.cat([plain, self.m(attending)], 1))
        return mixed


def _regression_branch(wide_in: int, wide: int) -> nn.Sequential:
    return nn.Sequential(
        Conv(wide_in, wide, 3, padded=False),
        Conv(wide, wide, 3, padded=False),
        nn.Conv2d(wide, wide, 1),
    )


def _score_branch(wide_in: int, wide: int = 64) -> nn.Sequential:
    return nn.Sequential(
        nn.Sequential(Conv(wide_in, wide_in, 3, groups=wide_in), Conv(wide_in, wide)),
        nn.Sequential(Conv(wide, wide, 3, groups=wide), Conv(wide, wide)),
        nn.Conv2d(wide, 1, 1),
    )


class Head(nn.Module):
    """Scores every cell, but works out boxes and joints only where the score is high enough.

    Over the whole map those two branches are a quarter of the network's time.
    """

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.cv2 = nn.ModuleList(_regression_branch(wide, BOX_CHANNELS) for wide in widths)
        self.cv3 = nn.ModuleList(_score_branch(wide) for wide in widths)
        self.cv4 = nn.ModuleList(_regression_branch(wide, JOINT_CHANNELS) for wide in widths)

    def forward(self, levels: tuple[Tensor, ...], min_logit: Tensor) -> tuple[Tensor, ...]:
        found = []
        for index, (features, stride) in enumerate(zip(levels, STRIDES, strict=True)):
            logits = self.cv3[index](features)[0, 0]
            rows, columns = _best_cells(logits, min_logit)
            patches, inside = _patches(features[0], rows, columns)
            boxes = _at_centres(self.cv2[index], patches, inside)
            joints = _at_centres(self.cv4[index], patches, inside)
            cells = torch.stack([columns, rows, rows * 0 + stride], 1).float()
            found.append((cells, logits[rows, columns], boxes, joints))
        return tuple(torch.cat(parts) for parts in zip(*found, strict=True))

    def everywhere(self, levels: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        """The same rows for every cell, and for each of a batch of pictures."""
        found = []
        for index, (features, stride) in enumerate(zip(levels, STRIDES, strict=True)):
            logits = self.cv3[index](features)
            rows, columns = ((logits * 0 + 1).cumsum(axis) - 1 for axis in (2, 3))
            cells = torch.cat([columns, rows, logits * 0 + stride], 1)
            boxes, joints = (_over_map(part[index], features) for part in (self.cv2, self.cv4))
            found.append(
                [each.flatten(2).transpose(1, 2) for each in (cells, logits, boxes, joints)]
            )
        cells, logits, boxes, joints = (torch.cat(parts, 1) for parts in zip(*found, strict=True))
        return cells, logits[..., 0], boxes, joints


def _over_map(branch: nn.Module, features: Tensor) -> Tensor:
    first, second, last = branch.children()
    for layer in first, second:
        features = layer(nn.functional.pad(features, (1, 1, 1, 1)))
    regressed: Tensor = last(features)
    return regressed


def _best_cells(logits: Tensor, min_logit: Tensor) -> tuple[Tensor, Tensor]:
    """Rows and columns of the cells that pass, and of a few more to make a round number.

    The runtime builds and keeps kernels for each count that it meets, and cannot take none.
    """
    passing = (logits >= min_logit).sum()
    rounded = (passing + CELL_BATCH - 1) // CELL_BATCH * CELL_BATCH
    count = cast(int, rounded.clamp(min=1).minimum(torch.ones_like(logits).sum().long()).item())
    torch._check(count > 0)
    places = logits.flatten().topk(count).indices
    rows = places // logits.shape[1]
    return rows, places - rows * logits.shape[1]


def _patches(features: Tensor, rows: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    """The 5x5 features around each cell, and which of the inner 3x3 lie on the map."""
    _, height, width = features.shape
    steps = torch.arange(-2, 3)
    rows, columns = rows[:, None, None] + steps[:, None], columns[:, None, None] + steps
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    places = rows.clamp(0, height - 1) * width + columns.clamp(0, width - 1)
    patches = nn.functional.embedding(places, features.permute(1, 2, 0).flatten(0, 1))
    mask = inside[:, None].float()
    return patches.permute(0, 3, 1, 2) * mask, mask[..., 1:-1, 1:-1]


def _at_centres(branch: nn.Module, patches: Tensor, inside: Tensor) -> Tensor:
    """What the branch would give at these cells if it ran over the whole, zero-padded map."""
    first, second, last = branch.children()
    regressed: Tensor = last(second(first(patches) * inside))
    return regressed.flatten(1)


def _merge(coarse: Tensor, fine: Tensor) -> Tensor:
    return torch.cat([nn.functional.interpolate(coarse, scale_factor=2.0), fine], 1)


class YoloPose(nn.Module):
    """One RGB image in [0, 1] to the cells whose score logit reaches `min_logit`.

    A row per cell: its column, row and stride; its score logit; its box bins; its raw joints.
    Some cells with a lower score come too. Without `min_logit` all do, for a batch of images.
    """

    def __init__(self) -> None:
        super().__init__()
        # Gaps in the numbers are the checkpoint's layers without weights.
        layers = {
            0: Conv(3, 16, 3, 2),
            1: Conv(16, 32, 3, 2),
            2: C3k2(32, 64, 16),
            3: Conv(64, 64, 3, 2),
            4: C3k2(64, 128, 32),
            5: Conv(128, 128, 3, 2),
            6: C3k2(128, 128, 64, deep=True),
            7: Conv(128, 256, 3, 2),
            8: C3k2(256, 256, 128, deep=True),
            9: PoolingPyramid(256),
            10: HalfAttention(256),
            13: C3k2(384, 128, 64),
            16: C3k2(256, 64, 32),
            17: Conv(64, 64, 3, 2),
            19: C3k2(192, 128, 64),
            20: Conv(128, 128, 3, 2),
            22: C3k2(384, 256, 128, deep=True),
            23: Head((64, 128, 256)),
        }
        self.model = nn.ModuleDict({str(number): layer for number, layer in layers.items()})

    def _through(self, features: Tensor, *numbers: int) -> Tensor:
        for number in numbers:
            features = self.model[str(number)](features)
        return features

    @property
    def head(self) -> Head:
        return cast(Head, self.model["23"])

    def features(self, image: Tensor) -> tuple[Tensor, ...]:
        """The backbone's at strides 8 and 16, and then the neck's three, which the head takes."""
        stride8 = self._through(image, 0, 1, 2, 3, 4)
        stride16 = self._through(stride8, 5, 6)
        stride32 = self._through(stride16, 7, 8, 9, 10)
        mixed16 = self._through(_merge(stride32, stride16), 13)
        fine = self._through(_merge(mixed16, stride8), 16)
        middle = self._through(torch.cat([self._through(fine, 17), mixed16], 1), 19)
        coarse = self._through(torch.cat([self._through(middle, 20), stride32], 1), 22)
        return stride8, stride16, fine, middle, coarse

    def forward(self, image: Tensor, min_logit: Tensor | None = None) -> tuple[Tensor, ...]:
        head, levels = self.head, self.features(image)[2:]
        return head.everywhere(levels) if min_logit is None else head.forward(levels, min_logit)
