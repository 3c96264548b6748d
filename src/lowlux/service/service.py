"""Puts a site's parts together, starts their threads and stops them."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lowlux.config.saving import save_zones
from lowlux.config.schema import Zone
from lowlux.config.site import Site
from lowlux.core.errors import naming
from lowlux.service.access import Access
from lowlux.service.alarm import Alarm
from lowlux.service.cameras.crew import Assignment, Crew
from lowlux.service.cameras.recorder import DiskKeeper
from lowlux.service.delivery.bridge import Bridge
from lowlux.service.delivery.broker import Broker
from lowlux.service.delivery.courier import Courier
from lowlux.service.delivery.destinations import destination_of
from lowlux.service.delivery.webhook import Endpoint
from lowlux.service.desk.controls import Controls
from lowlux.service.desk.desk import Desk
from lowlux.service.desk.linker import Linker
from lowlux.service.folder import webhook_secret
from lowlux.service.loop import Loop
from lowlux.service.store.database import Database
from lowlux.service.store.media import Media
from lowlux.service.store.outbox import Outbox
from lowlux.service.upkeep import Heartbeat, Upkeep
from lowlux.video.address import Address, address_of

TICK_S, HOUSEKEEPING_S = 0.25, 2.0
STOP_S = 4.0


class Service:
    """Nothing connects until it is `running`. A wrong address is a `ConfigError` before that."""

    def __init__(
        self, config: Path, site: Site, database: Database, new_crew: Callable[[Assignment], Crew]
    ) -> None:
        self.site, self._config = site, config
        self.access, self.outbox = Access(database), Outbox(database)
        self.media = Media(site.data_dir)
        self.controls = Controls(site, database)
        self.desk = Desk(site.notify, database, self.controls)
        self.linker = Linker(site.cameras, self.desk)
        self.stop, self._saving = threading.Event(), threading.Lock()
        self._keeper, addresses = (
            DiskKeeper(self.media),
            {n: self._address(n) for n in site.cameras},
        )
        self._crew = new_crew(
            Assignment(site.cameras, addresses, self.linker, self._keeper, self.stop)
        )
        self.watchers = self._crew.watchers
        self.couriers = {name: self._courier(name) for name in site.notify.routes}
        self.upkeep = Upkeep(
            site, self.desk, database, self.media, self.watchers.values(), self.couriers
        )
        self._loops = [
            Loop("the desk", self._tick, self.stop, TICK_S),
            Loop("housekeeping", self.upkeep.keep_house, self.stop, HOUSEKEEPING_S),
            *self._crew.loops(),
            *(Loop(name, courier.step, self.stop) for name, courier in self.couriers.items()),
        ]
        if (url := site.notify.heartbeat) is not None:  # an empty one is refused
            with naming("heartbeat"):
                endpoint = Endpoint(url.get_secret_value())
            heartbeat = Heartbeat(endpoint, site.notify.heartbeat_s, self.upkeep)
            self._loops.append(Loop("the heartbeat", heartbeat.step, self.stop, TICK_S))
        self._arm()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Open alarms stay open at the end, and unsent messages stay in the outbox."""
        with ExitStack() as ending:
            for courier in self.couriers.values():
                if isinstance(broker := courier.destination, Broker):
                    private = [name for name, each in self.site.cameras.items() if each.privacy]
                    bridge = Bridge(
                        broker, self.desk, self.linker, self.controls, self._states, private
                    )
                    self._loops.append(Loop("MQTT states", bridge.refresh, self.stop, TICK_S))
                    broker.on_connect = courier.wake.set
                    broker.start()
                    ending.callback(broker.stop)
            ending.callback(self._wind_down)
            for loop in self._loops:
                loop.start()
            yield

    def snapshot(self, id: str) -> bytes | None:
        alarm = self.desk.alarms.get(id)
        return self.media.snapshot(id) if alarm and self.may_show(alarm) else None

    def may_show(self, alarm: Alarm) -> bool:
        """Not those that a camera took before it was made private, or renamed, and so may be."""
        camera = self.site.cameras.get(alarm.camera or "")
        return bool(alarm.private or (camera and not camera.privacy))

    def redraw(self, camera: str, zones: Mapping[str, Zone]) -> None:
        """In force only if they could be saved, so that a restart changes nothing."""
        with self._saving:
            save_zones(self._config, camera, self.controls.zones[camera], zones)
            self.controls.rezone(camera, zones)
            self.watchers[camera].redrawn = bool(zones)
        self.desk.changed()

    def _address(self, name: str) -> Address:
        with naming(f"camera {name}"):
            return address_of(self.site.cameras[name], self._config.parent)

    def _courier(self, name: str) -> Courier:
        destination = destination_of(name, self.site, webhook_secret(self.site.data_dir))
        snapshot = self.snapshot if self.site.notify.routes[name].pictures else None
        courier = Courier(name, destination, self.outbox, snapshot)
        self.desk.listeners.append(courier.wake.set)
        return courier

    def _states(self) -> dict[str, str]:
        return {name: watcher.health().state for name, watcher in self.watchers.items()}

    def _arm(self) -> None:
        for name, watcher in self.watchers.items():
            watcher.zones = self.controls.in_force(name)

    def _tick(self) -> None:
        self.desk.tick()
        self.linker.tick(time.time())
        self._arm()
        self.upkeep.check()

    def _wind_down(self) -> None:
        self.stop.set()
        self.desk.changed()
        deadline = time.monotonic() + STOP_S
        for loop in self._loops:
            loop.join(max(deadline - time.monotonic(), 0))
        self._crew.finish()
        self._keeper.close()
