"""The web app: its routes, its files and its errors."""

from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from lowlux.core.errors import ConfigError
from lowlux.service.service import Service
from lowlux.service.web.cameras import camera_routes
from lowlux.service.web.events import event_routes
from lowlux.service.web.guard import Guard
from lowlux.service.web.metrics import registry_of
from lowlux.service.web.signing_in import cookie_name, session_routes, sign_in_page
from lowlux.service.web.state import state_routes

MAX_PROBLEMS = 5


def web_app(service: Service) -> ASGIApp:
    # FastAPI's own pages of docs would load scripts from elsewhere.
    app = FastAPI(
        title="lowlux",
        version=version("lowlux"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    described_login = [Security(HTTPBearer(auto_error=False))]
    for routes in (state_routes, event_routes, camera_routes):
        app.include_router(routes(service), prefix="/api", dependencies=described_login)
    app.include_router(session_routes(service.access, service.site.web))
    registry = registry_of(service)

    @app.api_route("/healthz", methods=["GET", "HEAD"], include_in_schema=False)
    def health() -> Response:
        if service.upkeep.is_analysing:
            return JSONResponse({"status": "ok"})
        return JSONResponse({"status": "no frames are analysed"}, HTTPStatus.SERVICE_UNAVAILABLE)

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        problems = (
            f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()[:MAX_PROBLEMS]
        )
        detail = "; ".join(problems).encode(errors="replace").decode()
        return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)

    @app.exception_handler(ConfigError)
    def not_saved(_: Request, error: ConfigError) -> Response:
        return JSONResponse({"detail": str(error)}, HTTPStatus.CONFLICT)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return Guard(app, service.access, cookie_name(service.site.web), sign_in_page)
