"""Where a live camera is, with its login in the form that FFmpeg takes."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from lowlux.config.schema import Camera
from lowlux.core.errors import ConfigError

SCHEMES = ("rtsp", "rtsps", "http", "https")
_HOST = r"(?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?(?:/[^@?]*)?(?:\?.*)?"
# People paste passwords as they are, so any character may stand before the last @ that fits.
_LOGIN_AND_HOST = [
    re.compile(rf"(?:(?P<login>[^/?]*)@)?(?P<host>{_HOST})"),
    re.compile(rf"(?P<login>.*)@(?P<host>{_HOST})"),
]


@dataclass(frozen=True)
class Network:
    url: str = field(repr=False)
    transport: str


@dataclass(frozen=True)
class Device:
    path: Path


Address = Network | Device | Path


def split_login(url: str) -> tuple[str, str, str, str]:
    """The scheme, user, password, and all from the host on."""
    scheme, _, rest = url.strip().partition("://")
    parts = next(filter(None, (pattern.fullmatch(rest) for pattern in _LOGIN_AND_HOST)), None)
    if parts is None:
        raise ConfigError("its url names no host")
    user, _, password = (parts["login"] or "").partition(":")
    return scheme.lower(), unquote(user), unquote(password), parts["host"]


def address_of(camera: Camera, folder: Path) -> Address:
    """A file is sought from `folder`."""
    typed = camera.url.get_secret_value().strip() if camera.url else ""
    if "://" not in typed or typed.startswith("file://"):
        path = folder / os.path.expanduser(typed.removeprefix("file://"))  # noqa: PTH111
        # A mistyped address may hold a password, and a file's name goes into messages.
        if re.search(r"[:?=@&\0]", typed.removeprefix("file://")) and not os.path.lexists(path):
            raise ConfigError("its url should begin with rtsp:// or http://, or name a file")
        return Device(path) if path.is_relative_to("/dev") and "shm" not in path.parts else path
    scheme, user, password, host = split_login(typed)
    if scheme not in SCHEMES:
        raise ConfigError(f"its url should begin with one of {', '.join(SCHEMES)}")
    user = camera.username or user
    password = camera.password.get_secret_value() if camera.password else password
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user or password else ""
    return Network(f"{scheme}://{login}{host}", camera.transport)
