"""An engine's own experiments: answering a request through one, and reporting on one."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from novinka.engine import Engine
from novinka.evaluation.experiments.lists import serve
from novinka.evaluation.experiments.verdict import Report, report
from novinka.model import Pick, fields
from novinka.model.experiment import Experiment, ServedList

Ask = Callable[..., list[Pick]]  # `read_next` or `recommend`, with all but `method` and `limit` given


class Offer(NamedTuple):
    picks: list[Pick]
    list: str = ""  # for the `list` field of the reader's events; empty if no experiment served them


def read_next(engine: Engine, article: str, *, reader: str, limit: int = 10, at: datetime | None = None) -> Offer:
    """As `engine.read_next`, but through the experiment that is running on it, if any."""
    return _offer(engine, "next", partial(engine.read_next, article, reader=reader, at=at), reader, limit, at)


def recommend(engine: Engine, reader: str, *, limit: int = 10, at: datetime | None = None, **options: Any) -> Offer:
    """As `engine.recommend`, but through the experiment that is running on it, if any."""
    return _offer(engine, "recommend", partial(engine.recommend, reader, at=at, **options), reader, limit, at)


def report_on(engine: Engine, name: str) -> Report:
    """This reads every event in the log. Those after the experiment's end are left out."""
    experiment = engine.experiment(name)
    end, served = experiment.stopped, engine.served_lists(experiment.started, experiment.stopped)
    events = (e for e in engine.export_events() if not (end and e.time and e.time > end)) if served else ()
    return report(experiment, served, events)


def draw(
    experiment: Experiment, ask: Ask, reader: str, limit: int, at: datetime | None = None
) -> tuple[list[Pick], ServedList]:
    """One request's picks, and their list, which the caller must keep. Nothing is written."""
    asked: dict[str, dict[str, Pick]] = {}

    def rank(method: str, count: int) -> list[str]:
        if method not in asked:
            asked[method] = {pick.id: pick for pick in ask(method=method, limit=count)}
        return list(asked[method])

    served = serve(experiment, rank, id=secrets.token_hex(8), reader=reader, at=at or datetime.now(UTC), limit=limit)
    anyones = {id: pick for picks in asked.values() for id, pick in picks.items()}
    credited = zip(served.articles, served.arms, strict=True)
    return [anyones[id] if arm < 0 else asked[experiment.methods[arm]][id] for id, arm in credited], served


def _offer(engine: Engine, on: str, ask: Ask, reader: str, limit: int, at: datetime | None) -> Offer:
    experiment = next((running for running in engine.experiments(running=True) if running.on == on), None)
    if not (experiment and fields.count("limit", limit) and (reader := fields.name("reader", reader))):
        return Offer(ask(limit=limit))
    picks, served = draw(experiment, ask, reader, limit, at)
    engine.keep_lists([served])
    return Offer(picks, served.id)
