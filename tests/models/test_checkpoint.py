import pickle
import zipfile

import numpy as np
import pytest

from lowlux import ModelError
from lowlux.models.checkpoint import _rebuild_tensor, read_checkpoint
from lowlux.models.folder import obtain


@pytest.mark.usefixtures("yolo")
def test_the_published_file_has_all_its_tensors():
    tensors = read_checkpoint(obtain("yolo") / "yolo11n-pose.pt")
    assert len(tensors) == 541
    assert tensors["model.23.dfl.conv.weight"].ravel().tolist() == list(range(16))


def test_a_pickle_is_never_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with zipfile.ZipFile(tmp_path / "a.pt", "w") as archive:
        archive.writestr("a/data.pkl", pickle.dumps({"model": Touch()}, protocol=2))
    with pytest.raises(ModelError, match=r"it asks for _?io\.open"):
        read_checkpoint(tmp_path / "a.pt")
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("offset", "shape", "strides"), [(3, (2,), (1,)), (0, (2,), (9,)), (0, (10**9,), (0,))]
)
def test_a_tensor_cannot_reach_past_its_storage(offset, shape, strides):
    with pytest.raises((ValueError, TypeError, pickle.UnpicklingError)):
        _rebuild_tensor(np.zeros(4, np.float16), offset, shape, strides)
