"""However an erasure is interrupted or raced, the next `maintain` leaves no file with the reader's traces."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from drills.harness import NOW, articles, assert_follows_from_the_log, child, events

from novinka import Engine
from novinka.store import Checkpoints

READER = "someone-to-forget"
CLICK = {"reader": READER, "article": "0-1", "time": NOW}


def traces(engine):
    database = engine._replica.log.database
    files = [*database.index_folder.glob("*"), *(Path(database.name + end) for end in ("", "-wal"))]
    return [path.name for path in files if path.is_file() and READER.encode() in path.read_bytes()]


def stock(target, last=()):
    with Engine.open(target) as engine:
        engine.add_articles(articles(0)[:3])
        engine.record([CLICK, *last])
        engine.check()
        assert traces(engine)


def assert_gone_after_maintain(engine, target):
    engine.maintain(at=NOW)
    assert traces(engine) == []
    assert_follows_from_the_log(engine, target)


@pytest.mark.parametrize("last", [[], events(0)], ids=["checkpoint at their event", "checkpoint after it"])
@pytest.mark.parametrize("crash_at", ["turn", "save", "sweep"])
def test_a_crash_after_the_commit(target, last, crash_at):
    def erase():
        with Engine.open(target) as engine:
            setattr(Checkpoints, crash_at, lambda *_, **__: os._exit(9))
            engine.erase(READER)

    stock(target, last)
    with child(erase) as process:
        process.join()
        assert process.exitcode == 9
    with Engine.open(target) as engine:
        assert_gone_after_maintain(engine, target)


def test_a_checkpoint_of_another_release(target, monkeypatch):
    stock(target)
    monkeypatch.setattr("novinka.engine.replica.code_version", lambda: "the next")
    with Engine.open(target) as engine:
        engine.erase(READER, wait=False)
    with Engine.open(target) as engine:
        assert_gone_after_maintain(engine, target)


@pytest.mark.usefixtures("in_miniature")
@pytest.mark.parametrize("later", [0, 3], ids=["before the erasure", "after it too"])
def test_a_lagging_follower_that_saves_in_mid_replay(target, later):
    stock(target)
    with Engine.open(target) as engine, Engine.open(target) as lagging:
        lagging.follow()
        for write in range(1, 4):
            engine.add_articles(articles(write))
        engine.erase(READER)
        for write in range(4, 4 + later):
            engine.add_articles(articles(write))
        lagging.stories()
        assert traces(engine) == []
        lagging.follow()
        assert_follows_from_the_log(lagging, target)


def test_a_long_reader_of_the_database_only_puts_it_off(tmp_path):
    stock(target := tmp_path / "news.db")
    with Engine.open(target) as engine:
        with closing(sqlite3.connect(target)) as backup:
            backup.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
            engine.erase(READER)
        assert_gone_after_maintain(engine, target)
