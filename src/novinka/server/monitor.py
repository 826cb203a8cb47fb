"""What the server tells its operator: metrics, and a log that names no reader, article or key."""

import logging
import time
from collections.abc import Callable

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

from novinka.api.service import Service

logger = logging.getLogger(__name__)

SLOW = 1.0  # seconds
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class Monitor:
    def __init__(self, service: Service, restarts: Callable[[], int] = lambda: 0) -> None:
        self._log_all, self._in_flight = service.settings.access_log, 0
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        labels = ["method", "route", "status"]
        self._seconds = Histogram(
            "novinka_request_seconds", "Time to answer a request", labels, buckets=_BUCKETS, registry=registry
        )
        for name, about, value in (
            ("requests_in_flight", "Requests being answered", lambda: self._in_flight),
            ("background_restarts", "Restarts of the background process", restarts),
            ("store_up", "Whether the store can be read", lambda: not service.trouble),
            ("articles", "Articles in the store", lambda: service.engine.size().articles),
            ("log_position", "Facts written so far", lambda: service.engine.size().facts),
        ):
            Gauge(f"novinka_{name}", about, registry=registry).set_function(value)

    def watching(self, app: ASGIApp) -> ASGIApp:
        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != ScopeType.HTTP:
                return await app(scope, receive, send)
            started, status = time.perf_counter(), 500

            async def send_and_note(message: Message) -> None:
                nonlocal status
                if message["type"] == "http.response.start":
                    status = message["status"]
                await send(message)

            self._in_flight += 1
            try:
                return await app(scope, receive, send_and_note)
            finally:
                self._in_flight -= 1
                self._note(scope["method"], scope.get("path_template", "other"), status, time.perf_counter() - started)

        return answer

    def _note(self, method: str, route: str, status: int, seconds: float) -> None:
        method = method if method in _METHODS else "other"  # callers must not be able to invent labels
        self._seconds.labels(method, route, status).observe(seconds)
        if self._log_all or seconds >= SLOW or (status >= 400 and status not in (404, 429)):
            level = logging.WARNING if status >= 500 or seconds >= SLOW else logging.INFO
            logger.log(level, "%s %s %d in %.1f ms", method, route, status, 1000 * seconds)
