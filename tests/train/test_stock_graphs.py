import numpy as np
import pytest

from lowlux.demo.scene import demo_frames
from lowlux.models.checkpoint import read_checkpoint
from lowlux.models.devices import open_device
from lowlux.models.folder import obtain
from lowlux.models.runtime import Graph
from lowlux.pose.yolo import GRAPHS

torch = pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.pose.yolo import YoloPose  # noqa: E402
from lowlux.train.stock_graphs import weightless_yolo  # noqa: E402


@pytest.mark.usefixtures("yolo")
@pytest.mark.parametrize("dense", [False, True])
def test_the_shipped_graph_and_a_fresh_export_are_the_defined_network(tmp_path, dense):
    weights = read_checkpoint(obtain("yolo") / "yolo11n-pose.pt")
    network = YoloPose().eval()
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    pixels = np.ascontiguousarray(next(demo_frames()).pixels[64:352, 384:608])
    settings = [] if dense else [np.array([-2], np.float32)]
    with torch.no_grad():
        image = torch.tensor(pixels).permute(2, 0, 1)[None] / 255
        expected = network(image, *map(torch.tensor, settings))
    assert expected[1].max() > 0

    graphs = [GRAPHS[dense]]
    if not dense:  # an export takes long, and the two share all but their last layers
        graphs.append(tmp_path / "fresh.onnx")
        graphs[-1].write_bytes(weightless_yolo(dense=dense).SerializeToString())
    for graph in graphs:
        assert graph.stat().st_size < 200_000  # no weights
        outputs = open_device().load(Graph(graph, weights)).run(pixels, *settings)
        for ours, theirs in zip(outputs, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)
