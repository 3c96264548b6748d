"""What the service does for itself: it reports its own faults, tidies up, and shows it is alive."""

import logging
import time
from collections.abc import Collection, Mapping

from lowlux.config.site import Site
from lowlux.service.cameras.crew import Watched
from lowlux.service.delivery.courier import Courier
from lowlux.service.delivery.destination import DeliveryError
from lowlux.service.delivery.webhook import Endpoint
from lowlux.service.desk.desk import Desk
from lowlux.service.store.database import Database
from lowlux.service.store.media import KEPT_FREE_BYTES, Media
from lowlux.service.store.retention import tidy

log = logging.getLogger(__name__)

STUCK_S = 20.0
LATELY_S = 5.0
TIDY_EVERY_S = 60.0
ROOMY = 1.5  # times what is kept free, before a disk that was short counts as mended


class Upkeep:
    def __init__(
        self,
        site: Site,
        desk: Desk,
        database: Database,
        media: Media,
        watchers: Collection[Watched],
        couriers: Mapping[str, Courier],
    ) -> None:
        self._site, self._desk, self._database, self._media = site, desk, database, media
        self._watchers, self._couriers = watchers, couriers
        self._checked_at, self._tidied_at = time.monotonic(), -TIDY_EVERY_S
        self._free_bytes = media.free_bytes

    @property
    def is_analysing(self) -> bool:
        """Frames are going through, and alarms would go out."""
        since = time.monotonic() - LATELY_S
        latest = max((w.analysed_at for w in self._watchers if w.analysed_at), default=since)
        return latest > since and self._checked_at > since

    def check(self) -> None:
        """Opens and ends the `service_fault`s. One whose subject has left the config ends too."""
        faults = {("disk", "data"): self._disk_trouble()}
        if damaged := self._database.set_aside:
            words = (
                f"the database was damaged, and may have lost events; it is kept as {damaged.name}"
            )
            faults["disk", damaged.name] = words if damaged.exists() else None
        for watcher in self._watchers:
            is_stuck = time.monotonic() - watcher.stepped_at > STUCK_S
            words = f"the analysis of {watcher.name} has stopped; see the log"
            faults["analysis", watcher.name] = words if is_stuck else None
        for name, courier in self._couriers.items():
            if courier.is_fine:
                faults["destination", name] = None
            elif courier.failing_s >= self._site.notify.failing_s:
                faults["destination", name] = f"{name} gets no alarms: {courier.trouble}"
        known = {(a.cause or "", a.subject or "") for a in self._desk.alarms.open() if a.subject}
        undecided = {("destination", name) for name in self._couriers} - faults.keys()
        for key in (known - undecided) | {key for key, reason in faults.items() if reason}:
            self._desk.report_fault(*key, faults.get(key))
        self._checked_at = time.monotonic()

    def keep_house(self) -> None:
        self._database.mend()
        self._media.mend()
        if time.monotonic() - self._tidied_at >= TIDY_EVERY_S:
            self._tidied_at = time.monotonic()
            tidy(self._database, self._media, self._site.retention, time.time())
            self._database.keep_reserve()
        was_short, free = self._free_bytes < KEPT_FREE_BYTES, self._media.free_bytes
        if not (was_short and KEPT_FREE_BYTES <= free < ROOMY * KEPT_FREE_BYTES):
            self._free_bytes = free

    def _disk_trouble(self) -> str | None:
        if trouble := self._database.trouble:
            return f"events cannot be stored ({trouble}); a restart would now lose them"
        if self._free_bytes < KEPT_FREE_BYTES:
            return f"the disk has only {self._free_bytes // 10**6} MB free, so no clips are kept"
        return None


class Heartbeat:
    """Someone else's service raises the alarm when these calls stop."""

    def __init__(self, endpoint: Endpoint, every_s: float, upkeep: Upkeep) -> None:
        self._endpoint, self._every_s, self._upkeep = endpoint, every_s, upkeep
        self._called_at = -every_s
        self._trouble: str | None = None

    def step(self) -> None:
        if time.monotonic() - self._called_at < self._every_s or not self._upkeep.is_analysing:
            return
        self._called_at = time.monotonic()
        try:
            self._endpoint.call("GET")
            self._trouble = None
        except DeliveryError as error:
            if self._trouble != str(error):
                log.warning("heartbeat: %s", error)
            self._trouble = str(error)
