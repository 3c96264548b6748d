"""The service's threads. None may die, whatever goes wrong in one round."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)

AFTER_AN_ERROR_S = 1.0


class Loop(threading.Thread):
    """Calls `step` until `stop` is set, with a pause of `every_s` in between."""

    def __init__(
        self, name: str, step: Callable[[], object], stop: threading.Event, every_s: float = 0
    ) -> None:
        super().__init__(name=name, daemon=True)
        self._step, self._until, self._every_s = step, stop, every_s

    def run(self) -> None:
        logged = None
        while not self._until.is_set():
            try:
                self._step()
            except Exception as error:
                if logged != (logged := repr(error)):
                    log.exception("%s failed, and is tried again", self.name)
                self._until.wait(AFTER_AN_ERROR_S)
            self._until.wait(self._every_s)
