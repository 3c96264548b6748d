import shutil

import pytest

from lowlux import Camera, ConfigError, ModelError
from lowlux.light.enhancer import SHIPPED, Enhancer


@pytest.mark.parametrize(
    ("name", "content", "error", "words"),
    [
        ("model.json", '{"format": 2}', ConfigError, "format 2"),
        ("model.json", '{"format": 1}', ConfigError, "has no denoiser"),
        ("model.json", "weights", ConfigError, "not a lowlux model"),
        ("curve.onnx", "cut off", ModelError, "damaged"),
    ],
)
def test_a_bad_model_folder_is_explained(tmp_path, name, content, error, words):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(error, match=words):
        Enhancer(folder)


def test_a_cameras_own_light_model_is_loaded(yolo, tmp_path):
    (tmp_path / "model.json").write_text('{"format": 1}')
    with pytest.raises(ConfigError, match="has no denoiser"):
        yolo.driver(Camera(light_model=tmp_path))
