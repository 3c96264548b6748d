"""The connection to an MQTT broker: messages out, retained states, and commands in."""

import contextlib
import logging
import ssl
import sys
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from lowlux.config import site
from lowlux.core.errors import ConfigError
from lowlux.service.alarm import Message
from lowlux.service.delivery.destination import TIMEOUT_S, DeliveryError, Destination, in_words
from lowlux.service.delivery.topics import Topics

log = logging.getLogger(__name__)

KEEPALIVE_S, LAST_RETRY_S = 15, 5
MAX_COMMAND_BYTES = 200
COMMANDS = "acknowledge", "close", "cameras/+/acknowledge", "cameras/+/zones/+/armed/set"


class Broker(Destination):
    """It connects in the background, and again for ever.

    Attributes:
        on_command: Gets the topic and the text of each command.
        on_connect: Called whenever sending has become possible.
        lasting: The snapshot topics that keep their picture from before this start.
    """

    def __init__(self, settings: site.Broker) -> None:
        self.settings, self.topics = settings, Topics(settings.prefix, settings.discovery_prefix)
        self.on_command: Callable[[str, str], None] | None = None
        self.on_connect: Callable[[], None] = lambda: None
        self.lasting: set[str] = set()
        self.trouble = "not connected yet"
        self._retained = self.topics.all_discovery, self.topics.all_snapshots
        self._shown: dict[str, str] = {}
        self._pictured: str | None = None
        self._lock = threading.Lock()
        self._uses_tls = settings.tls or settings.ca_file is not None
        self._client = client = mqtt.Client(
            CallbackAPIVersion.VERSION2, f"lowlux-{uuid.uuid4().hex[:12]}"
        )
        password = settings.password.get_secret_value() if settings.password else None
        client.username_pw_set(settings.username, password)
        try:
            if self._uses_tls:
                client.tls_set_context(ssl.create_default_context(cafile=settings.ca_file))
            port = settings.port or (8883 if self._uses_tls else 1883)
            settings.host.encode("idna")
            client.connect_async(settings.host, port, KEEPALIVE_S)
        except OSError as error:
            raise ConfigError(f"{settings.ca_file} is no readable certificate") from error
        except ValueError:
            raise ConfigError("its host is not a host's name") from None
        client.reconnect_delay_set(1, LAST_RETRY_S)
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        client.on_connect_fail, client.on_message = self._failed, self._received

    def start(self) -> None:
        """Without `on_command` it only sends, and leaves a running service's status alone."""
        if self.on_command:
            self._client.will_set(self.topics.site("status"), "offline", qos=1, retain=True)
        self._client.loop_start()

    def stop(self) -> None:
        with contextlib.suppress(DeliveryError):
            if self.on_command:
                self._publish(self.topics.site("status"), "offline", retain=True)
        self._client.disconnect()

    def send(self, messages: Sequence[Message], picture: bytes | None) -> None:
        (message,) = messages
        is_new = message.state == "raised" and message.message_id != self._pictured
        if picture and message.camera and is_new and not self.trouble:
            # Not waited for or tried again, since a broker may drop a client over a large one.
            self._pictured, topic = (
                message.message_id,
                self.topics.camera(message.camera, "snapshot"),
            )
            self._client.publish(topic, picture, retain=True)
        self._publish(self.topics.site("events"), message.model_dump_json())

    def show(self, retained: Mapping[str, str]) -> None:
        """Publishes what differs from the last time, and clears what is gone."""
        with self._lock:
            if self.trouble:
                return
            for topic, payload in (dict.fromkeys(self._shown, "") | dict(retained)).items():
                if self._shown.get(topic) != payload:
                    self._client.publish(topic, payload, qos=1, retain=True)
            self._shown = dict(retained)

    def _publish(self, topic: str, payload: str, *, retain: bool = False) -> None:
        if trouble := self.trouble:
            raise DeliveryError(trouble)
        sent = self._client.publish(topic, payload, qos=1, retain=retain)
        with contextlib.suppress(RuntimeError, ValueError):
            sent.wait_for_publish(TIMEOUT_S)
            if sent.is_published():
                return
        raise DeliveryError("the broker did not confirm the message")

    def _connected(self, client: mqtt.Client, _: Any, __: Any, code: ReasonCode, ___: Any) -> None:
        if code.is_failure:
            self.trouble = f"the broker refused the connection: {str(code).lower()}"
            return
        with self._lock:
            self._shown, self.trouble = {}, None  # a broker that restarted may have lost it all
        if self.on_command:
            topics = [*map(self.topics.site, COMMANDS), *self._retained]
            client.subscribe([(topic, 1) for topic in topics])
        self.on_connect()

    def _disconnected(self, *_: Any) -> None:
        self.trouble = self.trouble or "the connection was lost"

    def _failed(self, *_: Any) -> None:
        self.trouble = in_words(sys.exception())

    def _received(self, _: mqtt.Client, __: Any, message: mqtt.MQTTMessage) -> None:
        try:
            if any(mqtt.topic_matches_sub(each, message.topic) for each in self._retained):
                if message.retain and message.payload and message.topic not in self.lasting:
                    with self._lock:  # so that `show` clears it, if it is no longer to be there
                        self._shown.setdefault(message.topic, "left over")
            # A retained command is an old one, and must not disarm a zone at every start.
            elif self.on_command and not message.retain:
                text = message.payload[:MAX_COMMAND_BYTES].decode(errors="replace")
                self.on_command(message.topic, text.strip())
        except Exception:  # or the client's thread would end
            log.exception("An MQTT command failed")
