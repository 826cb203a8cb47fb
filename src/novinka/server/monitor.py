"""What the server tells its operator: metrics, and a log that names no reader, article or key."""

import logging
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from novinka.api.board import BUCKETS, Series
from novinka.api.service import Service

logger = logging.getLogger(__name__)

SLOW = 1.0  # seconds
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class Monitor:
    """Each worker counts on the board, so whichever is asked gives the figures of the whole server."""

    def __init__(self, service: Service, worker: int = 0) -> None:
        self._service, self._log_all = service, service.settings.access_log
        self._tallies = service.board.tallies[: service.settings.workers]
        self._tally = self._tallies[worker]
        self._series = {series.labels.decode(): series for series in self._tally.series[: self._tally.used]}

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

            self._tally.in_flight += 1
            try:
                return await app(scope, receive, send_and_note)
            finally:
                self._tally.in_flight -= 1
                self._note(scope["method"], scope.get("path_template", "other"), status, time.perf_counter() - started)

        return answer

    def collect(self) -> Iterator[Metric]:
        service, size = self._service, self._service.engine.size()
        for name, about, value in (
            ("requests_in_flight", "Requests being answered", sum(tally.in_flight for tally in self._tallies)),
            ("workers", "Workers that take requests", sum(tally.pid > 0 for tally in self._tallies)),
            ("worker_restarts", "Restarts of workers", service.board.worker_restarts),
            ("background_restarts", "Restarts of the background process", service.board.background_restarts),
            ("store_up", "Whether the store can be read", not service.trouble),
            ("articles", "Articles in the store", size.articles),
            ("log_position", "Facts written so far", size.facts),
        ):
            yield GaugeMetricFamily(f"novinka_{name}", about, value)
        yield self._requests()
        yield from self._processes()

    def _note(self, method: str, route: str, status: int, seconds: float) -> None:
        labels = f"{method if method in _METHODS else 'other'} {route} {status}"  # callers must not invent labels
        series = self._series.get(labels) or self._new_series(labels)
        series.counts[bisect_left(BUCKETS, seconds)] += 1
        series.seconds += seconds
        if self._log_all or seconds >= SLOW or (status >= 400 and status not in (404, 429)):
            level = logging.WARNING if status >= 500 or seconds >= SLOW else logging.INFO
            logger.log(level, "%s in %.1f ms", labels, 1000 * seconds)

    def _new_series(self, labels: str) -> Series:
        series: Series = self._tally.series[self._tally.used]
        series.labels, self._series[labels] = labels.encode(), series
        self._tally.used += 1
        return series

    def _requests(self) -> Metric:
        totals = defaultdict[str, Any](float)
        for tally in self._tallies:
            for series in tally.series[: tally.used]:
                totals[series.labels.decode()] += np.array([series.seconds, *series.counts])
        family = HistogramMetricFamily(
            "novinka_request_seconds", "Time to answer a request", labels=["method", "route", "status"]
        )
        for labels, (seconds, *counts) in sorted(totals.items()):
            buckets = list(zip(map(floatToGoString, BUCKETS), accumulate(counts), strict=True))
            family.add_metric(labels.split(" "), buckets, seconds)
        return family

    def _processes(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for worker, tally in enumerate(self._tallies, 1):
            for found in ProcessCollector(pid=tally.pid.__int__, registry=None).collect():
                family = families.setdefault(found.name, Metric(found.name, found.documentation, found.type))
                family.samples += [sample._replace(labels={"worker": str(worker)}) for sample in found.samples]
        yield from families.values()
