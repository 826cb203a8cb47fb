"""Requests, while the log is being followed or written in another thread."""

import threading
from concurrent.futures import ThreadPoolExecutor

from novinka import Engine
from novinka.engine.follower import Follower
from novinka.store import log


def articles(first, count):
    return [{"id": f"a{n}", "title": f"Report number {n}"} for n in range(first, first + count)]


def test_requests_are_answered_during_a_long_catch_up_and_see_whole_transactions(target, monkeypatch):
    monkeypatch.setattr(log, "BATCH_ENTRIES", 4)
    seen, upcoming = [], Follower.upcoming

    def count():
        with server._replica.lock:
            return len(server._replica.current().corpus)

    def with_a_request(follower, mark):
        seen.append(requests.submit(count).result(30))
        return upcoming(follower, mark)

    with Engine.open(target, lag=1e-9) as server, Engine.open(target) as importer, ThreadPoolExecutor(1) as requests:
        server.follow()
        for first in range(0, 40, 10):
            importer.add_articles(articles(first, 10))
        monkeypatch.setattr(Follower, "upcoming", with_a_request)
        server.follow()
        assert (seen, count()) == ([0, 10, 20, 30], 40)


def test_a_store_in_memory_can_be_read_while_a_write_begins(engine, monkeypatch):
    engine.add_articles(articles(0, 1))
    begin, found = log.Writer.__init__, []
    reader = threading.Thread(target=lambda: found.append(engine.follow() or engine.article("a0").title))

    def begin_beside_a_reader(*arguments):
        begin(*arguments)
        reader.start()
        reader.join(0.3)

    monkeypatch.setattr(log.Writer, "__init__", begin_beside_a_reader)
    engine.add_articles(articles(1, 1))
    reader.join()
    assert found == ["Report number 0"]
