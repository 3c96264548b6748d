"""The service's log. Nothing is meant to log a secret; this is the net under that."""

import logging
import re
from collections.abc import Iterator
from urllib.parse import quote

from pydantic import BaseModel, SecretStr

from lowlux.config.site import Site

SHORTEST_SECRET = 4
# These log each address that they call, and what came back.
MUTED = ("apprise", "httpx", "httpcore", "urllib3", "libav")


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | dict | tuple):
        parts = dict(value).values() if isinstance(value, BaseModel | dict) else value
        yield from (secret for part in parts for secret in _secrets(part))


class Redacting(logging.Formatter):
    """Also keeps a name with a line break or an escape sequence from posing as something else."""

    def __init__(self, site: Site) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        files = {c.url.get_secret_value() for c in site.cameras.values() if c.url}
        files = {url for url in files if "://" not in url}
        typed = {secret for secret in _secrets(site) if len(secret) >= SHORTEST_SECRET} - files
        self._secrets = sorted(typed | {quote(s, safe="") for s in typed}, key=len, reverse=True)

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return re.sub(r"(?<=://)\S*@", "***@", text)


def log_to_stderr(site: Site) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Redacting(site))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a log on a full disk is no reason for more output
    logging.getLogger("lowlux").handlers = [handler]
    mute_libraries()


def mute_libraries() -> None:
    for name in MUTED:
        logging.getLogger(name).handlers = [logging.NullHandler()]
        logging.getLogger(name).propagate = False
