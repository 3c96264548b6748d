"""A family of cameras at night, wide enough that a real one is likely to lie within it."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import av
import cv2
import numpy as np

from lowlux.core.arrays import Floats, Pixels

SCENE_GAMMA = 2.2
# With AVX-512, x264 otherwise gives other bytes each time.
REPEATABLE = {"preset": "veryfast", "x264-params": "cpu-independent=1"}
GAUSSIAN_ABOVE = 25  # electrons, from which shot noise is as good as normal, and faster to draw


@dataclass(frozen=True)
class Sensor:
    """One camera and its exposure. Noise is in electrons, and levels are of 255.

    Attributes:
        electrons: What an average green pixel catches in one frame.
        sensitivity: Of red, green and blue.
        cast: What white balance leaves of the light's colour.
        column_noise: A fixed pattern, as is `pixel_noise`. Row noise is new in each frame.
        black_error: What is left of the black level after the camera has subtracted it.
        toe: Below this share of the mean light, the response is linear.
        mean_level: Of the output.
        pedestal: The level that the camera gives to black.
        smear: Pixels over which demosaicing and noise reduction spread the noise.
        blur: Pixels that the picture moves during an exposure.
        jpeg_quality: From 1 to 100, or None.
        h264_crf: The encoder's rate factor, or None.
    """

    electrons: float
    sensitivity: tuple[float, ...] = (1, 1, 1)
    cast: tuple[float, ...] = (1, 1, 1)
    read_noise: float = 0
    row_noise: float = 0
    column_noise: float = 0
    pixel_noise: float = 0
    black_error: float = 0
    gamma: float = SCENE_GAMMA
    toe: float = 0
    mean_level: float = 20
    pedestal: float = 0
    smear: float = 0
    blur: int = 0
    infrared: bool = False
    jpeg_quality: int | None = None
    h264_crf: int | None = None

    @classmethod
    def random(cls, rng: np.random.Generator, *, video: bool) -> "Sensor":
        def spread(low: float, high: float) -> float:
            return math.exp(rng.uniform(math.log(low), math.log(high)))

        def sometimes(chance: float, value: float) -> float:
            return value if rng.random() < chance else 0

        electrons = spread(0.7, 60) if rng.random() < 0.85 else spread(60, 3000)
        read_noise = spread(0.5, 3.5)
        codec = rng.random()
        return cls(
            electrons=electrons,
            sensitivity=(rng.uniform(0.35, 1), 1, rng.uniform(0.3, 1)),
            cast=tuple(np.exp(rng.normal(0, sometimes(0.5, 0.25), 3)).tolist()),
            read_noise=read_noise,
            row_noise=read_noise * sometimes(0.7, spread(0.02, 0.25)),
            column_noise=read_noise * sometimes(0.3, spread(0.02, 0.2)),
            pixel_noise=read_noise * sometimes(0.3, spread(0.05, 0.4)),
            black_error=read_noise * sometimes(0.4, rng.normal(0, 0.3)),
            gamma=rng.uniform(1.8, 2.6),
            toe=sometimes(0.35, spread(0.05, 2)),
            mean_level=min(max(spread(1.2, 6) * electrons**0.5, 2), spread(12, 70)),
            pedestal=sometimes(0.25, rng.uniform(-2, 16)),
            smear=sometimes(0.35, rng.uniform(0.4, 1.3)),
            blur=round(sometimes(0.15, rng.uniform(2, 7))),
            infrared=rng.random() < 0.15,
            jpeg_quality=int(rng.integers(50, 98)) if codec < (0.1 if video else 0.3) else None,
            h264_crf=int(rng.integers(10, 27)) if video and codec > 0.2 else None,
        )

    def light(self, photo: Pixels) -> Floats:
        """What reaches the sensor, in linear units whose mean is 1."""
        light = cv2.pow(photo.astype(np.float32) / 255, SCENE_GAMMA)
        if self.infrared:  # cloth that looks dark often shines, and red stands in best for that
            light = light @ np.full((3, 3), [[0.6], [0.3], [0.1]], np.float32)
        else:
            light = light * np.array(self.cast, np.float32)
        return np.asarray(light / max(float(light.mean()), 1e-4), np.float32)

    def film(self, lights: Sequence[Floats], rng: np.random.Generator) -> list[Pixels]:
        """The frames that the camera sends. The first sets the exposure for all."""
        height, width = lights[0].shape[:2]
        channels = 1 if self.infrared else 3
        pattern = self.black_error + self.column_noise * _normal(rng, 1, width, 1)
        pattern = pattern + self.pixel_noise * _normal(rng, height, width, channels)
        streak = (self.blur, 1) if rng.random() < 0.7 else (1, self.blur)
        frames: list[Pixels] = []
        exposure = 0.0
        for light in lights:
            moved = np.asarray(cv2.blur(light, streak), np.float32) if self.blur else light
            shown = self._respond(self._read(moved[..., :channels], pattern, rng))
            exposure = exposure or self.mean_level / max(float(shown.mean()), 1e-4)
            levels = (shown * exposure + self.pedestal + 0.5).clip(0, 255).astype(np.uint8)
            frames.append(np.ascontiguousarray(np.broadcast_to(levels, (height, width, 3))))
        if self.jpeg_quality:
            frames = [through_jpeg(frame, self.jpeg_quality) for frame in frames]
        return through_h264(frames, {"crf": str(self.h264_crf)}) if self.h264_crf else frames

    def _read(self, light: Floats, pattern: Floats, rng: np.random.Generator) -> Floats:
        """One exposure, white-balanced and back in the units of `light`."""
        scale = self.electrons * np.array(self.sensitivity[-light.shape[2] :], np.float32)
        expected = light * scale
        if self.electrons > GAUSSIAN_ABOVE:
            spread = np.sqrt(expected + self.read_noise**2)
            caught = expected + spread * _normal(rng, *light.shape)
        else:
            caught = rng.poisson(expected).astype(np.float32)
            caught += self.read_noise * _normal(rng, *light.shape)
        caught += pattern + self.row_noise * _normal(rng, len(light), 1, 1)
        if self.smear:
            smeared = cv2.GaussianBlur(caught, (0, 0), self.smear)
            caught = np.asarray(smeared, np.float32).reshape(light.shape)
        return np.asarray(np.maximum(caught / scale, 0), np.float32)

    def _respond(self, light: Floats) -> Floats:
        bent = cv2.pow(light + self.toe, 1 / self.gamma).reshape(light.shape)
        return np.asarray(bent - self.toe ** (1 / self.gamma), np.float32)


def _normal(rng: np.random.Generator, *shape: int) -> Floats:
    return rng.standard_normal(shape, np.float32)


def through_jpeg(picture: Pixels, quality: int) -> Pixels:
    _, encoded = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)


def through_h264(pictures: Sequence[Pixels], options: dict[str, str]) -> list[Pixels]:
    """Encodes at ten frames a second with these x264 options, and decodes. Sides must be even."""
    file = io.BytesIO()
    with av.open(file, "w", "h264") as container:
        stream = container.add_stream("libx264", 10, {**REPEATABLE, **options})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.codec_context.thread_count = 1  # the bytes would otherwise depend on the machine
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
    with av.open(io.BytesIO(file.getvalue()), "r", "h264") as container:
        frames = container.decode(video=0)
        return [np.asarray(frame.to_ndarray(format="rgb24"), np.uint8) for frame in frames]
