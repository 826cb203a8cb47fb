"""SIGKILL at random moments of four kinds of work. Only a kill that lands inside that work is counted."""

import json
import random
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count

import httpx
import psutil
import pytest
from drills.harness import (
    articles,
    assert_each_once,
    assert_follows_from_the_log,
    child,
    events,
    forking,
    rehearse,
)
from servers import eventually

from novinka import Engine
from novinka.cli import app
from novinka.server import run
from novinka.settings import Settings
from novinka.store import Checkpoints, Database, migrations, schema


class Killer:
    """Its numbers are in shared memory, so they outlive each victim."""

    def __init__(self, wanted):
        self.wanted, self.kills, self.hits = wanted, 0, 0
        self.acknowledged = forking.RawValue("q")  # how many writes
        self._inside, self._seconds = forking.RawValue("b"), forking.RawValue("d")
        self._entered, self._random = None, random.Random(1)

    def aim_at(self, owner, name):
        """In the victim: the work is this method."""
        method = getattr(owner, name)

        def watched(*arguments, **options):
            started, self._inside.value = time.monotonic(), True
            self._entered.release()
            result = method(*arguments, **options)
            self._inside.value, self._seconds.value = False, time.monotonic() - started
            return result

        setattr(owner, name, watched)

    @contextmanager
    def victim(self, work):
        self._inside.value, self._entered = False, forking.Semaphore(0)
        with child(work) as process:
            yield process
        self.kills += 1
        self.hits += self._inside.value
        assert process.exitcode == -9, "it ended by itself"
        assert self.kills < 20 * self.wanted, "the kills keep missing"

    def wait(self, calls=2):
        """Until a random moment of this call of the work, going by how long the last one took."""
        for _ in range(calls):
            assert self._entered.acquire(timeout=300), "the work never began"
        time.sleep(self._random.uniform(0, self._seconds.value))

    def rounds(self):
        while self.hits < self.wanted:
            yield
        print(f"\n{self.hits} kills inside the work, of {self.kills}; {self.acknowledged.value} writes acknowledged")

    def writes(self):
        """The numbers of the writes to make, from the one left in doubt. Asking for the next acknowledges the last."""
        for write in count(self.acknowledged.value):
            yield write
            self.acknowledged.value = write + 1

    def assert_kept(self, records):
        assert_each_once(records, range(self.acknowledged.value), in_doubt=[self.acknowledged.value])


@pytest.fixture
def killer(size, tmp_path):
    rehearse(tmp_path)
    return Killer(size(2, 13))


@pytest.mark.usefixtures("in_miniature")
def test_during_imports(killer, target, tmp_path, monkeypatch):
    def work():
        killer.aim_at(Engine, "add_articles")
        for write in killer.writes():
            (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, articles(write))))
            assert not app(["--db", target, "import", str(tmp_path / "news.jsonl")], standalone_mode=False)

    monkeypatch.setattr("novinka.engine.calls.writing.BATCH_ROWS", 5)  # so that a file takes several transactions
    for _ in killer.rounds():
        with killer.victim(work):
            killer.wait()
        with Engine.open(target) as engine:
            killer.assert_kept(engine.export_articles(revisions=True))
            assert_follows_from_the_log(engine, target)


@pytest.mark.usefixtures("in_miniature")
def test_during_checkpoints(killer, target):
    def work():
        killer.aim_at(Checkpoints, "save")
        with Engine.open(target) as engine:
            for write in killer.writes():
                engine.add_articles(articles(write))
                engine.record(events(write))
                engine._replica.checkpoint(0)

    for _ in killer.rounds():
        with killer.victim(work):
            killer.wait(calls=3)
        with Engine.open(target) as engine:
            killer.assert_kept(engine.export_articles(revisions=True))
            killer.assert_kept(engine.export_events())
            assert_follows_from_the_log(engine, target)


def test_during_posts_to_a_server(killer, target, monkeypatch):
    def serve():
        killer.aim_at(Engine, "record_together")
        run.serve(Settings(db=target, port=0), ready=lambda url: setattr(address, "value", url.encode()))

    def post():
        with (
            httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=120, trust_env=False) as client,
            suppress(httpx.TransportError),
        ):
            for write in killer.writes():
                client.post(f"{address.value.decode()}/v1/events", json=events(write)).raise_for_status()

    monkeypatch.setattr("novinka.server.run.load_kernels", lambda: None)
    monkeypatch.setattr("novinka.server.worker.warm", lambda engine: None)
    with Engine.open(target) as engine:
        engine.add_articles(articles(0))
        key = engine.create_key().token
    for _ in killer.rounds():
        address = forking.RawArray("c", 100)
        with ExitStack() as posting:
            with killer.victim(serve) as server:
                eventually(lambda: address.value)  # noqa: B023
                children = psutil.Process(server.pid).children()
                client = posting.enter_context(child(post))
                killer.wait(calls=10)
                for process in children:
                    process.kill()
            client.join()
            assert client.exitcode == 0
        with Engine.open(target) as engine:
            killer.assert_kept(engine.export_events())
            assert_follows_from_the_log(engine, target)


def test_during_migrations(killer, new_target, monkeypatch):
    def work():
        killer.aim_at(Database, "_migrate")
        for target in targets:
            Database(target).close()
        time.sleep(600)

    def store_at(revision):
        """With one write in it. Revision 0 is a store that does not exist yet."""
        target = new_target()
        with monkeypatch.context() as patch:
            patch.setattr(migrations, "upgrade", partial(migrations.upgrade, revision=f"{revision:04}"))
            if revision:
                with Engine.open(target) as engine:
                    killer.acknowledged.value += bool(engine.record(events(0)).new)
        return target

    for _ in killer.rounds():
        revision = killer.kills % int(schema.REVISION)
        targets = [store_at(revision), store_at(revision)]  # the first shows how long it takes
        with killer.victim(work):
            killer.wait()
        with Engine.open(targets[1]) as engine:
            assert_each_once(engine.export_events(), [0] if revision else [])
            with engine._replica.log.database.reading() as connection:
                for table in schema.metadata.sorted_tables:
                    connection.execute(table.select()).all()
            engine.add_articles(articles(0))
