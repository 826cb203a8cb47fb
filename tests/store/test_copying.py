import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest

from novinka import Engine, StoreError
from novinka.demo import FIRST_READ, load_sample
from novinka.engine import follower
from novinka.model.feed import Subscription
from novinka.store import Database, Log


def contents(engine, at):
    picks = engine.read_next(FIRST_READ, reader="demo", at=at), engine.recommend("demo", at=at)
    return picks, list(engine.export_articles(revisions=True)), engine.feeds(), engine.keys(), engine.accounts()


def test_a_backup_made_during_writes_restores_whole(target, tmp_path):
    def write():
        while not done.is_set():
            engine.record(
                [{"reader": "busy", "type": "star", "article": "x", "id": f"{time.time_ns()}-{n}"} for n in range(3)]
            )

    with Engine.open(tmp_path / "source.db") as engine:
        load_sample(engine)
        engine.subscribe([Subscription("https://one.example/feed")])
        engine.create_key()
        engine.add_account("ana", None)
        done, writer, at = threading.Event(), threading.Thread(target=write), datetime.now(UTC)
        writer.start()
        try:
            engine.backup(tmp_path / "backup.db")
        finally:
            done.set()
            writer.join()
        with pytest.raises(StoreError, match="already exists"):
            engine.backup(tmp_path / "backup.db")
        expected = contents(engine, at)
    assert [path.name for path in tmp_path.glob("backup*")] == ["backup.db"]

    with Engine.open(tmp_path / "backup.db") as backup:
        backup.copy_to(target)
        with pytest.raises(StoreError, match="not empty"):
            backup.copy_to(target)
    with Engine.open(target) as restored:
        assert contents(restored, at) == expected
        assert sum(event.reader == "busy" for event in restored.export_events()) % 3 == 0
        restored.backup(tmp_path / "again.db")
        assert restored.subscribe([Subscription("https://two.example/feed")]) == [2]
    with Engine.open(tmp_path / "again.db") as again:
        assert contents(again, at) == expected


def test_check_rebuilds_the_same_state_in_bounded_steps(target, monkeypatch):
    monkeypatch.setattr(follower, "SPILL", 1)
    monkeypatch.setattr("novinka.store.log.BATCH_ENTRIES", 30)
    with Engine.open(target) as engine:
        load_sample(engine)
        expected = contents(engine, at := datetime.now(UTC))
        assert engine.check().articles == len(list(engine.export_articles()))
        assert contents(engine, at) == expected


def test_check_finds_a_damaged_fact(target):
    with Engine.open(target) as engine:
        load_sample(engine)
    with closing(Database(target)) as database, Log(database).writing() as writer:
        writer.rewrite({5: b'{"language": "e'})
    with Engine.open(target) as engine, pytest.raises(StoreError, match="damaged"):
        engine.check()


def test_an_empty_file_or_database_is_not_taken_for_a_store(target):
    if "://" not in target:
        Path(target).touch()
    for _ in range(2):  # nor does the first look make it one
        with pytest.raises(StoreError, match="there is no store in"):
            Engine.open(target, create=False)
    Engine.open(target).close()
    Engine.open(target, create=False).close()


def test_a_backup_is_not_made_at_a_url(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError, match="novinka copy"):
        engine.backup("postgresql://ana:secret@/news")
    assert list(tmp_path.iterdir()) == []


def test_postgresql_as_a_newcomer_may_have_set_it_up(postgresql):
    with psycopg.connect(host=postgresql, user="novinka", dbname="postgres", autocommit=True) as connection:
        connection.execute("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
        connection.execute("CREATE ROLE guest LOGIN")
    with pytest.raises(StoreError, match='refuses: database "plian" does not exist'):
        Engine.open(f"postgresql://novinka@/plian?host={postgresql}")
    with Engine.open(f"postgresql://novinka@/plain?host={postgresql}") as engine:
        engine.add_articles([{"id": "Žilina 東京", "title": "Most"}])
        assert [article.id for article in engine.export_articles()] == ["Žilina 東京"]
    with pytest.raises(StoreError, match=r"permission denied .*make this user the database's owner"):
        Engine.open(f"postgresql://guest@/plain?host={postgresql}")


def test_a_backup_that_cannot_be_written_is_a_store_error(engine, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"saved\.db"):
        engine.backup(tmp_path / "file" / "saved.db")
