"""Puts the application together."""

from functools import partial
from typing import Any

import msgspec
from litestar import Litestar, Request, Response, get
from litestar.datastructures import State
from litestar.exceptions import NotFoundException
from litestar.types import ASGIApp, Receive, Scope, Send
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from novinka.api import pages, problems
from novinka.api.call import Call
from novinka.api.cors import with_cors
from novinka.api.endpoint import endpoint
from novinka.api.router import guarded
from novinka.api.service import Service
from novinka.apps.router import apps
from novinka.server.monitor import Monitor
from novinka.web.route import not_found
from novinka.web.router import reader
from novinka.web.site import Site

_READS_NO_STATE = ("/health", "/v1/events")  # a write catches up by itself


class Health(msgspec.Struct):
    status: str


def create_app(service: Service, monitor: Monitor) -> ASGIApp:
    """Serve it within `service.running()`."""
    site = Site(service.settings)
    app = Litestar(
        [guarded(metrics), pages.public(), health, reader(site), apps()],
        state=State({"service": service, "monitor": monitor}),
        exception_handlers={Exception: problems.answer, NotFoundException: partial(not_found, site)},
        openapi_config=pages.openapi_config(),
        logging_config=None,
    )
    return monitor.watching(_caught_up(with_cors(app, service), service))


def _caught_up(app: ASGIApp, service: Service) -> ASGIApp:
    """A request sees every write that was acknowledged before it, whichever worker or host took that."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        await service.catch_up(log=scope["path"] not in _READS_NO_STATE)
        await app(scope, receive, send)

    return answer


@get("/health", tags=["Operation"], summary="Whether the server can use its store. Needs no key")
async def health(request: Request[Any, Any, Any]) -> Response[Health]:
    if request.app.state.service.trouble:
        return Response(Health("the store cannot be read; see the server's log"), status_code=503)
    return Response(Health("ok"))


@endpoint("GET", "/metrics", media_type="text/plain", tags=["Operation"])
async def metrics(request: Call) -> Response[bytes]:
    """Metrics, for Prometheus"""
    text = await request.service.slow(generate_latest, request.app.state.monitor)
    return Response(text, media_type=CONTENT_TYPE_LATEST.removesuffix("; charset=utf-8"))
