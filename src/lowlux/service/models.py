"""The pose model of a site, which all its cameras share."""

from lowlux.analysis import Analyzer
from lowlux.config.site import Site
from lowlux.models.runtime import Network
from lowlux.service.store.database import Database

MOST_SHAPES = 16  # cameras of several shapes, by day and night, must not evict each other's


def site_analyzer(site: Site, database: Database, asked: str | None) -> Analyzer:
    """That of the last start, unless another is asked for. Alarms differ between models."""
    Network.most_shapes = MOST_SHAPES
    analyzer = Analyzer(asked or site.pose or database.setting("pose"))
    if analyzer.pose != database.setting("pose"):
        database.remember("pose", analyzer.pose)
    analyzer.warm_up()
    return analyzer
