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
from lowlux.service.delivery.people import People

SENSOR = "lowlux/cameras/hall/fall"


@pytest.fixture
def mqtt(tmp_path, hook):
    with broker(tmp_path) as mosquitto, Subscriber(mosquitto.port) as subscriber:
        subscriber.notify = {"mqtt": to(hook, mosquitto)["mqtt"]}
        yield subscriber


@contextmanager
def bridged(office):
    client, states = Broker(office.site.notify.mqtt), dict.fromkeys(office.site.cameras, "ok")
    bridge = Bridge(client, office.desk, office.linker, office.controls, lambda: states)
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


def test_an_email_has_the_words_and_the_picture_and_a_name_adds_no_header(tmp_path):
    name, mails = "hall\r\nBcc: eve@example.com", []
    office = Office(tmp_path, cameras={name: {}})
    office.raise_alarm(camera=name)

    async def receive(_, __, envelope):
        mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=receive), HOST, free_port())
    server.start()
    try:
        url = f"mailto://{HOST}:{server.port}?from=lowlux@example.com&to=carer@example.com"
        People(url, None).send(*office.batches("phone"), b"\xff\xd8 a picture")
    finally:
        server.stop()
    (mail,) = mails
    assert (mail["subject"], mail["bcc"]) == ("Fall (hall Bcc: eve@example.com)", None)
    assert "a reason" in mail.get_body().get_content()
    assert [part.get_content() for part in mail.iter_attachments()] == [b"\xff\xd8 a picture"]
