"""The server's own process. It loads what all need, and then only keeps its workers and background process alive."""

import logging
import multiprocessing
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from novinka.api.board import Board
from novinka.api.rates import Proxies
from novinka.api.service import Service
from novinka.arrays.kernels import on_first_compile
from novinka.engine import Engine
from novinka.errors import InputError, NovinkaError
from novinka.server import background, worker
from novinka.server.app import create_app
from novinka.server.children import Child, Children
from novinka.server.logs import start_logging
from novinka.server.monitor import Monitor
from novinka.server.warming import load_kernels, tidy_memory
from novinka.settings import Settings
from novinka.web.site import Site, first_run_notice

logger = logging.getLogger("novinka.server")


def serve(settings: Settings, ready: Callable[[str], None] = lambda url: None) -> None:
    """Until SIGINT or SIGTERM. `ready` is told the address, once it answers."""
    if settings.db == ":memory:":
        raise InputError("the server shares its store with a background process, so it needs a path or a URL")
    _free_address(settings)  # these refuse before the slow part
    Site(settings)
    Proxies(settings.trusted_proxies)
    start_logging()
    address, url, notices = _prepare(settings)
    tidy_memory()
    board = Board.open()
    with Children(_children(settings, address, board)) as children:
        while children.tend(0.01) and not _is_listening(board, settings.workers, address):
            if board.worker_restarts:
                raise NovinkaError("a worker could not start; the log above says why")
        if children.tend(0):
            for notice in notices:
                logger.info("%s", notice)
            ready(url)
        while children.tend(0.1):
            pass
        logger.info("stopping")
    logger.info("stopped")


def _prepare(settings: Settings) -> tuple[tuple[str, int], str, list[str]]:
    """Loads the kernels, and saves whatever index had to be rebuilt. Returns where to listen, and what to say then."""
    with (
        on_first_compile(lambda: logger.info("compiling for this machine; the next start will be much quicker")),
        Engine.open(settings.db) as engine,
    ):
        load_kernels()
        engine.follow()
        create_app(service := Service(engine, settings), Monitor(service))  # for what it imports
        host, port = _free_address(settings)
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        notices = [
            f"listening on {url} (documentation at {url}/docs)",
            None if engine.credentials() else "the API is closed until you make a key: run `novinka keys create`",
            first_run_notice(engine, settings, url),
        ]
    return (host, port), url, [notice for notice in notices if notice]


def _children(settings: Settings, address: tuple[str, int], board: Board) -> list[Child]:
    def background_died() -> None:
        board.background_restarts += 1

    def worker_died(number: int) -> None:
        board.tallies[number].pid = board.tallies[number].in_flight = 0
        board.worker_restarts += 1

    heard, rung = multiprocessing.Pipe(duplex=False)  # a bell, for when there is background work
    os.set_blocking(rung.fileno(), False)
    answer = partial(worker.run, settings, address, board, rung)
    return [
        Child("novinka-chores", partial(background.run, settings, heard), background.GRACE, background_died),
        *[
            Child("novinka-worker", partial(answer, number), worker.GRACE, partial(worker_died, number))
            for number in range(settings.workers)
        ],
    ]


def _free_address(settings: Settings) -> tuple[str, int]:
    """Granian would share a port with another server, and say nothing."""
    try:
        family, _, _, _, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address[:2], family=family) as probe:
            host, port = probe.getsockname()[:2]
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", str(error)).partition(" (")[0]
        raise InputError(
            f"cannot listen on {settings.host} port {settings.port}: {cause}; choose another --host or --port"
        ) from None
    return host, port


def _is_listening(board: Board, workers: int, address: tuple[str, int]) -> bool:
    """So that a script may wait for the line that says so."""
    if all(tally.pid for tally in board.tallies[:workers]):
        with suppress(OSError), socket.create_connection(address, timeout=1):
            return True
    return False
