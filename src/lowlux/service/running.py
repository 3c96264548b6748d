"""From a config file to a service that runs until it is told to stop."""

import logging
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from lowlux.config.loading import load_live_config
from lowlux.service.cameras.crew import Assignment, Crew, LocalCrew
from lowlux.service.folder import admit_first_user, locked
from lowlux.service.logs import log_to_stderr
from lowlux.service.models import site_analyzer
from lowlux.service.service import Service
from lowlux.service.store.database import Database
from lowlux.service.web.server import console_address, listening, serving

log = logging.getLogger(__name__)


def watch(
    config: Path,
    pose: str | None,
    device: str | None = None,
    elsewhere: Callable[[str, str | None, Assignment], Crew] | None = None,
    ready: Callable[[str], object] | None = None,
) -> None:
    """Returns after SIGTERM or Ctrl-C.

    Args:
        elsewhere: Makes a crew on other machines, from the pose model and the device.
        ready: Gets the console's address.
    """
    site = load_live_config(config)
    device = device or site.device
    log_to_stderr(site)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack:
        stack.callback(locked(site.data_dir).release)
        listener = stack.enter_context(listening(site.web))
        database = stack.enter_context(closing(Database(site.data_dir)))
        analyzer = stack.enter_context(
            site_analyzer(site, database, pose, None if elsewhere else device)
        )
        new_crew = (
            partial(elsewhere, analyzer.pose, device) if elsewhere else partial(LocalCrew, analyzer)
        )
        service = Service(config, site, database, new_crew)
        admit_first_user(site.data_dir, service.access)
        signals: list[int] = []  # a handler must take no lock, so it sets no Event
        for number in (signal.SIGTERM, signal.SIGINT):  # only now: a download must be stoppable
            signal.signal(number, lambda number, _: signals.append(number))
        with serving(service, listener), service.running():
            address = console_address(site.web)
            models = {
                "depth" if camera.is_depth else camera.pose or analyzer.pose
                for camera in site.cameras.values()
            }
            log.info("Watching with %s. The console is at %s", ", ".join(sorted(models)), address)
            if not site.notify.routes:
                log.warning("Nobody is notified: alarms show in the console only.")
            if elsewhere and not site.notify.heartbeat:
                log.warning("Ray ends this process if its head dies. Only a heartbeat would tell.")
            if ready:
                ready(address)
            while not signals:
                time.sleep(0.1)
    log.info("Stopped.")
