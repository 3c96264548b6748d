"""A camera's zones, in the pixels of its picture."""

from collections.abc import Mapping

import numpy as np

from lowlux.config.schema import Zone, ZoneKind
from lowlux.core.arrays import Floats
from lowlux.core.geometry import depth_inside

BORDER_PX = 1e-6  # a zone includes its border


class ZoneMap:
    def __init__(self, zones: Mapping[str, Zone], picture: tuple[int, int]) -> None:
        self.picture = picture
        self._zones = zones
        self._polygons = {name: np.array(zone.points) * picture for name, zone in zones.items()}

    def named(self, kind: ZoneKind) -> list[str]:
        return [name for name, zone in self._zones.items() if zone.kind == kind]

    def holds(self, name: str, point: Floats, margin: float = 0.0) -> bool:
        """Whether the point is in the zone, or at most `margin` pixels outside it."""
        return depth_inside(self._polygons[name], point) >= -margin - BORDER_PX

    def find(self, kind: ZoneKind, point: Floats, margin: float = 0.0) -> str | None:
        """A zone of this kind that holds the point."""
        return next((name for name in self.named(kind) if self.holds(name, point, margin)), None)

    def as_fractions(self, point: Floats) -> tuple[float, float]:
        return float(point[0] / self.picture[0]), float(point[1] / self.picture[1])
