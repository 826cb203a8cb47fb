"""Batch work on an existing Dask cluster. `Engine.dynamics` and `replay` take the executor that `connect` gives."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import xxhash

from novinka.errors import ClusterError

T = TypeVar("T")

WAIT = 10.0  # seconds


@contextmanager
def connect(address: str, *, wait: float = WAIT) -> Iterator[Executor]:
    """To a scheduler, like tcp://10.0.0.5:8786. `wait` is how many seconds it has to answer, and to find a worker."""
    try:
        from dask import config
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ClusterError("a cluster needs Dask: install Novinka with the [cluster] extra") from error
    try:
        with ThreadPoolExecutor(1) as thread:  # this one may have an event loop already, as in a notebook
            thread.submit(asyncio.run, asyncio.wait_for(_greet(address), wait)).result()
        client = Client(address, timeout=wait, set_as_default=False)
    except Exception as error:  # another kind of server may say anything
        cause = str(error) or f"nothing came in {wait:g} s"
        raise ClusterError(
            f"no Dask scheduler answers at {address!r:.200} ({cause}); give the address that `dask scheduler` printed"
        ) from error
    with client, config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):  # a task may carry a log
        try:
            _check_workers(client, wait)
            yield _Workers(client.get_executor(pure=False))
        except KilledWorker as error:
            raise ClusterError("a task's workers kept dying; see their logs, and their memory limit") from error
        except (Exception, CancelledError) as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ClusterError(f"the Dask scheduler at {address} went away; start it, and run this again") from error


@cache
def release() -> str:
    """With a hash of the source, since two checkouts of one version may well give different results."""
    source = xxhash.xxh32()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source.update(path.read_text(encoding="utf-8").encode())  # whatever its line ends
    return f"{version('novinka')} (source {source.hexdigest()})"


class _Workers(Executor):
    def __init__(self, dask: Executor) -> None:
        self._dask = dask

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        # Bound here, or Dask would search the arguments for tasks, and take some keywords for its own.
        return self._dask.submit(_run, release(), partial(function, *arguments, **keywords))


def _run(ours: str, task: Callable[[], T]) -> T:
    """On a worker, which may have joined since they were checked."""
    if release() != ours:
        raise _mismatch("a worker", release(), ours)
    return task()


async def _greet(address: str) -> None:
    """Dask's own client would wait for ever on a port that is open but silent."""
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        if (kind := (await server.identity())["type"]) != "Scheduler":
            raise ConnectionError(f"it is a {kind}")


def _check_workers(client: Any, wait: float) -> None:
    try:
        client.wait_for_workers(1, timeout=wait)
    except TimeoutError as error:
        raise ClusterError("the cluster has no workers; start some with `dask worker ADDRESS`") from error
    for worker, theirs in client.run(release, on_error="return").items():
        if theirs != release():
            raise _mismatch(f"the worker {worker}", theirs, release())


def _mismatch(worker: str, theirs: object, ours: str) -> ClusterError:
    has = f"has Novinka {theirs}" if isinstance(theirs, str) else f"cannot load Novinka ({theirs})"
    return ClusterError(f"{worker} {has}; install the same as here, {ours}, on every worker")
