"""From a window of sightings to the recogniser's features. It is part of the exported graph."""

from dataclasses import dataclass

import torch
from scipy.stats import chi2
from torch import Tensor, nn
from torch.nn.functional import pad

from lowlux.action.trail import BOX, CUT, POINTS, PRESENT, RATE, STEPS
from lowlux.core.anatomy import PART_TORSOS, PARTS, STANDING_TORSOS
from lowlux.core.skeleton import ANKLES, HEAD, HIPS, JOINTS, SHOULDERS

FEATURES = 203
TINY = 1e-4
SCALE_SMOOTHING_S = 0.7
PICTURE_UNIT = 100  # pixels, for the variant that knows nothing of the body
GAMMA_PER_CONFIDENCE = 0.2
SPIKE = float(chi2.ppf(0.95, 2 * len(JOINTS)))
LEAST_SPREAD = 0.15  # torsos: a still history must not make every movement an outlier


@dataclass(frozen=True)
class Design:
    """The encoding's parts. Only the ablations change them.

    Attributes:
        centred: Joints are measured from the pelvis, in torsos, and not from the picture's corner.
        turned: Angles are measured from the trunk.
        gamma: Distances grow with confidence, as in the paper.
        erased: The channels that the invariance erases are added: tilt, travel and the box.
        mask: Poses that are a spike by their Mahalanobis distance are hidden.
    """

    centred: bool = True
    turned: bool = True
    gamma: bool = False
    erased: bool = True
    mask: bool = True


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1, keepdim=True) + TINY**2).sqrt()


def _mean(values: Tensor, weights: Tensor, dim: int) -> Tensor:
    return (values * weights).sum(dim) / weights.sum(dim).clamp(min=TINY)


def _earlier(values: Tensor, steps: int = 1, fill: float = 0) -> Tensor:
    """Shifted along time, which is the second axis. Negative steps give the later values."""
    rest = (0, 0) * (values.dim() - 2)
    padded = pad(values, (*rest, max(steps, 0), max(-steps, 0)), value=fill)
    return padded[:, :STEPS] if steps > 0 else padded[:, -steps:]


def _change(values: Tensor, known: Tensor) -> Tensor:
    return (values - _earlier(values)) * known * _earlier(known)


def _squashed(values: Tensor) -> Tensor:
    """Nearly the same up to 1, and never past 6, so that one wild joint cannot swamp the rest."""
    return values / (1 + values.abs() / 6)


