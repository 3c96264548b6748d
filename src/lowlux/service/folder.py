"""The data folder: the lock that keeps a second service out, and the secrets of a first start."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lowlux.core.files import describe, replacing
from lowlux.service.access import Access
from lowlux.service.delivery.webhook import new_secret
from lowlux.service.store.database import StoreError

log = logging.getLogger(__name__)

FIRST_USER, FIRST_PASSWORD, WEBHOOK_SECRET = "admin", "first-password", "webhook-secret"


@contextmanager
def _reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise StoreError(f"another lowlux is using the data folder {folder}") from None
    except OSError as error:
        raise StoreError(f"the data folder {folder} cannot be used: {describe(error)}") from error


def locked(folder: Path) -> FileLock:
    """The system lets go of it however the process ends."""
    with _reporting(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / "lock", timeout=0, thread_local=False)
        lock.acquire()
        return lock


def _write_secret(path: Path, secret: str) -> None:
    with _reporting(path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(f"{secret}\n".encode())


def webhook_secret(folder: Path) -> str:
    if not (path := folder / WEBHOOK_SECRET).exists():
        _write_secret(path, new_secret())
    with _reporting(folder):
        return path.read_text().strip()


def admit_first_user(folder: Path, access: Access) -> None:
    """The password goes to a file, since logs get copied and shared."""
    path = folder / FIRST_PASSWORD
    if not access.users():
        password = secrets.token_urlsafe(12)
        _write_secret(path, password)
        access.set_password(FIRST_USER, password)
    if path.exists():
        log.info("Sign in as %s, with the password in %s", FIRST_USER, path.absolute())
