"""The pose model of a site, which all its cameras share."""

from contextlib import closing

from lowlux.analysis import Analyzer
from lowlux.config.site import Site
from lowlux.models.devices import SITE_SHAPES
from lowlux.models.sources import NO_POSE
from lowlux.service.delivery.destinations import naming
from lowlux.service.store.database import FILE, Database


def remembered_pose(site: Site) -> str | None:
    """That of the last start, if there was one."""
    if not (site.data_dir / FILE).exists():
        return None
    with closing(Database(site.data_dir, or_in_memory=False)) as database:
        return database.setting("pose")


def site_analyzer(
    site: Site, database: Database, asked: str | None, device: str | None = None
) -> Analyzer:
    """That of the last start, unless another is asked for. Alarms differ between models."""
    pose = NO_POSE if site.is_all_depth else asked or site.pose or database.setting("pose")
    analyzer = Analyzer(pose, device=device, most_shapes=SITE_SHAPES)
    for name, camera in site.cameras.items():
        with naming(f"camera {name}"):
            analyzer.driver(camera)  # it checks the camera's actions and their model
    if analyzer.pose not in (NO_POSE, database.setting("pose")):
        database.remember("pose", analyzer.pose)
    analyzer.warm_up()
    return analyzer
