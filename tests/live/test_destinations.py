"""MQTT's states and commands with a real broker, and e-mail with a real mail server."""

import email
import email.policy
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from support.crashes import to
from support.desks import Office
from support.servers import HOST, Subscriber, broker, free_port, until

from lowlux.service.delivery.bridge import Bridge
from lowlux.service.delivery.broker import Broker
from lowlux.service.delivery.courier import Courier
from lowlux.service.delivery.people import People

SENSOR = "lowlux/cameras/hall/fall"


@pytest.fixture
def mqtt(tmp_path, hook):
    with broker(tmp_path) as mosquitto, Subscriber(mosquitto.port) as subscriber:
        subscriber.notify = {"mqtt": to(hook, mosquitto)["mqtt"]}
        yield subscriber


@contextmanager
def bridged(office, private=()):
    client, states = Broker(office.site.notify.mqtt), dict.fromkeys(office.site.cameras, "ok")
    bridge = Bridge(client, office.desk, office.linker, office.controls, lambda: states, private)
    client.start()
    try:
        until(lambda: client.trouble is None)
        bridge.refresh()
        yield bridge
    finally:
        client.stop()


def test_a_second_fall_trips_the_sensor_again_and_only_what_is_no_fault_closes(tmp_path, mqtt):
    office, states = Office(tmp_path, notify=mqtt.notify), []
    mqtt.client.message_callback_add(SENSOR, lambda _, __, message: states.append(message.payload))
    with bridged(office) as bridge:
        ids = [office.raise_alarm("camera_blind", cause="offline")]
        for _ in range(2):
            ids.append(office.raise_alarm())
            bridge.refresh()
        until(lambda: len(states) == 4)
        for id in ids:
            mqtt.client.publish("lowlux/close", id, 1)
        until(lambda: bridge.refresh() or len(states) == 5)
    assert states == [b"OFF", b"ON", b"OFF", b"ON", b"OFF"]
    assert [alarm.closed_by for alarm in office.alarms] == [None, "mqtt", "mqtt"]


def test_home_assistant_loses_a_camera_that_has_left_the_config(tmp_path, mqtt):
    def is_known(camera):
        return any(f'"lowlux {camera}"'.encode() in each for each in list(mqtt.latest.values()))

    with bridged(Office(tmp_path, cameras={"hall": {}, "attic": {}}, notify=mqtt.notify)):
        until(lambda: is_known("attic") and is_known("hall"))
    with bridged(Office(tmp_path, notify=mqtt.notify)) as bridge:
        until(lambda: bridge.refresh() or not is_known("attic"))
    assert is_known("hall")


def test_the_broker_loses_the_picture_of_a_camera_that_has_become_private(tmp_path, mqtt):
    topics = {name: f"lowlux/cameras/{name}/snapshot" for name in ("hall", "bath", "gone")}
    for topic in topics.values():
        mqtt.client.publish(topic, b"jpeg", 1, retain=True).wait_for_publish()
    mqtt.notify["mqtt"]["pictures"] = True
    office = Office(tmp_path, cameras={"hall": {}, "bath": {}}, notify=mqtt.notify)
    with bridged(office, ["bath"]) as bridge:
        is_cleared = lambda name: mqtt.latest.get(topics[name]) == b""  # noqa: E731
        until(lambda: bridge.refresh() or (is_cleared("bath") and is_cleared("gone")))
    assert mqtt.latest[topics["hall"]] == b"jpeg"


@pytest.fixture
def mail():
    """A mail server that knows no `typo`."""
    inbox = SimpleNamespace(mails=[])

    async def receive(_, __, envelope):
        if "typo" in envelope.rcpt_tos[0]:
            return "550 No such user"
        inbox.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=receive), HOST, free_port())
    server.start()
    inbox.url = f"mailto://{HOST}:{server.port}?from=lowlux@example.com&to=carer@example.com"
    yield inbox
    server.stop()


def test_a_mistyped_recipient_neither_floods_nor_blocks_the_other(tmp_path, mail):
    office = Office(tmp_path)
    courier = Courier("phone", People(f"{mail.url},typo@example.com", None), office.outbox, None)
    office.raise_alarm()
    until(lambda: courier.step() or not office.outbox.waiting().get("phone"))
    courier.step()
    assert [each["to"] for each in mail.mails] == ["carer@example.com"]
    assert courier.trouble == "one of its recipients is refused"


def test_an_email_has_the_words_and_the_picture_and_a_name_adds_no_header(tmp_path, mail):
    name = "hall\r\nBcc: eve@example.com"
    office = Office(tmp_path, cameras={name: {}})
    office.raise_alarm(camera=name)
    People(mail.url, None).send(*office.batches("phone"), b"\xff\xd8 a picture")
    (sent,) = mail.mails
    assert (sent["subject"], sent["bcc"]) == ("Fall (hall Bcc: eve@example.com)", None)
    assert "a reason" in sent.get_body().get_content()
    assert [part.get_content() for part in sent.iter_attachments()] == [b"\xff\xd8 a picture"]
