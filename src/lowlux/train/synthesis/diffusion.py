"""UDAPose's style transfer in Stable Diffusion's latents, after StyleID (Chung et al., 2024)."""

from pathlib import Path
from typing import Any, Literal, Self

import torch
from diffusers import DDIMInverseScheduler, DDIMScheduler, UNet2DConditionModel
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from lowlux.core.errors import ConfigError

STEPS = 50
INJECTED_LAYERS = 5  # the decoder's last self-attention layers: 7 to 11 in Stable Diffusion
CONTENT_SHARE, SHARPNESS = 0.75, 1.15


def with_statistics_of(latent: Tensor, style: Tensor) -> Tensor:
    """Its mean and spread in each channel."""
    spread, mean = torch.std_mean(latent, (2, 3), keepdim=True)
    wanted_spread, wanted_mean = torch.std_mean(style, (2, 3), keepdim=True)
    return (latent - mean) / spread.clamp(min=1e-6) * wanted_spread + wanted_mean


class Injection:
    """An attention processor. It keeps the content's queries, and the style's keys and values."""

    def __init__(self) -> None:
        self.job: Literal["content", "style", "mix"] = "content"
        self.timestep = 0
        self._queries: dict[int, Tensor] = {}
        self._answers: dict[int, tuple[Tensor, Tensor]] = {}

    def __call__(self, layer: Any, states: Tensor, **_: object) -> Tensor:
        queries, keys, values = layer.to_q(states), layer.to_k(states), layer.to_v(states)
        if self.job == "content":
            self._queries[self.timestep] = queries
        elif self.job == "style":
            self._answers[self.timestep] = keys, values
        else:
            queries = SHARPNESS * queries.lerp(self._queries.pop(self.timestep), CONTENT_SHARE)
            keys, values = self._answers.pop(self.timestep)
        heads = (
            x.unflatten(-1, (layer.heads, -1)).transpose(1, 2) for x in (queries, keys, values)
        )
        mixed = scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        output: Tensor = layer.to_out[0](mixed)
        return output


class StyleTransfer:
    """`prompt` is the text encoder's output for no text."""

    def __init__(self, unet: Any, scheduler: Any, prompt: Tensor, steps: int = STEPS) -> None:
        self._unet, self._prompt, self._steps = unet.eval(), prompt, steps
        self._forwards = DDIMScheduler.from_config(scheduler.config, clip_sample=False)
        self._backwards = DDIMInverseScheduler.from_config(scheduler.config, clip_sample=False)
        layers = [m for name, m in unet.up_blocks.named_modules() if name.endswith(".attn1")]
        self._injections = [Injection() for _ in layers[-INJECTED_LAYERS:]]
        for layer, injection in zip(layers[-INJECTED_LAYERS:], self._injections, strict=True):
            layer.set_processor(injection)

    @classmethod
    def load(cls, folder: Path, device: torch.device, steps: int = STEPS) -> Self:
        """From a Stable Diffusion 1 or 2 model in diffusers' layout. Nothing is downloaded."""
        from transformers import CLIPTextModel, CLIPTokenizer

        local, safe = {"local_files_only": True}, {"use_safetensors": True}
        try:
            unet = UNet2DConditionModel.from_pretrained(folder / "unet", **local, **safe)
            scheduler = DDIMScheduler.from_pretrained(folder / "scheduler", **local)
            tokenizer = CLIPTokenizer.from_pretrained(folder / "tokenizer", **local)
            encoder = CLIPTextModel.from_pretrained(folder / "text_encoder", **local, **safe)
        except (OSError, ValueError) as error:
            raise ConfigError(
                f"{folder}: not a Stable Diffusion model with unet, scheduler, tokenizer and "
                "text_encoder folders, and safetensors weights"
            ) from error
        length = encoder.config.max_position_embeddings
        tokens = tokenizer("", padding="max_length", max_length=length, return_tensors="pt")
        with torch.no_grad():
            prompt = encoder(tokens.input_ids)[0]
        return cls(unet.to(device), scheduler, prompt.to(device), steps)

    @torch.no_grad()
    def __call__(self, content: Tensor, style: Tensor) -> Tensor:
        """Latents, scaled as the U-Net takes them."""
        content = self._run(self._backwards, content, "content")
        style = self._run(self._backwards, style, "style")
        return self._run(self._forwards, with_statistics_of(content, style), "mix")

    def _run(
        self, scheduler: Any, latent: Tensor, job: Literal["content", "style", "mix"]
    ) -> Tensor:
        scheduler.set_timesteps(self._steps)
        for timestep in scheduler.timesteps:
            for injection in self._injections:
                injection.job, injection.timestep = job, int(timestep)
            noise = self._unet(latent, timestep, self._prompt).sample
            latent = scheduler.step(noise, timestep, latent).prev_sample
        return latent
