"""The whole site at a glance, for a caller that waits for news."""

import asyncio
import time
from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from lowlux.config.schema import Zone
from lowlux.service.alarm import URGENT, utc
from lowlux.service.cameras.watcher import Health
from lowlux.service.service import Service
from lowlux.service.web.events import Shown, shown

LONGEST_WAIT_S, LOOK_EVERY_S = 2.0, 0.03
MAX_UNACKNOWLEDGED = 100


class CameraState(BaseModel):
    name: str
    room: str | None
    privacy: bool
    health: Health
    zones: dict[str, Zone]
    armed: dict[str, bool]
    silenced_until: dict[str, datetime | None]


class DestinationState(BaseModel):
    name: str
    trouble: str | None
    waiting: int


class State(BaseModel):
    """`alarms` are all that are open, and up to 100 others of the `unacknowledged`."""

    version: int
    user: str
    alarms: list[Shown]
    unacknowledged: int
    cameras: list[CameraState]
    destinations: list[DestinationState]


def state_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["state"])

    @router.get("/state")
    async def state(request: Request, after: int | None = None) -> State:
        """Given the `version` that the caller has, it waits up to 2 s for another."""
        until = time.monotonic() + LONGEST_WAIT_S
        while service.desk.version == after and time.monotonic() < until:
            await asyncio.sleep(LOOK_EVERY_S)
        return await run_in_threadpool(_state, service, request.state.user)

    return router


def _state(service: Service, user: str) -> State:
    version, store, waiting = service.desk.version, service.desk.alarms, service.outbox.waiting()
    alarms = {a.id: a for a in (*store.unacknowledged(MAX_UNACKNOWLEDGED), *store.open())}
    ordered = sorted(
        alarms.values(),
        key=lambda a: (a.wants_attention, a.kind in URGENT, a.is_open, a.raised_at),
        reverse=True,
    )
    return State(
        version=version,
        user=user,
        alarms=[shown(service, alarm) for alarm in ordered],
        unacknowledged=store.count_unacknowledged(),
        cameras=[_camera(service, name) for name in service.watchers],
        destinations=[
            DestinationState(name=name, trouble=courier.trouble, waiting=waiting.get(name, 0))
            for name, courier in service.couriers.items()
        ],
    )


def _camera(service: Service, name: str) -> CameraState:
    watcher, controls = service.watchers[name], service.controls
    return CameraState(
        name=name,
        room=watcher.camera.room,
        privacy=watcher.camera.privacy,
        health=watcher.health(),
        zones=dict(controls.zones[name]),
        armed=controls.armed(name),
        silenced_until={kind: utc(until) for kind, until in controls.silences(name).items()},
    )