class Encoding(nn.Module):
    """(batch, STEPS, WIDTH) rows to (batch, STEPS, FEATURES)."""

    nearness: Tensor
    lateness: Tensor
    part_torsos: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        times_s = torch.arange(STEPS) / RATE
        nearness = (-(times_s[:, None] - times_s).abs() / SCALE_SMOOTHING_S).exp()
        self.register_buffer("nearness", nearness, persistent=False)
        self.register_buffer("lateness", nearness[-1, :, None].clone(), persistent=False)
        self.register_buffer("part_torsos", torch.tensor(PART_TORSOS).float(), persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        joints = rows[..., POINTS].unflatten(-1, (len(JOINTS), 3))
        points, confidence = joints[..., :2], joints[..., 2:]
        seen, present = (confidence > 0).float(), rows[..., PRESENT:]
        box = rows[..., BOX].unflatten(-1, (2, 2))
        torso = self._torso(points, seen, box, present)

        def part(indices: list[int]) -> tuple[Tensor, Tensor]:
            weights = seen[:, :, indices]
            return _mean(points[:, :, indices], weights, 2), weights.amax(2)

        (hips, has_hips), (neck, has_neck) = part(HIPS), part(SHOULDERS)
        has_trunk = has_hips * has_neck
        trunk = (neck - hips) * has_trunk / torso
        # Where the trunk is not seen, it is taken to be as it was around that time, or upright.
        usual = self.nearness @ trunk + trunk.new_tensor([0, -0.01])
        up = trunk + (1 - has_trunk) * usual / _length(usual)
        stand_in = has_neck * (neck - up * torso) + (1 - has_neck) * box.mean(2)
        pelvis = has_hips * hips + (1 - has_hips) * stand_in
        up = up / _length(up)

        offsets = (points - pelvis[:, :, None]) / torso[:, :, None] * seen
        pose = self._pose(offsets if self.design.centred else points / PICTURE_UNIT, up, confidence)
        pose, kept = pose * seen, seen
        if self.design.mask:
            kept = seen * (1 - _spikes(pose[..., 1:], seen))[:, :, None]
        invariant = torch.cat([pose * kept, 2 * _change(pose, kept), kept], -1).flatten(2)

        marks = [(pelvis, seen.amax(2)), (neck, has_neck), part(HEAD), part(ANKLES)]
        marks += [(box[:, :, 0], present), (box[:, :, 1], present)]
        extent = (box[:, :, 1] - box[:, :, 0]).clamp(min=1)
        erased = [
            (offsets * kept).flatten(2),
            *(up * has_trunk, _length(trunk), 3 * _change(up, has_trunk)),
            *self._travel(marks, torso, box.mean(2), present),
            *self._outline(extent, torso, present),
            *(((mark - box.mean(2)) / extent * known) for mark, known in marks[:4]),
            rows[..., CUT],
        ]
        extra = torch.cat(erased, -1) * self.design.erased
        return _squashed(torch.cat([invariant, extra, has_hips, present], -1))

    def _torso(self, points: Tensor, seen: Tensor, box: Tensor, present: Tensor) -> Tensor:
        """As `anatomy.torso_length`, smoothed: one frame's trunk may point at the camera."""
        inner, outer = PARTS[..., 0].ravel().tolist(), PARTS[..., 1].ravel().tolist()
        both = (seen[:, :, inner] * seen[:, :, outer]).unflatten(2, (-1, 2))
        lengths = _length(points[:, :, inner] - points[:, :, outer]).unflatten(2, (-1, 2))
        guesses = _mean(lengths, both, 3)[..., 0] / self.part_torsos
        from_bones = _mean(guesses, guesses**4, 2)[..., None]  # the longest count most
        from_box = (box[:, :, 1] - box[:, :, 0]).amax(-1, keepdim=True) / STANDING_TORSOS
        weights = both.flatten(2).mean(-1, keepdim=True) + 0.02 * present
        size = torch.maximum(from_bones, from_box * (1 - 0.2 * (from_bones > 0)))
        smooth: Tensor = self.nearness @ (size * weights) / (self.nearness @ weights + TINY**2)
        return smooth.clamp(min=1)

    def _pose(self, offsets: Tensor, up: Tensor, confidence: Tensor) -> Tensor:
        """Polar coordinates as r, r sin and r cos, which have no seam at a full turn."""
        across, along = offsets[..., :1], -offsets[..., 1:]
        if self.design.turned:
            sin, cos = up[:, :, None, :1], -up[:, :, None, 1:]
            across, along = across * cos - along * sin, across * sin + along * cos
        pose = torch.cat([_length(offsets), across, along], -1)
        return pose * (1 + GAMMA_PER_CONFIDENCE * confidence) if self.design.gamma else pose

    def _travel(
        self, marks: list[tuple[Tensor, Tensor]], torso: Tensor, middle: Tensor, present: Tensor
    ) -> list[Tensor]:
        """Where each mark is from where the person lately was, and how it moves."""
        weights = present * self.lateness
        here = (middle * weights).sum(1, keepdim=True) / (weights.sum(1, keepdim=True) + TINY**2)
        size = _mean(torso, present, 1)[:, None].clamp(min=1)
        places = [(mark - here) / size * known for mark, known in marks]
        speeds = [4 * _change(mark, known) / torso for mark, known in marks]
        return [*places, *speeds, 4 * (torso / size).log() * present]

    def _outline(self, extent: Tensor, torso: Tensor, present: Tensor) -> list[Tensor]:
        aspect = (extent[..., 1:] / extent[..., :1]).log() * present
        height_share = extent / (extent * present).amax(1, keepdim=True).clamp(min=1) * present
        return [extent / torso * present, aspect, 4 * _change(aspect, present), 2 * height_share]


def _spikes(pose: Tensor, seen: Tensor) -> Tensor:
    """1 for frames that are outliers for one or two steps. A longer change is a real one."""
    mean = _mean(pose, seen, 1)[:, None]
    variance = _mean((pose - mean).square(), seen, 1)[:, None] + LEAST_SPREAD**2
    far = (((pose - mean).square() / variance * seen).sum((2, 3)) > SPIKE).float()[..., None]
    # Whether the newest frames are a spike is not known yet, so they stay.
    before, after = _earlier(far), _earlier(far, -1, fill=1)
    lasting = before * _earlier(far, 2) + before * after + after * _earlier(far, -2, fill=1)
    return far * (lasting == 0)
