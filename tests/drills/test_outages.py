"""A database that is locked, restarted, rolled back or damaged, and an index that vanishes, under a running process."""

import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import httpx
import pytest
from drills.harness import ROWS, answers, articles, assert_each_once, assert_follows_from_the_log, events, stocked
from servers import NOVINKA, eventually, in_process, serving

from novinka import Engine, StoreError
from novinka.engine.facts import MODEL
from novinka.settings import Settings
from novinka.store import Database, Fact, Log, database, schema


@contextmanager
def posting(client):
    """Posts numbered writes, each until it is acknowledged. Yields the list of the statuses that came back."""

    def post():
        for write in count():
            while not done.is_set():
                statuses.append(client.post("/v1/events", json=events(write)).status_code)
                if statuses[-1] == 200:
                    break
                done.wait(0.02)
            else:
                return

    statuses, done = [], threading.Event()
    with ThreadPoolExecutor(1) as pool:
        posted = pool.submit(post)
        try:
            yield statuses
        finally:
            done.set()
        posted.result()


def wait_for(statuses, status, times=1):
    start = len(statuses)
    eventually(lambda: statuses[start:].count(status) >= times)


def test_a_locked_database_refuses_writes_and_still_answers(target, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT", 1)
    stocked(target)
    with Engine.open(target) as engine, closing(Database(target)) as other:
        before = answers(engine)
        with other.writing():
            with pytest.raises(StoreError, match=r"another process has kept it locked.*try again"):
                engine.add_articles(articles(3))
            with Engine.open(target) as newcomer:
                assert answers(engine) == answers(newcomer) == before
        assert engine.add_articles(articles(3)).new == ROWS
        assert_follows_from_the_log(engine, target)


def test_many_can_open_a_new_store_at_once(new_target, size):
    def write(target, together, number):
        together.wait()
        with Engine.open(target) as engine:
            engine.record(events(number))

    for _ in range(size(2, 40)):
        target, together = new_target(), threading.Barrier(6)
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(write, [target] * 6, [together] * 6, range(6)))
        with Engine.open(target) as engine:
            assert_each_once(engine.export_events(), range(6))


def test_a_server_rides_out_restarts_of_postgresql(cluster, tmp_path, size):
    with Engine.open(target := cluster.new_store()) as engine:
        engine.add_articles(articles(0))
        key = engine.create_key().token
        with serving(target, tmp_path) as server, server.client(key) as client:
            with posting(client) as statuses:
                for mode in ["immediate", "fast"] * size(1, 5):
                    wait_for(statuses, 200, times=5)
                    cluster.stop(mode)
                    try:
                        wait_for(statuses, 503)
                        with pytest.raises(StoreError, match=r"PostgreSQL is not answering.*try again"):
                            engine.add_articles(articles(1))
                    finally:
                        cluster.start()
                wait_for(statuses, 200, times=5)
            assert set(statuses) == {200, 503}
            assert_each_once(engine.export_events(), range(statuses.count(200)))
            assert client.get("/v1/search", params={"q": "harbour bridge council"}).status_code == 200
        assert engine.add_articles(articles(1)).new == ROWS
        assert_follows_from_the_log(engine, target)
    print(f"\n{size(2, 10)} restarts; {statuses.count(200)} posts acknowledged, {statuses.count(503)} put off")


@pytest.mark.parametrize("others_write", [0, 4], ids=["to a shorter log", "and written past where it was"])
def test_a_database_that_is_rolled_back_under_a_process(target, others_write):
    """As after a restore in place, or a failover to a replica that lagged."""
    stocked(target)
    with Engine.open(target) as engine:
        kept = engine._replica.log.head()
        engine.add_articles(articles(3))
        with closing(Database(target)) as other, other.writing() as connection:
            connection.execute(schema.log.delete().where(schema.log.c.position > kept))
        with Engine.open(target) as other:
            for write in range(4, 4 + others_write):
                other.add_articles(articles(write))
        assert engine.add_articles(articles(3)).new == ROWS
        assert_follows_from_the_log(engine, target)


@pytest.mark.usefixtures("in_miniature")
def test_an_index_that_is_deleted_while_in_use(target):
    stocked(target)
    with Engine.open(target) as engine:
        for write in range(3, 6):
            engine.add_articles(articles(write))
            engine._replica.checkpoint(0)
            shutil.rmtree(engine._replica.log.database.index_folder)
            assert_follows_from_the_log(engine, target)


def test_a_backup_beside_a_busy_server_restores_every_write_acknowledged_before_it(target, new_target, tmp_path):
    def run(*arguments):
        return subprocess.run([*NOVINKA, *map(str, arguments)], check=True, capture_output=True, text=True).stdout

    with Engine.open(target) as engine, in_process(engine, Settings()) as transport:
        engine.add_articles(articles(0))
        headers = {"Authorization": f"Bearer {engine.create_key().token}"}
        client = httpx.Client(transport=transport, base_url="http://localhost", headers=headers)
        with client, posting(client) as statuses:
            wait_for(statuses, 200)
            before = len(statuses)
            run("--db", target, "backup", tmp_path / "backup.db")
    assert set(statuses) == {200}
    run("copy", tmp_path / "backup.db", restored := new_target())
    assert "The store is sound: 12 articles, 3 readers" in run("--db", restored, "check")
    with Engine.open(restored) as engine:
        found = list(engine.export_events())
    assert len(found) >= before * ROWS
    assert_each_once(found, range(len(found) // ROWS))


@pytest.mark.parametrize("damage", ["its header", "a page", "its end"])
def test_check_reports_a_damaged_file(tmp_path, damage):
    stocked(target := tmp_path / "news.db")
    content = bytearray(target.read_bytes())
    if damage == "its end":
        del content[len(content) // 2 :]
    else:
        start = 0 if damage == "its header" else len(content) - 3 * 8192
        content[start : start + 8192] = b"\x07" * 8192
    target.write_bytes(content)
    with pytest.raises(StoreError, match=r"damaged.*restore a backup"), Engine.open(target) as engine:
        engine.check()


@pytest.mark.parametrize("body", [b"topics.lda\nPK\x03\x04 and no more", b"topics.lda\n", b"topics.lda\nnoise"])
def test_check_reports_a_damaged_model(tmp_path, body):
    with closing(Database(tmp_path / "news.db")) as store, Log(store).writing() as writer:
        writer.append([Fact(MODEL, "topics.lda", None, body)])
    with Engine.open(tmp_path / "news.db") as engine, pytest.raises(StoreError, match=r"damaged.*restore a backup"):
        engine.check()


def test_a_copy_made_by_sqlite_itself_lets_readers_and_writers_overlap(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT", 1)
    stocked(tmp_path / "news.db")
    with closing(sqlite3.connect(tmp_path / "news.db")) as connection:
        connection.execute("VACUUM INTO ?", [str(tmp_path / "copy.db")])
    with Engine.open(tmp_path / "copy.db") as engine, closing(sqlite3.connect(tmp_path / "copy.db")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
        assert engine.record(events(3)).new == ROWS
