"""The front page: its first rows, and the update and next rows as simulated readers scroll through real news."""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.common import Figure, news
from novinka import Engine
from novinka.model.page import Row

READERS, VISITS, ANSWERS = 8, 5, 6  # each reader makes so many visits, of so many answers each
READ = (1_000, 20_000)  # articles, by each reader; 40 of them in the last few days


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, Engine.open(Path(scratch) / "news.db") as engine:
        engine.add_articles(news(data))
        yield from measure(engine, [row["id"] for row in news(data)], time.perf_counter)


def measure(engine: Engine, ids: list[str], timer: Callable[[], float]) -> Iterator[Figure]:
    rng, start = random.Random(0), datetime.now(UTC) - timedelta(days=1)
    readers = {count: [f"{count}-{number}" for number in range(READERS)] for count in READ}
    for count, names in readers.items():
        for reader in names:
            read = rng.sample(ids[:-1000], count - 40) + rng.sample(ids[-1000:], 40)
            engine.record({"reader": reader, "article": id, "time": start - timedelta(days=1)} for id in read)
    for phase, hours in (("before any fit", 0), ("after maintain", 12)):
        list(_visit(engine, "someone", start + timedelta(hours=hours), rng, timer))  # loads the kernels
        for count, names in readers.items():
            visits = [
                list(_visit(engine, reader, start + timedelta(hours=hours + 2 * visit), rng, timer))
                for visit in range(VISITS)
                for reader in names
            ]
            first, later = [times[0] for times in visits], [each for times in visits for each in times[1:]]
            case = f"{count:,} read, {phase}"
            yield Figure(f"first rows, {case}, p95", 1000 * np.percentile(first, 95), "ms", at_most=50)
            yield Figure(f"update and next rows, {case}, median", 1000 * np.median(later), "ms")
            yield Figure(f"update and next rows, {case}, p95", 1000 * np.percentile(later, 95), "ms", at_most=10)
        if not hours:
            engine.maintain()


def _visit(
    engine: Engine, reader: str, at: datetime, rng: random.Random, timer: Callable[[], float]
) -> Iterator[float]:
    cursor = None
    for _ in range(ANSWERS):
        before = timer()
        page = engine.front_page(reader, cursor=cursor, at=at)
        yield timer() - before
        at += timedelta(seconds=20)
        engine.record({"reader": reader, "time": at, **event} for row in page.rows for event in _reactions(row, rng))
        if not (cursor := page.cursor):
            break


def _reactions(row: Row, rng: random.Random) -> list[dict[str, object]]:
    scrolled = rng.random() < 0.3
    shown = [pick.id for pick in row.picks[: None if scrolled else 4]]
    return [
        {"type": "impression", "row": row.id, "shown": shown},
        {"type": "row", "row": row.id, "scrolled": scrolled},
        *({"type": "click", "row": row.id, "article": id} for id in shown if rng.random() < 0.03),
    ]
