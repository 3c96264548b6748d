import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.scenes import ROOM, at_night

from lowlux.core.errors import ConfigError, ModelUnavailableError

torch = pytest.importorskip("torch", reason="needs the train extra")
diffusers = pytest.importorskip("diffusers", reason="needs the udapose extra")

from lowlux.train.synthesis import filters, udapose  # noqa: E402
from lowlux.train.synthesis.design import Design  # noqa: E402
from lowlux.train.synthesis.diffusion import StyleTransfer  # noqa: E402
from lowlux.train.synthesis.ella import ella  # noqa: E402
from lowlux.train.synthesis.fast import fast  # noqa: E402
from lowlux.train.synthesis.lcim import Injector, reconstruction_loss  # noqa: E402
from lowlux.train.synthesis.reference import Reference  # noqa: E402

CPU = torch.device("cpu")
DARK = Reference("night", at_night([ROOM])[0].astype(np.float32))


def rng():
    return np.random.default_rng(0)


def correlation(first, second):
    return np.corrcoef(*(cv2.blur(x.mean(axis=2), (5, 5)).ravel() for x in (first, second)))[0, 1]


def band(picture, fine, coarse):
    return (cv2.blur(picture, (fine, fine)) - cv2.blur(picture, (coarse, coarse))).std()


def test_ain_has_one_gain_and_a_limit():
    lifted = filters.normalised(np.full((4, 4, 3), (4.0, 8, 12)))
    assert lifted.mean() == pytest.approx(0.449 * 255) and lifted[0, 0, 2] == 3 * lifted[0, 0, 0]
    assert filters.normalised(np.full((4, 4, 3), 0.1)).max() == pytest.approx(6.4)


def test_dhf_keeps_the_noise_and_the_mean_and_not_the_scene():
    assert filters.high_band(100, 100).mean() == pytest.approx(0.54, abs=0.02)
    fine = filters.high_passed(lifted := filters.normalised(DARK.picture))
    assert fine.mean() == pytest.approx(lifted.mean(), rel=0.02)
    assert band(fine, 1, 3) > 0.7 * band(lifted, 1, 3) and abs(correlation(fine, ROOM)) < 0.1


@pytest.mark.parametrize("electrons", [2, 30])
@pytest.mark.parametrize("is_video", [False, True])
def test_fast_darkness_has_the_reference_s_fine_and_coarse_noise(electrons, is_video):
    real, earlier = (x.astype(np.float32) for x in at_night([ROOM] * 2, electrons=electrons))
    if is_video:
        real, earlier = (each.mean(axis=2, keepdims=True) for each in (real, earlier))
    lit, reference = ROOM[::-1, ::-1].copy(), Reference("a", real, earlier if is_video else None)
    made = [fast(lit, reference, np.random.default_rng(seed)) for seed in range(6)]
    assert made[0].shape == real.shape and correlation(made[0], lit) > 0.8
    for measure in (np.mean, lambda x: band(x, 1, 3), lambda x: band(x, 3, 7)):
        # The reference's own fine texture passes for noise, so it errs on the noisy side.
        assert 0.75 < np.mean([measure(each) for each in made]) / measure(real) < 1.5


def test_ella_darkens_some_pictures_and_adds_no_negative_noise():
    made = [ella(ROOM, DARK, np.random.default_rng(seed)) for seed in range(20)]
    assert min(map(np.mean, made)) < 0.1 * ROOM.mean() and min(map(np.min, made)) >= 0


def tiny_vae():
    torch.manual_seed(0)
    blocks = {"down_block_types": ("DownEncoderBlock2D",) * 4, "norm_num_groups": 4}
    widths = {"block_out_channels": (8, 8, 16, 16), "up_block_types": ("UpDecoderBlock2D",) * 4}
    return diffusers.AutoencoderKL(**blocks, **widths)


@pytest.fixture(scope="module")
def vae():
    try:
        return udapose.stable_diffusion_vae()
    except ModelUnavailableError as error:
        pytest.skip(str(error))


def test_lcim_has_the_authors_size_at_full_width(vae):
    with torch.device("meta"):
        count = sum(weight.numel() for weight in Injector(vae, width=1).merges.parameters())
    assert count == pytest.approx(115.8e6, rel=0.001)


