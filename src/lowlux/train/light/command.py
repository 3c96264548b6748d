"""`lowlux train light`: from a folder of lit photos to a model folder."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from lowlux.core.arrays import Pixels
from lowlux.core.errors import ConfigError, InputError
from lowlux.core.progress import Progress
from lowlux.models.folder import obtain
from lowlux.models.sources import RESNET_REPOSITORY, RESNET_WEIGHTS
from lowlux.models.trained import check_unused, write_folder
from lowlux.train.checkpoints import checkpoint_folder
from lowlux.train.light.dark_pairs import SIDE, dark_pair
from lowlux.train.light.features import FeatureLoss
from lowlux.train.light.fitting import LightFitting, Schedule
from lowlux.train.light.graphs import picture_graph
from lowlux.train.pictures.photo import MOST_PHOTOS, evenly, shrunk
from lowlux.video.still import read_still

log = logging.getLogger(__name__)

CHECK_SHARE = 0.02  # of the number of examples

CARD = """\
# lowlux light model

Two networks that prepare a dark camera's pictures for a pose model.

| File | What it is | Parameters |
|---|---|---|
| `denoiser.onnx` | A U-Net for pictures after the gain | {denoiser:,} |
| `curve.onnx` | Zero-DCE++ | {curve:,} |

## Training
- Command: `lowlux train light PHOTOS --out DIR --seed {seed} --scale {scale:g}`
- Data: {photos} lit photos, darkened by random simulated cameras. Source and licence: {credit}
- {schedule.pairs} examples. The denoiser took {schedule.pixel_steps} steps on pixels and \
{schedule.feature_steps} on features, and the curve {schedule.curve_steps}.
- The features are those of `{resnet}` (Apache-2.0). No pose model took part.

## Figures
On {checks} new examples from the same photos, against the lit original:

| | PSNR | Feature loss |
|---|---|---|
{figures}

The effect on keypoints and alarms is measured by `lowlux evaluate`. For the model that ships, those
figures are in docs/accuracy.md.

## Limits
It has seen simulated darkness only. It is made for a network's eyes, and may paint texture that is
not there: do not use its pictures as evidence.
"""


def train_light(
    folder: Path,
    out: Path,
    seed: int,
    scale: float,
    credit: str,
    progress: Progress,
) -> None:
    check_unused(out)
    photos, schedule = _read_photos(folder), Schedule().scaled(scale)
    features = FeatureLoss(obtain("resnet18") / RESNET_WEIGHTS)
    checkpoints = checkpoint_folder(out, (seed, schedule), photos)
    fitting = LightFitting(features, checkpoints, schedule, seed)
    for done in fitting.run(photos):
        progress(done, schedule.total)

    networks = {"denoiser": fitting.denoiser, "curve": fitting.curve}
    checks = max(round(CHECK_SHARE * schedule.pairs), 2)
    card = CARD.format(
        **{name: sum(p.numel() for p in net.parameters()) for name, net in networks.items()},
        seed=seed,
        scale=scale,
        photos=len(photos),
        credit=credit,
        schedule=schedule,
        resnet=RESNET_REPOSITORY,
        checks=checks,
        figures=_figures(fitting, features, photos, checks),
    )
    write_folder(out, {name: picture_graph(net) for name, net in networks.items()}, card)
    shutil.rmtree(checkpoints)


def _read_photos(folder: Path) -> list[Pixels]:
    if not folder.is_dir():
        raise ConfigError(f"{folder}: not a folder")
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    if len(files) > MOST_PHOTOS:
        log.warning(
            "Using %d of the %d files in %s, evenly spread.", MOST_PHOTOS, len(files), folder
        )
        files = evenly(files, MOST_PHOTOS)
    photos = []
    for file in files:
        try:
            photo = shrunk(read_still(file))
        except InputError as error:
            log.warning("Left out %s", error)
            continue
        if min(photo.shape[:2]) < SIDE / 2:
            log.warning("Left out %s: too small or too narrow", file)
            continue
        photos.append(photo)
    if not photos:
        raise ConfigError(f"{folder}: holds no photo to learn from")
    return photos


@torch.no_grad()
def _figures(
    fitting: LightFitting, features: FeatureLoss, photos: Sequence[Pixels], count: int
) -> str:
    rng = np.random.default_rng([0, 0, 1])  # no training example has a seed of three numbers
    pairs = [dark_pair(photos, rng) for _ in range(count)]
    versions = np.stack([(pair.lifted, pair.clean) for pair in pairs], axis=1)
    lifted, clean = torch.from_numpy(versions).permute(0, 1, 4, 2, 3) / 255
    rows = []
    for name, pictures in (("Gain", lifted), ("Gain and denoiser", fitting.denoiser(lifted))):
        psnr = -10 * (pictures - clean).square().mean(dim=(1, 2, 3)).log10().mean()
        rows.append(f"| {name} | {psnr:.1f} dB | {features(pictures, clean):.2f} |")
    return "\n".join(rows)
