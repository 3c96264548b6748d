"""Writes videos the way that cameras, recorders and phones do."""

from fractions import Fraction

import av
import numpy as np


def write_video(
    path,
    pictures,
    *,
    fps=10,
    codec="libx264",
    pix_fmt="yuv420p",
    container=None,
    stamps_s=None,
    rotation=None,
    mirrored=False,
    pixel_aspect=None,
    muxing=None,
    sound_s=0,
):
    options = {
        "libx264": {"crf": "18", "preset": "veryfast", "g": "10"},
        "libx265": {"crf": "20", "preset": "ultrafast", "x265-params": "log-level=none"},
        "libvpx": {"b": "2M"},
    }.get(codec, {"qmax": "4"})
    with av.open(f"file:{path}", "w", container, muxing) as file:
        stream = file.add_stream(codec, fps, options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = pix_fmt
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        if rotation is not None:
            stream.set_display_rotation(rotation, hflip=mirrored)
        if stamps_s is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        sound = file.add_stream("aac", 8000, layout="mono") if sound_s else None
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            if stamps_s is not None:
                frame.pts, frame.time_base = round(stamps_s[index] * 1000), Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
        if sound:
            silence = np.zeros((1, 8000 * sound_s), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, format="fltp", layout="mono")
            samples.sample_rate, samples.pts = 8000, 0
            file.mux([*sound.encode(samples), *sound.encode()])
    return path


def marked_pictures(count, width=96, height=64):
    """Noise, with a white square in the top left corner and a grey one in the top right."""
    pictures = np.random.default_rng(0).integers(0, 60, (count, height, width, 3), np.uint8)
    pictures[:, : height // 4, : width // 4] = 255
    pictures[:, : height // 4, -width // 4 :] = 128
    return pictures


def is_upright(pixels):
    height, width = pixels.shape[:2]
    left, right = (pixels[height // 8, x].mean() for x in (width // 8, -width // 8))
    return left > 220 and 100 < right < 160
