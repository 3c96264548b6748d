"""The published model files, their hashes, and the two places they come from."""

import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lowlux.core.errors import ModelUnavailableError
from lowlux.models.hashes import check_hash

YOLO_REPOSITORY = "Ultralytics/YOLO11"
YOLO_WEIGHTS = "yolo11n-pose.pt"
RESNET_REPOSITORY = "timm/resnet18.a1_in1k"
RESNET_WEIGHTS = "resnet18.safetensors"
VAE_REPOSITORY = "stabilityai/sd-vae-ft-mse"
VAE_WEIGHTS = "sd-vae-ft-mse.safetensors"
BLAZE_DETECTOR = "pose_detection.tflite"
BLAZE_LANDMARKS = "pose_landmark_full.tflite"
MEDIAPIPE = "mediapipe==0.10.14"
MEDIAPIPE_WHEEL_SHA256 = "a807328339e7356fda0bb14df12fedbf1d33bdf81649c5f8666b0026b1cc30b4"


@dataclass(frozen=True)
class Source:
    """A model's files with their SHA-256, and a function that puts them into a folder."""

    licence: str
    files: dict[str, str]
    download: Callable[[Path], None]


def _download_from_hub(repository: str, name: str, folder: Path) -> Path:
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        return Path(hf_hub_download(repository, name, local_dir=folder, token=False))
    except Exception as error:  # its HTTP client's errors share no base class with its own
        raise ModelUnavailableError(
            f"{name} could not be downloaded from Hugging Face ({repository})"
        ) from error


def _download_yolo(folder: Path) -> None:
    _download_from_hub(YOLO_REPOSITORY, YOLO_WEIGHTS, folder)


def _download_resnet(folder: Path) -> None:
    _download_from_hub(RESNET_REPOSITORY, "model.safetensors", folder).rename(
        folder / RESNET_WEIGHTS
    )


def _download_vae(folder: Path) -> None:
    weights = _download_from_hub(VAE_REPOSITORY, "diffusion_pytorch_model.safetensors", folder)
    weights.rename(folder / VAE_WEIGHTS)


def _download_blazepose(folder: Path) -> None:
    # One fixed wheel, whatever this machine is: it is only unpacked, never installed.
    pip = [sys.executable, "-I", "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    wheel_tags = ["--python-version=3.11", "--platform=manylinux2014_x86_64"]
    quietly = ["--no-input", "--disable-pip-version-check", "--retries=2"]
    command = [*pip, *wheel_tags, *quietly, f"--dest={folder}", MEDIAPIPE]
    # pip's output is withheld, since an index address may hold a password.
    if subprocess.run(command, capture_output=True, check=False).returncode:
        raise ModelUnavailableError(f"`pip download {MEDIAPIPE}`, which holds BlazePose, failed")
    wheel = next(folder.glob("*.whl"))
    check_hash(wheel, MEDIAPIPE_WHEEL_SHA256)
    with zipfile.ZipFile(wheel) as archive:
        for member in (f"pose_detection/{BLAZE_DETECTOR}", f"pose_landmark/{BLAZE_LANDMARKS}"):
            (folder / Path(member).name).write_bytes(archive.read(f"mediapipe/modules/{member}"))


SOURCES = {
    "yolo": Source(
        "AGPL-3.0",
        {YOLO_WEIGHTS: "869e83fcdffdc7371fa4e34cd8e51c838cc729571d1635e5141e3075e9319dc0"},
        _download_yolo,
    ),
    "blazepose": Source(
        "Apache-2.0",
        {
            BLAZE_DETECTOR: "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
            BLAZE_LANDMARKS: "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
        },
        _download_blazepose,
    ),
    # For training only.
    "resnet18": Source(
        "Apache-2.0",
        {RESNET_WEIGHTS: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"},
        _download_resnet,
    ),
    "vae": Source(
        "MIT",
        {VAE_WEIGHTS: "a1d993488569e928462932c8c38a0760b874d166399b14414135bd9c42df5815"},
        _download_vae,
    ),
}
