"""Runs the web app in a thread of the service."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from lowlux.config.site import Web
from lowlux.core.errors import ConfigError, LowluxError
from lowlux.core.files import describe
from lowlux.service.service import Service
from lowlux.service.web.app import web_app

STOP_S = 2


def console_address(web: Web) -> str:
    host = f"[{web.host}]" if ":" in web.host else web.host
    return f"http{'s' * bool(web.certificate)}://{host}:{web.port}/"


def listening(web: Web) -> socket.socket:
    family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
    try:
        return socket.create_server((web.host, web.port), family=family)
    except (OSError, TypeError) as error:
        cause = describe(error).partition(" (")[0] if isinstance(error, OSError) else "no such host"
        raise LowluxError(f"the console cannot listen on {web.host}:{web.port}: {cause}") from error


@contextmanager
def serving(service: Service, listener: socket.socket) -> Iterator[None]:
    web = service.site.web
    config = uvicorn.Config(
        web_app(service),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=STOP_S,
        ssl_certfile=web.certificate,
        ssl_keyfile=web.key,
    )
    try:
        config.load()
    except OSError as error:
        raise ConfigError(
            f"web: the certificate or key cannot be used: {describe(error)}"
        ) from None
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(STOP_S + 1)
