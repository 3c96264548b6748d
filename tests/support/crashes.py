"""Kills a busy service again and again, and checks what its destinations got."""

import itertools
import time
from collections import Counter
from contextlib import ExitStack

import cv2
import numpy as np

from lowlux.demo.figure import Stance, draw_figure
from lowlux.demo.room import draw_room
from support.live import EVERYWHERE, LiveCamera, Site
from support.servers import (
    BROKER_PASSWORD,
    HOST,
    USER,
    Receiver,
    Subscriber,
    broker,
    found,
    rtsp_server,
    until,
)

HASTY = {"trespass_s": 0.2, "trespass_clear_s": 0.2}
DOOR = {"kind": "restricted", "points": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}


def to(hook, mosquitto):
    login = {"username": USER, "password": BROKER_PASSWORD}
    return {"webhooks": [hook.url], "mqtt": {"host": HOST, "port": mosquitto.port, **login}}


def check_delivery(site, *receivers):
    """Each stored event reached each receiver under one message id, and none got another."""

    def raised(receiver):
        return {(e["id"], e["message_id"]) for e in found(receiver.events, state="raised")}

    def stored():
        pages = (site.get("events", limit=1000, offset=at) for at in itertools.count(0, 1000))
        return [e for page in itertools.takewhile(bool, pages) for e in page if not e["quiet"]]

    for receiver in receivers:
        until(lambda: {e["id"] for e in stored()} == {id for id, _ in raised(receiver)})  # noqa: B023
        assert max(Counter(id for id, _ in raised(receiver)).values()) == 1
    return stored()


def _pacing():
    """Three seconds at 5 fps, from one half of the picture to the other and back."""
    rooms = [draw_room() for _ in range(15)]
    for index, room in enumerate(rooms):
        draw_figure(room, Stance(0.6 * np.cos(2 * np.pi * index / len(rooms)), 4.5, 0.1, 0, 0))
    return [cv2.pyrDown(room).astype(np.uint8) for room in rooms]


def crash(folder, fall, kills, seed=0):
    """In `floor` someone falls and stays down. In `door` they come and go. Returns the events."""
    rng, pacing = np.random.default_rng(seed), _pacing()
    with ExitStack() as stack:
        rtsp, mosquitto = map(stack.enter_context, (rtsp_server(folder), broker(folder)))
        hook, mqtt = map(stack.enter_context, (Receiver(), Subscriber(mosquitto.port)))
        floor = stack.enter_context(LiveCamera(rtsp, "floor", fall[0]))
        door = stack.enter_context(LiveCamera(rtsp, "door", pacing[0], fps=5))
        cameras = {
            "floor": floor.settings
            | {"zones": {"all": EVERYWHERE}, "timers": {"person_down_s": 3}},
            "door": door.settings | {"zones": {"left": DOOR}, "timers": HASTY},
        }
        notify = to(hook, mosquitto) | {"repeat_s": 1}
        site = stack.enter_context(Site(folder, {"cameras": cameras, "notify": notify}))
        site.wait_for_picture("floor")
        floor.play(fall)
        door.play(pacing * 10 * (kills + 5))
        until(lambda: found(hook.events, kind="fall"))
        for _ in range(kills):
            site.kill()
            if rng.random() < 0.2:
                site.launch()  # it is killed while it starts
            else:
                site.start()
            time.sleep(rng.uniform(0, 7))
        site.kill()
        site.start()
        until(lambda: found(hook.events, kind="person_down"), 60)
        events = check_delivery(site, hook, mqtt)
    on_the_floor = sorted((e["kind"], e["ended_at"]) for e in found(events, camera="floor"))
    assert on_the_floor == [("fall", None), ("person_down", None), ("trespass", None)]
    return events