def test_the_real_vae_keeps_the_scene_and_takes_the_reference_s_levels(vae):
    lit = cv2.resize(ROOM, (48, 32), interpolation=cv2.INTER_AREA)
    reference = Reference("a", DARK.picture[100:132, :48])
    made = udapose.Udapose(vae, Design(), None, CPU)(lit, reference, rng())
    assert correlation(made, lit) > 0.6
    assert made.std(axis=(0, 1)) == pytest.approx(reference.picture.std(axis=(0, 1)), rel=0.01)
    assert made.mean() == pytest.approx(reference.picture.mean(), rel=0.01)


def test_the_frequency_loss_minds_lost_noise_more_than_other_noise():
    goal, other = 0.3 * torch.randn(2, 1, 3, 32, 32, generator=torch.Generator().manual_seed(0))
    assert reconstruction_loss(0 * goal, goal) > reconstruction_loss(other, goal) > 0


def test_lcim_starts_as_the_plain_vae_and_learns(tmp_path, monkeypatch):
    monkeypatch.setattr(udapose, "timed_steps", lambda *_: ((n, n / 30) for n in range(30)))
    monkeypatch.setattr(udapose, "CPU_CROPS", (2, 16))
    design = Design(lcim_width=0.004)
    with_lcim, without = (
        udapose.Udapose(tiny_vae(), replace(design, lcim_scales=n), None, CPU) for n in (4, 0)
    )
    before = with_lcim(lit := ROOM[:32, :32], DARK, rng())
    assert np.array_equal(before, without(lit, DARK, rng()))
    losses = [loss for _, loss in with_lcim.fit([DARK], 1, tmp_path / "lcim.pt", seed=0)]
    assert np.mean(losses[-10:]) < np.mean(losses[:10])
    assert not np.array_equal(before, with_lcim(lit, DARK, rng()))


@pytest.fixture(scope="module")
def tiny_diffusion(tmp_path_factory):
    """A Stable Diffusion folder with random weights."""
    transformers = pytest.importorskip("transformers", reason="needs the udapose extra")
    folder = tmp_path_factory.mktemp("diffusion")
    torch.manual_seed(0)
    diffusers.UNet2DConditionModel(
        block_out_channels=(8, 8),
        down_block_types=("CrossAttnDownBlock2D",) * 2,
        up_block_types=("CrossAttnUpBlock2D",) * 2,
        cross_attention_dim=8,
        attention_head_dim=2,
        norm_num_groups=4,
    ).save_pretrained(folder / "unet")
    betas = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
    diffusers.PNDMScheduler(**betas, steps_offset=1).save_pretrained(folder / "scheduler")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "vocab_size": 2}
    text = transformers.CLIPTextConfig(
        **sizes, num_attention_heads=2, bos_token_id=0, eos_token_id=1
    )
    transformers.CLIPTextModel(text).save_pretrained(folder / "text_encoder")
    (folder / "tokenizer").mkdir()
    (folder / "tokenizer/vocab.json").write_text(
        json.dumps({"<|startoftext|>": 0, "<|endoftext|>": 1})
    )
    (folder / "tokenizer/merges.txt").write_text("#version: 0.2\n")
    return folder


def test_the_style_transfer_keeps_the_content_s_layout_in_the_style_s_levels(tiny_diffusion):
    transfer = StyleTransfer.load(tiny_diffusion, CPU, steps=10)
    content, style = 8 * torch.randn(2, 1, 4, 8, 8, generator=torch.Generator().manual_seed(0))
    assert (transfer(content, content) - content).std() < 0.3 * content.std()
    mixed = transfer(content, style + 20)
    assert torch.corrcoef(torch.stack([mixed, content]).flatten(1))[0, 1] > 0.8
    assert mixed.mean() > 15
    # Only the attention can tell two styles of the same mean and spread apart.
    assert not torch.allclose(mixed, transfer(content, style.flip(2).roll(3, 3) + 20), atol=1e-3)


def test_a_folder_without_stable_diffusion_is_named(tmp_path):
    with pytest.raises(ConfigError, match="not a Stable Diffusion model"):
        StyleTransfer.load(tmp_path, CPU)
