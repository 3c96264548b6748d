"""The API for events: history, pictures, exports, and what operators do with them."""

import time
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request
from starlette.responses import FileResponse, Response

from lowlux.core.event import AlarmKind
from lowlux.service.alarm import CONDITIONS, Alarm, Record
from lowlux.service.service import Service
from lowlux.service.store.alarms import Search
from lowlux.service.web.export import false_alarm_table, history_table

MAX_PAGE = 1000


class Shown(Record):
    """An event, with what there is to see of it. `silenced` is whether its kind is so now."""

    has_snapshot: bool
    has_clip: bool
    silenced: bool


def shown(service: Service, alarm: Alarm) -> Shown:
    may_show = service.may_show(alarm)
    return Shown(
        **vars(alarm.record()),
        has_snapshot=may_show and service.media.has_snapshot(alarm.id),
        has_clip=may_show and service.media.clip(alarm.id) is not None,
        silenced=service.controls.is_silenced(alarm),
    )


def _unix(at: datetime | None) -> float | None:
    return None if at is None else at.replace(tzinfo=at.tzinfo or UTC).timestamp()


def _search(
    camera: str | None = None,
    kind: AlarmKind | None = None,
    since: Annotated[datetime | None, Query(description="UTC unless it says otherwise")] = None,
    until: datetime | None = None,
    false_alarm: bool | None = None,
) -> Search:
    first, last = map(_unix, (since, until))
    return Search(camera, kind, first, last, false_alarm)


def _download(table: str, name: str) -> Response:
    # With the mark by which spreadsheets know UTF-8.
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(table.encode("utf-8-sig"), headers=headers, media_type="text/csv")


Searched = Annotated[Search, Depends(_search)]


def event_routes(service: Service) -> APIRouter:
    router, desk = APIRouter(tags=["events"]), service.desk

    def found(id: str) -> Alarm:
        """Files are named by what the store says, never by what was asked for."""
        if (alarm := desk.alarms.get(id)) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND, "there is no such event")
        return alarm

    @router.get("/events")
    def history(
        search: Searched,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> list[Shown]:
        """The newest first."""
        return [shown(service, alarm) for alarm in desk.alarms.search(search, limit, offset)]

    @router.get("/events.csv", response_class=Response)
    def history_as_csv(search: Searched) -> Response:
        return _download(history_table(desk.alarms.search(search)), "events.csv")

    @router.get("/false-alarms.csv", response_class=Response)
    def false_alarms() -> Response:
        """Their clips, as rows for `lowlux train actions`."""
        marked = desk.alarms.search(Search(false_alarm=True))
        depth = {name for name, camera in service.site.cameras.items() if camera.is_depth}
        usable = (a for a in marked if service.may_show(a) and a.camera not in depth)
        clips = {alarm: service.media.clip(alarm.id) for alarm in usable}
        return _download(false_alarm_table(clips, service.site.data_dir), "false-alarms.csv")

    @router.get("/events/{id}")
    def event(id: str) -> Shown:
        return shown(service, found(id))

    @router.get("/events/{id}/snapshot.jpg", response_class=Response)
    def snapshot(id: str) -> Response:
        if (jpeg := service.snapshot(id)) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND, "it has no snapshot")
        return Response(jpeg, media_type="image/jpeg")

    @router.get("/events/{id}/clip.mp4", response_class=Response)
    def clip(id: str) -> Response:
        path = service.media.clip((alarm := found(id)).id)
        if path is None or not service.may_show(alarm):
            raise HTTPException(HTTPStatus.NOT_FOUND, "it has no clip")
        return FileResponse(path, media_type="video/mp4")

    @router.post("/events/{id}/acknowledge")
    def acknowledge(id: str, request: Request) -> Shown:
        """Stops its reminders and its escalation. It stays open for as long as it lasts."""
        desk.acknowledge([found(id).id], request.state.user)
        return event(id)

    @router.post("/acknowledge", status_code=HTTPStatus.NO_CONTENT)
    def acknowledge_several(ids: Annotated[list[UUID], Body(embed=True)], request: Request) -> None:
        """By id, so that an alarm that has only just come is not swept along unseen."""
        desk.acknowledge(map(str, ids), request.state.user)

    @router.post("/events/{id}/close")
    def close(id: str, request: Request) -> Shown:
        """Acknowledges it and ends it. A fault is not closed: it ends when it is mended."""
        if found(id).kind in CONDITIONS:
            raise HTTPException(HTTPStatus.CONFLICT, "a fault ends when it is mended")
        service.linker.close(id, request.state.user, time.time())
        return event(id)

    @router.put("/events/{id}/false-alarm")
    def mark(id: str, false_alarm: Annotated[bool, Body(embed=True)]) -> Shown:
        desk.mark_false(found(id).id, false_alarm)
        return event(id)

    return router
