"""How the news changed from day to day. The fits take seconds, so the page never waits for them."""

import threading
import time
from concurrent.futures import Future, wait
from datetime import timedelta
from typing import NamedTuple
from weakref import WeakKeyDictionary

from novinka.api.service import Service
from novinka.model.topics import Dynamics
from novinka.reports import dynamics as report
from novinka.web.route import route
from novinka.web.visit import Answer, Visit, download

STORYLINES = 25
PATIENCE = 0.02  # seconds
SETTLES_FOR, LASTS_FOR = 60, 3_600  # seconds: a study is kept this long as articles arrive, and as none do


class _Study(NamedTuple):
    asked: object
    articles: int
    started: float
    found: Future[Dynamics]


_studies = WeakKeyDictionary[Service, dict[str, _Study]]()  # each account's last
_lock = threading.Lock()


@route("GET", "/dynamics")
def dynamics(visit: Visit) -> Answer:
    study = _study(visit)
    if not wait([study], PATIENCE).done:
        return visit.page("dynamics.html", found=None)
    found = study.result()
    return visit.page(
        "dynamics.html",
        found=found,
        findings=report.findings(found),
        storylines=found.storylines[:STORYLINES],
        before=found.start - timedelta(1) if found.topics and found.start.toordinal() > 1 else None,
    )


@route("GET", "/export-dynamics")
def export_dynamics(visit: Visit) -> Answer:
    return download(report.render(_study(visit).result()).encode(), "novinka-dynamics.html", "text/html")


def _study(visit: Visit) -> Future[Dynamics]:
    engine, end, now = visit.engine, visit.get("end") or None, time.monotonic()
    feeds = [feed.id for feed in engine.feeds(owner=visit.account.name)]
    asked, articles = (end, visit.account.created, feeds, engine.rules()), engine.size().articles
    with _lock:
        studies = _studies.setdefault(visit.service, {})
        last = studies.get(visit.account.name)
        if last and last.asked == asked and not last.found.done():
            return last.found
        if (
            last
            and last.asked == asked
            and now - last.started < (LASTS_FOR if last.articles == articles else SETTLES_FOR)
        ):
            if last.found.exception():
                return studies.pop(visit.account.name).found
            if not engine.unknown([article.id for topic in last.found.result().topics for article in topic.articles]):
                return last.found
        studies[visit.account.name] = last = _Study(
            asked, articles, now, visit.in_background(lambda: engine.dynamics(end=end))
        )
        return last.found
