"""The sign-in page, which needs no other file, and the session cookie."""

import base64
import hashlib
import html
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, RedirectResponse, Response

from lowlux.config.site import Web
from lowlux.service.access import Access, ThrottledError
from lowlux.service.web.guard import POLICY

PAGE = Path(__file__).with_name("sign-in.html").read_text(encoding="utf-8")
STYLE = PAGE.partition("<style>")[2].partition("</style>")[0]
STYLE_HASH = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
COOKIE_S = 400 * 86_400  # the most that browsers allow; the session itself lapses when unused


def cookie_name(web: Web) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"lowlux-{web.port}"


def sign_in_page(problem: str = "", status: int = HTTPStatus.UNAUTHORIZED) -> Response:
    policy = {"content-security-policy": f"{POLICY}; style-src 'sha256-{STYLE_HASH}'"}
    return HTMLResponse(PAGE.replace("{problem}", html.escape(problem)), status, policy)


def session_routes(access: Access, web: Web) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    cookie, secure = cookie_name(web), bool(web.certificate or web.behind_proxy)

    @router.post("/login")
    async def sign_in(request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        try:
            session = await run_in_threadpool(
                access.sign_in, form.get("name", ""), form.get("password", "")
            )
        except ThrottledError as error:
            page = sign_in_page(str(error), HTTPStatus.TOO_MANY_REQUESTS)
            page.headers["retry-after"] = str(error.wait_s)
            return page
        if session is None:
            return sign_in_page("That name and password do not match.")
        response = RedirectResponse("./", HTTPStatus.SEE_OTHER)
        # Lax, so that a link in a notice opens the console signed in. The guard does the rest.
        response.set_cookie(cookie, session, COOKIE_S, secure=secure, httponly=True, samesite="lax")
        return response

    @router.post("/logout")
    def sign_out(request: Request) -> Response:
        access.sign_out(request.cookies.get(cookie, ""))
        response = RedirectResponse("./", HTTPStatus.SEE_OTHER)
        response.delete_cookie(cookie)
        return response

    return router
