import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.servers import until

from lowlux import Analyzer, ConfigError
from lowlux.demo.scene import demo_frames
from lowlux.models.batching import Batcher


@pytest.mark.parametrize("name", ["gpu.9", "npu.7", "cuda:99", "tpu", ""])
@pytest.mark.usefixtures("yolo")
def test_a_device_that_is_absent_is_an_error(name):
    with pytest.raises(ConfigError, match="device"):
        Analyzer("yolo", device=name)


def test_onnx_runtime_finds_what_openvino_finds_also_in_the_dark_and_in_batches(yolo):
    pytest.importorskip("onnxruntime", reason="needs the export extra")
    lit = next(frame for frame in demo_frames() if frame.time_s >= 3).pixels
    pictures = [lit, lit[:, ::-1].copy(), lit // 4]
    with Analyzer("yolo", device="ONNX-cpu") as analyzer, ThreadPoolExecutor(3) as threads:
        found = list(threads.map(analyzer.poses_in, pictures))
    for ours, theirs in zip(found, map(yolo.poses_in, pictures), strict=True):
        assert len(ours) == len(theirs) > 0
        assert ours.keypoints == pytest.approx(theirs.keypoints, abs=0.5)


def test_what_comes_while_a_batch_runs_is_the_next_batch_and_each_gets_its_own():
    sizes, may_end = [], threading.Event()

    def run_batch(batch):
        sizes.append(len(batch))
        may_end.wait()
        return [batch.sum(axis=(1, 2))]

    batcher = Batcher(run_batch)
    with ThreadPoolExecutor(5) as threads:
        first = threads.submit(batcher.run, np.zeros((2, 2)))
        until(lambda: sizes)
        pictures = [np.full((2, 2), 1), np.full((2, 2), 2), np.full((3, 2), 3), np.full((2, 2), 4)]
        rest = threads.map(batcher.run, pictures)
        until(lambda: sum(map(len, list(batcher._waiting.values()))) == 4)
        may_end.set()
        assert [outputs[0].tolist() for outputs in (first.result(), *rest)] == [
            [0],
            [4],
            [8],
            [18],
            [16],
        ]
    assert sorted(sizes) == [1, 1, 3]


def test_a_batch_that_fails_raises_in_its_caller():
    with pytest.raises(ZeroDivisionError):
        Batcher(lambda _: 1 / 0).run(np.zeros(1))


def test_compiled_graphs_are_kept_and_neither_damage_nor_a_lost_folder_stops_a_start(
    yolo, tmp_path, monkeypatch
):
    picture = next(frame for frame in demo_frames() if frame.time_s >= 3).pixels

    def scores():
        with Analyzer("yolo") as analyzer:
            return analyzer.poses_in(picture, light="none").scores.tolist()

    monkeypatch.setenv("LOWLUX_CACHE", str(tmp_path))
    expected = scores()
    (blob,) = (tmp_path / "compiled").iterdir()
    whole, kept_ns = blob.read_bytes(), blob.stat().st_mtime_ns
    assert scores() == expected != [] and blob.stat().st_mtime_ns == kept_ns
    blob.write_bytes(whole[: 10**6] + bytes(10**6) + whole[2 * 10**6 :])
    assert scores() == expected
    monkeypatch.setenv("LOWLUX_CACHE", str(blob))
    assert scores() == expected
