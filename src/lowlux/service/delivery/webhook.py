"""POSTs each message as JSON, signed as in the Standard Webhooks specification."""

import base64
import binascii
import hmac
import json
import secrets
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import httpx

from lowlux.core.errors import ConfigError
from lowlux.service.alarm import Message
from lowlux.service.delivery.destination import (
    TIMEOUT_S,
    DeliveryError,
    Destination,
    RefusedError,
    in_words,
)

PREFIX = "whsec_"
BUSY = {408, 429, 502, 503, 504}  # these say nothing about the message


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


class Endpoint:
    """An HTTP address. Redirects are not followed: only what was configured is contacted."""

    def __init__(self, url: str) -> None:
        try:
            self._url = httpx.URL(url.strip())
        except httpx.InvalidURL:
            raise ConfigError("its url is not valid; write # as %23 and / as %2F") from None
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise ConfigError("its url should begin with http:// or https://")
        try:
            self._client = httpx.Client(timeout=TIMEOUT_S, headers={"user-agent": "lowlux"})
        except (httpx.InvalidURL, ValueError, ImportError):  # its words may quote a password
            raise ConfigError(
                "the environment's proxy variables cannot be used; "
                "unset a SOCKS all_proxy, and take IPv6 addresses out of no_proxy"
            ) from None

    def call(self, method: str, **request: Any) -> None:
        try:
            with self._client.stream(method, self._url, **request) as response:
                status = response.status_code
        except httpx.HTTPError as error:
            raise DeliveryError(in_words(error)) from None
        if not HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
            raise (DeliveryError if status in BUSY else RefusedError)(f"it answered {status}")


class Webhook(Destination):
    def __init__(self, url: str, secret: str) -> None:
        self._endpoint, self._key = Endpoint(url), secret.encode()
        try:
            if secret.startswith(PREFIX):
                self._key = base64.b64decode(secret.removeprefix(PREFIX) + "==")
        except (binascii.Error, ValueError):
            raise ConfigError(f"its secret should be base64 after {PREFIX}") from None

    def send(self, messages: Sequence[Message], picture: bytes | None) -> None:
        (message,) = messages
        try:
            self._post(message, picture)
        except RefusedError:
            if picture is None:
                raise
            self._post(message, None)  # it may have been too large

    def _post(self, message: Message, picture: bytes | None) -> None:
        attached = {"picture": base64.b64encode(picture).decode()} if picture else {}
        body, now = json.dumps(message.model_dump(mode="json") | attached), str(int(time.time()))
        digest = hmac.digest(self._key, f"{message.message_id}.{now}.{body}".encode(), "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": message.message_id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
        }
        self._endpoint.call("POST", content=body, headers=headers)
