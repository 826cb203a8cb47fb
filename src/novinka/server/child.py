"""Keeps another process alive for exactly as long as the server. Both ends of that tie are here."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import msgspec

from novinka.settings import Settings

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 60  # seconds between restarts
_NOTICE = 0.25  # seconds. A service manager signals every process at once, and a child may be the first to hear


class Orders(msgspec.Struct, frozen=True):
    settings: Settings
    address: tuple[str, int]  # where every worker listens
    board: int  # the descriptor of the memory that all share
    bell: int  # and of a pipe: workers write to it when there is background work, and the background process reads
    worker: int = 0


class Child:
    """Its standard input brings its orders. It ends when that closes, however we die."""

    def __init__(self, name: str, module: str, orders: Orders, on_death: Callable[[], None]) -> None:
        self._name, self._module, self._orders, self._on_death = name, module, orders, on_death
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self._process = self._start()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)
        self._keeper.start()

    def stop(self) -> None:
        """Without waiting for it to end."""
        with self._lock:
            self._stopping.set()
            self._dismiss()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._keeper.join()

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module],
            stdin=subprocess.PIPE,
            bufsize=0,
            pass_fds=(self._orders.board, self._orders.bell),
            start_new_session=True,  # Ctrl-C is for the server, which then ends its children in good order
        )
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(msgspec.json.encode(self._orders) + b"\n")  # so that a URL's password stays out of `ps`
        return process

    def _dismiss(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def _keep_running(self) -> None:
        pause = 0.25
        while True:
            started, status = time.monotonic(), self._process.wait()
            if self._stopping.wait(_NOTICE):
                return
            self._on_death()
            pause = 0.5 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            logger.error("%s ended with status %d; it starts again in %g s", self._name, status, pause)
            self._stopping.wait(pause)
            with self._lock, suppress(OSError):  # such as no memory to start it with: it is tried again
                if not self._stopping.is_set():
                    self._dismiss()
                    self._process = self._start()


def take_orders(grace: float) -> Orders:
    """In a child, before its slow imports. When the server stops or dies, it gets SIGTERM and `grace` seconds."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(grace)
        os._exit(0)

    if not (line := sys.stdin.buffer.readline()):
        sys.exit()
    threading.Thread(target=watch, daemon=True).start()
    return msgspec.json.decode(line, type=Orders)
