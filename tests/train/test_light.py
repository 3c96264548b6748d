import itertools

import numpy as np
import pytest
from support.command import lowlux
from support.scenes import ROOM, at_night

from lowlux.core.errors import ModelUnavailableError
from lowlux.models.folder import obtain
from lowlux.models.sources import RESNET_WEIGHTS
from lowlux.video.still import read_still, write_still

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train import steps  # noqa: E402
from lowlux.train.light.curve import CurveNetwork, bend, curve_loss  # noqa: E402
from lowlux.train.light.features import FeatureLoss  # noqa: E402
from lowlux.train.light.fitting import LightFitting, Schedule  # noqa: E402


@pytest.fixture(scope="module")
def features():
    try:
        return FeatureLoss(obtain("resnet18") / RESNET_WEIGHTS)
    except ModelUnavailableError as error:
        pytest.skip(str(error))


def as_batch(picture):
    return torch.from_numpy(picture[:96, :96].copy()).permute(2, 0, 1)[None] / 255


def test_the_curve_network_has_the_authors_size():
    assert sum(weight.numel() for weight in CurveNetwork().parameters()) == 10_561


def test_the_curve_and_its_loss():
    assert bend(torch.tensor(1 / 255), torch.tensor(-1.0)) == pytest.approx(0.634, abs=0.001)
    dark = as_batch(ROOM // 10)
    losses = [curve_loss(dark, torch.full_like(dark, a)) for a in (0, -0.5, -1)]
    assert losses[0] > losses[1] < losses[2]
    curves = torch.zeros_like(dark, requires_grad=True)
    curve_loss(0 * dark, curves).backward()
    assert curves.grad.isfinite().all()


def test_the_feature_loss_minds_noise_more_than_brightness(features):
    clean = as_batch(ROOM)
    noisy = clean + 0.05 * torch.randn(clean.shape, generator=torch.Generator().manual_seed(0))
    assert features(clean, clean) == 0
    assert features(noisy, clean) > 3 * features(clean + 0.05, clean)


def test_it_learns_and_a_resumed_run_ends_with_the_same_weights(features, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "SAVE_EVERY_S", 0)

    def fit(name, stop=None):
        (tmp_path / name).mkdir(exist_ok=True)
        fitting = LightFitting(features, tmp_path / name, Schedule(6, 22, 2, 2), seed=0)
        list(itertools.islice(fitting.run([ROOM]), stop))
        return fitting.denoiser

    untrained, whole = fit("resumed", stop=0), fit("whole")
    fit("resumed", stop=6 + 13)
    assert all(map(torch.equal, whole.parameters(), fit("resumed").parameters()))
    picture = as_batch(ROOM)
    assert (whole(picture) - picture).abs().mean() < 0.8 * (
        untrained(picture) - picture
    ).abs().mean()


@pytest.mark.usefixtures("features")
def test_the_command_writes_a_folder_that_the_runtime_uses(tmp_path):
    write_still(tmp_path / "photos/room.jpg", ROOM)
    write_still(tmp_path / "dark.png", at_night([ROOM])[0])
    (tmp_path / "photos/notes.txt").write_text("not a photo")
    train = "train", "light", "photos", "--out", "ours", "--scale", "0.0003", "--credit", "{drawn}"
    assert "notes.txt" in lowlux(*train, cwd=tmp_path).stderr
    files = sorted(path.name for path in (tmp_path / "ours").iterdir())
    assert files == ["README.md", "curve.onnx", "denoiser.onnx", "model.json"]
    assert "{drawn}" in (tmp_path / "ours/README.md").read_text()
    lowlux("enhance", "dark.png", "ours.png", "--light-model", "ours", cwd=tmp_path)
    lowlux("enhance", "dark.png", "shipped.png", cwd=tmp_path)
    assert not np.array_equal(*(read_still(tmp_path / f"{n}.png") for n in ("ours", "shipped")))
    assert "already holds" in lowlux(*train, status=2, cwd=tmp_path).stderr
