import numpy as np
import pytest

from lowlux.demo.scene import demo_frames
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.folder import obtain
from lowlux.models.runtime import Network, read_graph
from lowlux.pose.yolo import GRAPH

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.yolo_graph import write_graph  # noqa: E402
from lowlux.train.yolo_network import YoloPose  # noqa: E402


@pytest.mark.usefixtures("yolo")
def test_the_shipped_graph_and_a_fresh_export_are_the_defined_network(tmp_path):
    weights = read_checkpoint(obtain("yolo") / "yolo11n-pose.pt")
    network = YoloPose().eval()
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    pixels = np.ascontiguousarray(next(demo_frames()).pixels[64:352, 384:608])
    min_logit = np.array([-2], np.float32)
    with torch.no_grad():
        image = torch.tensor(pixels).permute(2, 0, 1)[None] / 255
        expected = network(image, torch.tensor(min_logit))
    assert expected[1].max() > 0

    write_graph(tmp_path / "fresh.onnx")
    for graph in (GRAPH, tmp_path / "fresh.onnx"):
        assert graph.stat().st_size < 200_000  # no weights
        outputs = Network(read_graph(graph, weights), layout="NCHW").run(pixels, min_logit)
        for ours, theirs in zip(outputs, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)
