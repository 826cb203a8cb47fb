"""Batch work on real Dask clusters, on loopback."""

import os
import random
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest
from distributed import Client, LocalCluster
from servers import eventually
from typer.testing import CliRunner

import novinka
from novinka import Engine, InputError
from novinka.cli import app
from novinka.cluster import connect
from novinka.demo import sample_articles
from novinka.errors import ClusterError
from novinka.evaluation.replay import replay
from novinka.evaluation.replay.trials import METHODS, may_fit

SAMPLE = sample_articles(datetime(2026, 3, 8, tzinfo=UTC))
PATIENCE = 120  # seconds, for what must happen however busy the machine is


def start(workers):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=workers, threads_per_worker=1, processes=True, memory_limit=0, **loopback)


@pytest.fixture(scope="module")
def two():
    with start(2) as cluster:
        yield cluster.scheduler_address


def dismiss_workers(cluster):
    cluster.scale(0)
    eventually(lambda: not cluster.scheduler.workers and not cluster.workers)


def tasks_done(address):
    with Client(address, set_as_default=False) as client:
        return list(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def clicks(articles, count):
    rng = random.Random(0)
    for article in rng.choices(articles, k=count):
        when = article.published + timedelta(minutes=rng.uniform(1, 9))
        yield {"reader": f"r{rng.randrange(25)}", "article": article.id, "time": when}


@pytest.mark.parametrize(("command", "tasks"), [(["dynamics"], 7), (["replay", "--method", "covisit"], 4)])
def test_a_command_prints_what_it_does_alone(two, tmp_path, command, tasks):
    def run(name, *options):
        with Engine.open(tmp_path / name) as engine:  # a store each, since days' models are kept
            engine.add_articles(SAMPLE)
            engine.record(clicks([article for article in SAMPLE if article.id.startswith("bridge-closed")], 60))
        done = CliRunner().invoke(app, ["--db", str(tmp_path / name), *command, "--json", *options])
        assert done.exit_code == 0, done.exception
        return done.stdout

    before = tasks_done(two)
    assert run("there.db", "--cluster", two) == run("here.db")
    done = [now - then for now, then in zip(tasks_done(two), before, strict=True)]
    assert (sum(done), len(done)) == (tasks, 2)


def test_no_method_depends_on_which_others_are_replayed_or_where(two):
    # Within one hour the store outgrows its topic model, so a method that needs one has it fitted again.
    first = SAMPLE[0].published
    rushed = [msgspec.structs.replace(a, published=first + timedelta(seconds=20 * n)) for n, a in enumerate(SAMPLE)]
    methods = ["auto", "next:auto", "covisit", *[method for method in METHODS if may_fit(method)][:2]]
    log = rushed, list(clicks(rushed, 150)), methods
    with connect(two, wait=PATIENCE) as executor:
        there = replay(*log, since=first, executor=executor)
    assert there.groups["known"].methods["auto"].scores["HR@10"].value > 0
    assert msgspec.json.encode(there) == msgspec.json.encode(replay(*log, since=first))


def test_an_error_in_a_task_is_raised_as_it_is(two):
    with pytest.raises(InputError, match="reader"), connect(two, wait=PATIENCE) as executor:
        executor.submit(novinka.Event.checked, {}).result()


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ClusterError, match=r"\[cluster\] extra"), connect("tcp://127.0.0.1:0"):
        pass


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}", "127.0.0.1:{}x", ""])
def test_an_address_with_no_scheduler(address):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = address.format(silent.getsockname()[1])
        with pytest.raises(ClusterError, match="give the address"), connect(address, wait=0.3):
            pass


def test_the_address_of_a_worker_or_of_the_dashboard(two):
    with Client(two, set_as_default=False) as client:
        scheduler = client.scheduler_info(1)
    for address in (*scheduler["workers"], f"127.0.0.1:{scheduler['services']['dashboard']}"):
        with pytest.raises(ClusterError, match="give the address"), connect(address, wait=1):
            pass


def test_a_cluster_with_no_workers():
    with start(0) as empty, pytest.raises(ClusterError, match="no workers"), connect(empty.scheduler_address, wait=5):
        pass


@contextmanager
def worker_with(address, folder, change):
    """A worker process whose copy of the package has this added to its top module."""
    shutil.copytree(Path(novinka.__file__).parent, folder / "novinka", ignore=shutil.ignore_patterns("__pycache__"))
    with (folder / "novinka/__init__.py").open("a") as file:
        file.write(change)
    options = ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(folder)}, cwd=folder) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("change", "cause"), [("# another release\n", "has Novinka .*source"), ("import absent\n", "cannot load Novinka")]
)
def test_a_worker_with_another_release_or_none(tmp_path, change, cause):
    with (
        start(0) as cluster,
        worker_with(cluster.scheduler_address, tmp_path, change),
        pytest.raises(ClusterError, match=f"the worker tcp://.* {cause}.*install the same"),
        connect(cluster.scheduler_address, wait=PATIENCE),
    ):
        pass


def test_another_release_that_joins_later_does_no_work(tmp_path):
    with start(1) as cluster, connect(cluster.scheduler_address, wait=PATIENCE) as executor:
        dismiss_workers(cluster)
        with worker_with(cluster.scheduler_address, tmp_path, "# another release\n"):
            assert "a worker has Novinka" in str(executor.submit(abs, -1).exception(PATIENCE))


def test_a_scheduler_that_goes_away():
    def work_until_it_goes(cluster):
        with connect(cluster.scheduler_address, wait=5) as executor:
            dismiss_workers(cluster)
            waiting = executor.submit(abs, -1)
            cluster.close()
            waiting.result(PATIENCE)

    with start(1) as cluster, pytest.raises(ClusterError, match="went away"):
        work_until_it_goes(cluster)
