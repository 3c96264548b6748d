"""A checkpoint with the names and shapes of the public one, from its published layer table."""

from collections import OrderedDict

import torch

BACKBONE = [32, 64, 128, 128, 256, 256, *[512] * 6]


def _shapes():
    def convolution(name, after, before, side, bias=True):
        yield f"{name}.weight", (after, before, side, side)
        yield from [(f"{name}.bias", (after,))] * bias

    def norm(name, channels):
        for part in "weight", "bias", "running_mean", "running_var":
            yield f"{name}.{part}", (channels,)

    def heads(stage, hidden):
        for name, maps in ("heatmaps", 19), ("pafs", 38):
            yield from convolution(f"{stage}.{name}.0.0", hidden, 128, 1)
            yield from convolution(f"{stage}.{name}.1.0", maps, hidden, 1)

    yield from convolution("model.0.0", 32, 3, 3, bias=False)
    yield from norm("model.0.1", 32)
    for n in range(1, len(BACKBONE)):
        before, after = BACKBONE[n - 1 : n + 1]
        yield from convolution(f"model.{n}.0", before, 1, 3, bias=False)
        yield from norm(f"model.{n}.1", before)
        yield from convolution(f"model.{n}.3", after, before, 1, bias=False)
        yield from norm(f"model.{n}.4", after)
    yield from convolution("cpm.align.0", 128, 512, 1)
    yield from convolution("cpm.conv.0", 128, 128, 3)
    for n in range(3):
        yield from convolution(f"cpm.trunk.{n}.0", 128, 1, 3, bias=False)
        yield from convolution(f"cpm.trunk.{n}.2", 128, 128, 1, bias=False)
        yield from convolution(f"initial_stage.trunk.{n}.0", 128, 128, 3)
    yield from heads("initial_stage", 512)
    for n in range(5):
        block = f"refinement_stages.0.trunk.{n}"
        yield from convolution(f"{block}.initial.0", 128, 128 if n else 185, 1)
        for half in 0, 1:
            yield from convolution(f"{block}.trunk.{half}.0", 128, 128, 3)
            yield from norm(f"{block}.trunk.{half}.1", 128)
    yield from heads("refinement_stages.0", 128)


def random_weights():
    generator, weights = torch.Generator().manual_seed(0), OrderedDict()
    for name, shape in _shapes():
        noise = torch.randn(shape, generator=generator)
        if len(shape) == 4:
            weights[name] = noise * (1.5 / noise[0].numel()) ** 0.5
        else:
            weights[name] = 0.1 * noise + name.endswith(("weight", "running_var"))
    return weights


def save_checkpoint(path, weights, *, old_format=True):
    """With the optimiser and scheduler that its training saved too. 2018 is before zip files."""
    optimiser = torch.optim.Adam([parameter := torch.nn.Parameter(torch.zeros(3))])
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimiser, [100, 200])
    parameter.sum().backward()
    optimiser.step()
    states = {"optimizer": optimiser.state_dict(), "scheduler": scheduler.state_dict()}
    path.parent.mkdir(exist_ok=True)
    saved = {"state_dict": weights, **states, "iter": 370_000}
    torch.save(saved, path, _use_new_zipfile_serialization=not old_format)
    return path.parent
