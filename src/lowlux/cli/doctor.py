"""`lowlux doctor`."""

import os
import platform
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowlux.cli import options
from lowlux.cli.output import Finding, out, say
from lowlux.core.errors import ConfigError, LowluxError
from lowlux.core.stock import StockModel
from lowlux.models.names import pose_name

if TYPE_CHECKING:
    from lowlux.config.site import Site

STYLES = {"ok": "green", "note": "yellow", "FAIL": "bold red"}


def doctor(
    config: Annotated[
        Path | None, typer.Argument(metavar="[CONFIG]", description="A config file to check too.")
    ] = None,
    pose: options.Pose = None,
    device: options.Device = None,
) -> None:
    """Say what is wrong with this set-up. Downloads nothing.

    If the config's cameras have addresses, it tries each, and sends each destination a test.
    """
    failed, pose = False, pose and pose_name(pose)
    for name, check in _checks(config, pose, device):
        try:
            verdict, words = check()
        except (LowluxError, ImportError, OSError, RuntimeError) as error:
            verdict, words = "FAIL", str(error)
        out.print(f"{verdict:5}", style=STYLES[verdict], end="")
        say(f"{name:9}  {words}")
        failed |= verdict == "FAIL"
    raise typer.Exit(1 if failed else 0)


def _checks(
    config: Path | None, pose: str | None, device: str | None
) -> Iterator[tuple[str, Callable[[], Finding]]]:
    from lowlux.service.models import site_pose

    site, needed = None, {pose}
    with suppress(ConfigError):  # the check of the config names it
        site = _load(config) if config else None
    if site:
        pose, device = pose or site.pose, device or site.device
        with suppress(LowluxError, OSError):  # and that names a data folder that cannot be read
            pose = site_pose(site, pose)
        needed = {each.pose or pose for each in site.cameras.values() if not each.is_depth}
    yield "runtime", partial(_runtime, device)
    yield "video", _codecs
    defaults = [StockModel.YOLO] if device else list(StockModel)
    for model in dict.fromkeys([*defaults * (None in needed), *sorted(filter(None, needed))]):
        yield model, partial(_model, model, device)
    yield "offline", partial(_offline, needed)
    if config:
        yield "config", lambda: _config(config, _load(config), pose)
    if config and site and _is_live(site):
        from lowlux.cli.doctor_site import site_checks

        yield from site_checks(site, config.parent, pose, device)


def _load(config: Path) -> "Site":
    from lowlux.config.loading import load_config, load_live_config

    return load_live_config(config) if _is_live(site := load_config(config)) else site


def _is_live(site: "Site") -> bool:
    return any(camera.url for camera in site.cameras.values())


def _runtime(device: str | None) -> Finding:
    from lowlux.models.devices import open_device

    versions = f"lowlux {version('lowlux')}, Python {platform.python_version()}"
    return "ok", f"{versions}, {open_device(device).description}, {os.cpu_count()} cores"


def _codecs() -> Finding:
    import av

    if missing := {"h264", "hevc", "mjpeg", "libx264"} - av.codecs_available:
        return "FAIL", f"PyAV was built without {', '.join(sorted(missing))}; install its wheel"
    return "ok", f"PyAV {av.__version__} reads H.264, H.265 and MJPEG, and writes H.264"


def _model(model: str, device: str | None) -> Finding:
    from lowlux.analysis import Analyzer
    from lowlux.demo.scene import CAMERA, demo_frames
    from lowlux.models.folder import models_folder, unusable_files
    from lowlux.models.trained import folder_with

    is_stock = model in list(StockModel)
    unusable, place = (unusable_files(model), models_folder()) if is_stock else ([], model)
    if damaged := next((path for path in unusable if path.exists()), None):
        return "FAIL", f"{damaged} has the wrong hash; run `lowlux models fetch`"
    if unusable:
        return "note", f"not in {models_folder()}; it is downloaded on first use"
    with Analyzer(model, device=device) as analyzer:
        raised = {event.kind for event in analyzer.events_in(demo_frames(), CAMERA)}
    if raised != {"trespass", "fall"}:
        if not is_stock and not folder_with("pose", model):  # LPEN need not know a drawn figure
            return "note", "it runs; try it on your own footage, as the demo scene cannot test it"
        return "FAIL", f"on the demo scene it raises {sorted(raised)}, not a trespass and a fall"
    return "ok", f"in {place}; it raises the demo scene's trespass and fall"


def _offline(needed: Collection[str | None]) -> Finding:
    from lowlux.models.folder import unusable_files

    absent = {model for model in StockModel if unusable_files(model)}
    if absent.intersection(needed) or (None in needed and absent == {*StockModel}):
        return "note", "not ready to run offline; run `lowlux models fetch`"
    return "ok", "ready to run without a network"


def _config(path: Path, site: "Site", pose: str | None) -> Finding:
    from lowlux.catalogue import Catalogue
    from lowlux.light.enhancer import Enhancer
    from lowlux.service.models import site_pose

    pose = site_pose(site, pose)
    cameras, catalogue = site.cameras, Catalogue()
    for camera in cameras.values():
        catalogue.for_camera(camera, camera.pose or pose)
        if camera.light_model:
            Enhancer(camera.light_model)
    zones = sum(len(camera.zones) for camera in cameras.values())
    return "ok", f"{path} is valid (cameras: {len(cameras)}, zones: {zones})"
