"""What the drills share: numbered writes, what must hold of a store after them, and processes to sacrifice."""

import multiprocessing
import random
import traceback
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import repeat

import pytest

from novinka import Engine, NotFoundError
from novinka.demo import sample_articles
from novinka.engine.replica import Replica
from novinka.store import Database

NOW = datetime(2026, 3, 8, tzinfo=UTC)
SAMPLE = sample_articles(NOW)
ROWS = 12  # in each write

forking = multiprocessing.get_context("fork")  # a child starts with its modules and kernels loaded


def articles(write):
    """The same ones whenever this write is tried."""
    chosen = random.Random(write).sample(SAMPLE, ROWS)
    return [
        {"id": f"{write}-{n}", "title": like.title, "text": f"{like.text} Item {write}x{n}.", "source": like.source}
        | {"published": like.published.isoformat(), "language": "en"}
        for n, like in enumerate(chosen)
    ]


def events(write):
    time = (NOW - timedelta(hours=9) + timedelta(seconds=write)).isoformat()
    return [
        {"id": f"{write}-{n}", "reader": f"r{n % 3}", "article": f"{write % 4}-{n}", "time": time} for n in range(ROWS)
    ]


def flood(opening, piece, millions, ending=b""):
    """About this many million bytes."""
    return [opening, *repeat(piece * (1_000_000 // len(piece)), millions), ending]


def stocked(target):
    with Engine.open(target) as engine:
        for write in range(3):
            engine.add_articles(articles(write))
            engine.record(events(write))


def assert_each_once(records, acknowledged, in_doubt=()):
    """The store has every row of the acknowledged writes, no row twice, and nothing that was never sent."""
    found = Counter(record.id for record in records)
    sure, possible = ({f"{write}-{n}" for write in writes for n in range(ROWS)} for writes in (acknowledged, in_doubt))
    assert max(found.values(), default=1) == 1
    assert sure <= set(found) <= sure | possible


def answers(engine, article="0-0", reader="r0"):
    def about(call, **options):
        try:
            return call(article, reader=reader, at=NOW, **options)
        except NotFoundError:
            return None

    return {
        "read_next": about(engine.read_next),
        "catch_up": about(engine.catch_up),
        "novelty": about(engine.novelty),
        "recommend": engine.recommend(reader, at=NOW),
        "search": engine.search("harbour bridge council", at=NOW),
        "stories": engine.stories(limit=50, days=None, at=NOW),
        "latest": engine.latest(reader=reader, at=NOW),
        "front_page": engine.front_page(reader, at=NOW),
    }


def rebuilt(target):
    """An engine that has only the log to go by."""
    database = Database(target)
    database.index_folder = None
    return Engine(Replica(database, 0))


def assert_follows_from_the_log(engine, target):
    with rebuilt(target) as fresh:
        assert answers(engine) == answers(fresh)


def rehearse(folder):
    """Load the kernels here, so that no child spends its short life on that."""
    for write in range(2):
        with Engine.open(folder / "rehearsal.db") as engine:
            engine.add_articles(articles(write))
            engine.record(events(write))
            assert_follows_from_the_log(engine, folder / "rehearsal.db")


@contextmanager
def child(work, *arguments):
    process = forking.Process(target=work, args=arguments)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def apart(work, *arguments, patience=600):
    """The result of `work` in a child, which may change its own limits, or crash, without harm to the other tests."""

    def run():
        try:
            sending.send(("returned", work(*arguments)))
        except pytest.skip.Exception as error:
            sending.send(("skipped", str(error)))
        except BaseException:
            sending.send(("failed", traceback.format_exc()))

    receiving, sending = forking.Pipe(duplex=False)
    with child(run) as process, receiving:
        sending.close()
        assert receiving.poll(patience), "the child hangs"
        try:
            outcome, value = receiving.recv()
        except EOFError:
            process.join()
            outcome, value = "failed", f"the child died with status {process.exitcode}"
    if outcome != "returned":
        (pytest.skip if outcome == "skipped" else pytest.fail)(value)
    return value
