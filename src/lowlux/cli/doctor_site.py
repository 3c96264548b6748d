"""`lowlux doctor` on a live site: its cameras, its destinations, and whether it fits."""

import itertools
import os
import ssl
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from lowlux.analysis import Analyzer
from lowlux.cli.output import Finding
from lowlux.config.schema import Camera
from lowlux.config.site import Site, Web
from lowlux.core.stock import StockModel
from lowlux.demo.scene import demo_frames
from lowlux.models.folder import unusable_files
from lowlux.service import checks
from lowlux.service.cameras.turns import LEAST_FPS_WITH_PERSON
from lowlux.service.delivery.webhook import Endpoint
from lowlux.service.logs import mute_libraries
from lowlux.video.timing import ANALYSIS_FPS

LEAST_CAMERA_FPS = 4.5
BUSY_FRAMES = (45, 110)  # of the demo scene: a walk and a fall


def site_checks(
    site: Site, folder: Path, pose: str | None, device: str | None
) -> Iterator[tuple[str, Callable[[], Finding]]]:
    """They are to be run in order. `folder` is the config's."""
    mute_libraries()
    glimpses = list[checks.Glimpse]()
    for name in site.cameras:
        yield f"camera {name}", partial(_camera, site, name, folder, glimpses)
    for name in site.notify.routes:
        yield name, partial(_destination, site, name)
    if site.web.certificate:
        yield "console", partial(_certificate, site.web)
    yield "routes", partial(_routes, site)
    if not site.is_all_depth:
        yield "capacity", partial(_capacity, site, pose, device, glimpses)


def _camera(site: Site, name: str, folder: Path, glimpses: list[checks.Glimpse]) -> Finding:
    glimpses.append(seen := checks.try_camera(site.cameras[name], folder))
    words = f"{seen.size[0]}x{seen.size[1]} at {seen.fps:.0f} frames a second"
    if seen.fault:
        return "note", f"{words}; {seen.fault}"
    if floor := seen.floor:
        words += f", {floor.below_m:.1f} m above the floor and tilted down {floor.pitch_deg:z.0f}°"
    if seen.fps < LEAST_CAMERA_FPS:
        return "note", f"{words}; falls need 5, and 10 is best"
    return "ok", words


def _destination(site: Site, name: str) -> Finding:
    checks.try_destination(name, site)
    return "ok", "it took a test message"


def _certificate(web: Web) -> Finding:
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(str(web.certificate), web.key)
    return "ok", "its certificate and key belong together"


def _routes(site: Site) -> Finding:
    routes = site.notify.routes.values()
    raisable = {name: _kinds_of(camera) for name, camera in site.cameras.items()}
    for kind in ("fall", "person_down", "camera_blind", "trespass", "action"):
        cameras = (name for name, kinds in raisable.items() if kind in kinds)
        if unheard := [c for c in cameras if not any(r.wants(kind, c) for r in routes)]:
            return "note", f"no destination is told of {kind} at {', '.join(unheard)}"
    if not any(route.wants("service_fault") for route in routes):
        return "note", "no destination is told of service_fault, such as a full disk"
    if site.notify.heartbeat is None:
        return "note", "without a heartbeat, nobody is told if this machine stops"
    Endpoint(site.notify.heartbeat.get_secret_value())  # not called: that would say all is well
    return "ok", "each kind of alarm reaches someone, and there is a heartbeat"


def _kinds_of(camera: Camera) -> set[str]:
    is_guarded = any(zone.kind == "restricted" for zone in camera.zones.values())
    optional = {"trespass": is_guarded, "action": bool(camera.action_events)}
    return {"fall", "person_down", "camera_blind", *filter(optional.get, optional)}


def _capacity(
    site: Site, pose: str | None, device: str | None, glimpses: list[checks.Glimpse]
) -> Finding:
    default = pose or next((model for model in StockModel if not unusable_files(model)), "yolo")
    counts = Counter(c.pose or default for c in site.cameras.values() if not c.is_depth)
    if any(unusable_files(model) for model in StockModel if model in counts):
        return "note", "not measured; run `lowlux models fetch` first"
    size, frame_s = max((glimpse.size for glimpse in glimpses), default=(640, 360)), 0.0
    for model, cameras in counts.items():
        with Analyzer(model, device=device) as analyzer:
            scene = itertools.islice(demo_frames(), *BUSY_FRAMES)
            frame_s += cameras / counts.total() / checks.frames_a_second(analyzer, scene, size)
    fps = 1 / frame_s
    fps *= max(1 - sum(glimpse.decoding for glimpse in glimpses) / (os.cpu_count() or 1), 0)
    each = fps / counts.total()
    words = (
        f"with {', '.join(counts)} and someone in view of every camera, each gets "
        f"{min(each, ANALYSIS_FPS):.1f} frames a second; "
        f"this machine has time for {int(fps / ANALYSIS_FPS)} at the full rate"
    )
    if each < LEAST_FPS_WITH_PERSON:
        return "FAIL", f"{words}; use fewer cameras, or their sub-streams"
    return "ok" if each >= ANALYSIS_FPS else "note", words
