"""Lets in only the person who holds the printed token, and only from the desk's own pages."""

import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from memtend.web.rendering import refusal

LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"]
_HOW_TO_ENTER = "Open the link that memtend ui printed when it started, or paste its token."
_REFUSED = "That token was not accepted. The desk makes a new one each time it starts."
_RESTARTED = "The desk was restarted, and has a new token."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, token: str) -> None:
        self._token = token
        # The cookie holds a secret of its own, so the token is sent once and no more.
        self._session = secrets.token_urlsafe(32)
        self.page_key = secrets.token_urlsafe(32)
        """Written into each page, and required on every write. Another site cannot read it."""

    async def __call__(self, request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        public = request.scope["path"].startswith("/static/")
        response = (None if public else self._objection(request)) or await proceed(request)
        # What is erased must not live on in the browser's cache.
        response.headers.update(_HEADERS | {"Cache-Control": "no-cache" if public else "no-store"})
        return response

    def _objection(self, request: Request) -> Response | None:
        # Browsers share cookies between ports, and two desks may be open.
        cookie = f"memtend-{request.url.port}"
        token = request.query_params.get("token", "").strip().rpartition("token=")[2]  # the whole link may be pasted
        if request.method == "GET" and _same(token, self._token):
            query = request.url.remove_query_params("token").query
            path = quote("/" + request.scope["path"].lstrip("/"))
            response = RedirectResponse(f"{path}?{query}" if query else path, 303)
            response.set_cookie(cookie, self._session, httponly=True, samesite="lax")
            return response
        if not _same(request.cookies.get(cookie, ""), self._session):
            why = _REFUSED if token else _RESTARTED if cookie in request.cookies else ""
            return refusal(request, 401, _HOW_TO_ENTER, alert=why)
        if request.method not in ("GET", "HEAD") and not self._from_own_page(request):
            return refusal(request, 403, "This request did not come from the desk's own page. Reload and try again.")
        return None

    def _from_own_page(self, request: Request) -> bool:
        own = f"{request.url.scheme}://{request.url.netloc}"
        return request.headers.get("origin", own) == own and _same(request.headers.get("x-page-key", ""), self.page_key)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
