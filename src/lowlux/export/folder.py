"""`lowlux export`: writes the model folder."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from lowlux.config.schema import Camera
from lowlux.core.errors import InputError, ModelError
from lowlux.core.progress import ProgressBar
from lowlux.export import agreement
from lowlux.export.quantising import quantised
from lowlux.export.samples import network_inputs
from lowlux.models.devices import SITE_SHAPES, open_device
from lowlux.models.folder import obtain
from lowlux.models.onnx_graphs import with_weights
from lowlux.models.runtime import Graph
from lowlux.models.trained import check_unused, write_folder
from lowlux.pose.stock_parts import stock_parts
from lowlux.pose.yolo import PARTS, Yolo, stock_graph

TOO_FEW = "the footage shows too few people; give a minute or more with someone clearly in view"

CARD = """\
# YOLO11n-pose, exported by lowlux

{about}

The weights are Ultralytics', under AGPL-3.0. Use the folder with `--pose`. The graphs' inputs and
outputs are described in lowlux's docs/speed.md.
"""


def export_plain(out: Path) -> None:
    check_unused(out)
    write_folder(out, stock_parts(), CARD.format(about="The stock network, in 32-bit floats."))


def export_int8(out: Path, videos: Sequence[Path], camera: Camera, bar: ProgressBar) -> str:
    """Returns what it cost, in words. Nothing is written if that is too much."""
    check_unused(out)
    stock = stock_graph(obtain("yolo"), dense=False)
    with bar("sampling") as progress:
        calibrating, checking = network_inputs(stock, videos, camera, progress)
    if min(len(calibrating), len(checking)) < agreement.LEAST_PEOPLE:
        raise InputError(TOO_FEW)
    with bar("calibrating"):
        graph = quantised(with_weights(stock), calibrating)
    with bar("checking"), tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "pose.onnx")).write_bytes(graph)
        runtime = open_device(most_shapes=SITE_SHAPES)
        original, ours = (Yolo("yolo", runtime.load(each)) for each in (stock, Graph(path)))
        found = agreement.compare(original, ours, checking)
    if not found.has_enough:
        raise InputError(TOO_FEW)
    if not found.is_close:
        raise ModelError(
            f"8 bits cost too much on this footage, so nothing was written: {found.words}. It "
            f"must keep {agreement.LEAST_KEPT:.0%} of each, with {agreement.MOST_INVENTED:.0%} new"
        )
    words = f"On inputs that were set aside, {found.words}."
    about = f"In 8 bits, calibrated on {len(calibrating)} inputs from {len(videos)} videos. {words}"
    write_folder(out, {PARTS[False]: graph}, CARD.format(about=about))
    return words
