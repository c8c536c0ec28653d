"""Puts the pages, the guard and the static files together."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware

from memtend.agent import MemAgent
from memtend.errors import InputError, MemtendError, NotFoundError
from memtend.web.guard import LOOPBACK_NAMES, Guard
from memtend.web.pages import ROUTERS
from memtend.web.picking import UnknownMemory
from memtend.web.rendering import refusal
from memtend.web.running import Runner
from memtend.web.visit import Desk, Visit
from memtend.web.words import sentence

_MAX_BODY = 4 * 1024 * 1024


def create_app(agent: MemAgent, token: str, reviewer: str = "") -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # and with it the docs pages, which load from a CDN
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=_MAX_BODY,
    )
    guard = Guard(token)
    app.state.desk = Desk(agent, Runner(agent), guard.page_key, reviewer)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.middleware("http")(guard)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK_NAMES, www_redirect=False)
    for kind in (MemtendError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, UnknownMemory) and request.method == "GET":
        return Visit(request).near_misses(error.name)
    if isinstance(error, HTTPException):
        return refusal(
            request, error.status_code, "There is no such page." if error.status_code == 404 else f"{error.detail}."
        )
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return refusal(request, 400, f"{sentence(str(problem['loc'][-1]))}: {problem['msg'].lower()}.")
    if isinstance(error, MemtendError):
        status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 500
        return refusal(request, status, f"{sentence(str(error))}.")
    return refusal(request, 500, f"This failed with {type(error).__name__}. The terminal has the details.")
