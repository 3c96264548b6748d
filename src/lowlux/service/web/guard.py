"""What every request passes first. A route that is added later cannot forget to ask for a login."""

from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lowlux.service.access import Access

MAX_BODY_BYTES = 4 * 10**6  # 100 zones of 1,000 points are 2 MB
MAX_LOGIN_BYTES = 20_000
OPEN = {("GET", "/healthz"), ("HEAD", "/healthz"), ("POST", "/login")}
POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'"
HEADERS = {
    "content-security-policy": f"{POLICY}; form-action 'self'",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def _refusal(status: HTTPStatus, detail: str) -> Response:
    asks = {"www-authenticate": "Bearer"} if status is HTTPStatus.UNAUTHORIZED else None
    return JSONResponse({"detail": detail}, status, asks)


def _is_cross_site(request: Request) -> bool:
    """Another port of this host counts too, though cookies take it for the same site."""
    if request.method == "GET" and request.url.path == "/":
        return False  # a link to the console
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


class Guard:
    """It leaves the caller's name in `request.state.user`."""

    def __init__(
        self, app: ASGIApp, access: Access, cookie: str, sign_in_page: Callable[[], Response]
    ) -> None:
        self._app, self._access, self._cookie, self._sign_in_page = (
            app,
            access,
            cookie,
            sign_in_page,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = await run_in_threadpool(self._refuse, Request(scope))
        await (refusal or self._app)(scope, receive, with_headers)

    def _refuse(self, request: Request) -> Response | None:
        if _is_cross_site(request):
            return _refusal(HTTPStatus.FORBIDDEN, "requests from other sites are refused")
        is_open = (request.method, request.scope["path"]) in OPEN
        request.state.user = self._caller(request)
        if request.state.user is None and not is_open:
            if request.scope["path"] == "/":
                return self._sign_in_page()
            return _refusal(HTTPStatus.UNAUTHORIZED, "sign in, or send a token as a Bearer")
        if "transfer-encoding" in request.headers:
            return _refusal(HTTPStatus.LENGTH_REQUIRED, "say the body's length")
        limit = MAX_LOGIN_BYTES if is_open else MAX_BODY_BYTES
        if int(request.headers.get("content-length", 0)) > limit:
            return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {limit:,} bytes")
        return None

    def _caller(self, request: Request) -> str | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._access.holder_of(token.strip())
        session = request.cookies.get(self._cookie)
        return self._access.user_of(session) if session else None
