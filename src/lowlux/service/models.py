"""The pose model of a site, for the cameras that name none of their own."""

from contextlib import closing

from lowlux.analysis import Analyzer
from lowlux.config.site import Site
from lowlux.core.errors import naming
from lowlux.core.stock import NO_POSE
from lowlux.models.devices import SITE_SHAPES
from lowlux.service.store.database import FILE, Database


def site_pose(site: Site, asked: str | None, database: Database | None = None) -> str | None:
    """That of the last start, unless another is asked for. Alarms differ between models."""
    if all(camera.is_depth or camera.pose for camera in site.cameras.values()):
        return NO_POSE
    if asked or site.pose:
        return asked or site.pose
    if database:
        return database.setting("pose")
    if not (site.data_dir / FILE).exists():
        return None
    with closing(Database(site.data_dir, or_in_memory=False)) as stored:
        return stored.setting("pose")


def site_analyzer(
    site: Site, database: Database, asked: str | None, device: str | None = None
) -> Analyzer:
    analyzer = Analyzer(site_pose(site, asked, database), device=device, most_shapes=SITE_SHAPES)
    for name, camera in site.cameras.items():
        with naming(f"camera {name}"):
            analyzer.driver(camera)  # it checks the camera's actions and their model
    if analyzer.pose not in (NO_POSE, database.setting("pose")):
        database.remember("pose", analyzer.pose)
    analyzer.warm_up()
    return analyzer
