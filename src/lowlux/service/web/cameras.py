"""The API for cameras. Their names go in the query or the body, since they may hold a slash."""

import logging
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from lowlux.config.schema import MAX_ZONES, Zone
from lowlux.config.section import Name
from lowlux.core.event import Kind
from lowlux.service.cameras.crew import Watched
from lowlux.service.service import Service

log = logging.getLogger(__name__)

LONGEST_SILENCE_S = 7 * 86_400


class Zones(BaseModel):
    camera: str
    zones: dict[Name, Zone] = Field(max_length=MAX_ZONES)


class Arming(BaseModel):
    camera: str
    zone: str
    armed: bool


class Silence(BaseModel):
    camera: str
    kind: Kind
    seconds: float = Field(ge=0, le=LONGEST_SILENCE_S, description="0 ends it")


def camera_routes(service: Service) -> APIRouter:
    router, controls = APIRouter(tags=["cameras"]), service.controls

    def found(camera: str) -> Watched:
        if camera not in service.watchers:
            raise HTTPException(HTTPStatus.NOT_FOUND, "there is no such camera")
        return service.watchers[camera]

    @router.get("/picture.jpg", response_class=Response)
    def picture(camera: str, plain: bool = False) -> Response:
        """The latest analysed frame, with zones and skeletons unless it is `plain`."""
        if (jpeg := found(camera).picture(plain=plain)) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND, "it has sent no picture yet")
        return Response(jpeg, media_type="image/jpeg")

    @router.put("/zones", status_code=HTTPStatus.NO_CONTENT)
    def save_zones(change: Zones, request: Request) -> None:
        """Replaces all of a camera's zones, in the config file and in force."""
        service.redraw(found(change.camera).name, change.zones)
        log.info("%s: %s saved its zones", change.camera, request.state.user)

    @router.put("/arming", status_code=HTTPStatus.NO_CONTENT)
    def arm(change: Arming, request: Request) -> None:
        """It holds until the zone's schedule next changes."""
        if change.zone not in controls.armed(found(change.camera).name):
            raise HTTPException(HTTPStatus.NOT_FOUND, "it has no restricted zone of that name")
        controls.arm(change.camera, change.zone, change.armed)
        verb = "armed" if change.armed else "disarmed"
        log.info("%s: %s %s %s", change.camera, request.state.user, verb, change.zone)
        service.desk.changed()

    @router.put("/silence", status_code=HTTPStatus.NO_CONTENT)
    def silence(change: Silence, request: Request) -> None:
        """Such events are still recorded. One that is open when the silence ends is sent then."""
        user = request.state.user
        controls.silence(found(change.camera).name, change.kind, change.seconds, user)
        log.info("%s: %s silenced %s for %.0f s", change.camera, user, change.kind, change.seconds)
        service.desk.changed()

    return router
