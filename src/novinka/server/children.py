"""Keeps processes alive for exactly as long as the server. Both ends of that tie are here."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self

from novinka.server.logs import start_logging

logger = logging.getLogger(__name__)

# Forked, they start at once and share the loaded kernels. macOS's libraries do not survive a fork.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
LONGEST_PAUSE = 60  # seconds between restarts
_NOTICE = 0.25  # seconds. A service manager signals every process at once, and a child may be the first to hear


@dataclass
class Child:
    name: str  # as `top` shows it
    work: Callable[[], None]  # until SIGTERM
    grace: float  # the seconds that it then has
    on_death: Callable[[], None]
    process: BaseProcess | None = None
    starts: float = 0  # when it did, or will
    pause: float = 0.25


class Children:
    """For a process with no other thread, and no open store."""

    def __init__(self, children: list[Child]) -> None:
        self._children = children
        self._lifeline = multiprocessing.Pipe(duplex=False)  # never written to: it closes however we die
        self._signals: list[int] = []

    def __enter__(self) -> Self:
        self._handlers = {
            number: signal.signal(number, lambda number, _: self._signals.append(number))
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        return self

    def tend(self, seconds: float) -> bool:
        """Start those that are due, and wait so long. False once we are told to stop."""
        for child in self._children:
            if child.process and child.process.exitcode is not None:
                time.sleep(_NOTICE)
                if self._signals:
                    return False
                self._put_off(child, f"ended with status {child.process.exitcode}")
            if not child.process and time.monotonic() >= child.starts:
                self._start(child)
        wait([child.process.sentinel for child in self._children if child.process], seconds)
        return not self._signals

    def __exit__(self, *_: object) -> None:
        running, since = [(child.process, child.grace) for child in self._children if child.process], time.monotonic()
        for process, _grace in running:
            process.terminate()
        for process, grace in sorted(running, key=lambda pair: pair[1]):
            process.join(since + grace - time.monotonic())
            process.kill()
            process.join()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _start(self, child: Child) -> None:
        context = multiprocessing.get_context(START_METHOD)
        process = context.Process(target=_live, args=(child.work, *self._lifeline), name=child.name)  # type: ignore[attr-defined]
        child.starts = time.monotonic()
        try:
            process.start()
            child.process = process
        except OSError as error:
            self._put_off(child, f"could not be started ({error.strerror})")

    def _put_off(self, child: Child, cause: str) -> None:
        now = time.monotonic()
        child.pause = 0.5 if now - child.starts > LONGEST_PAUSE else min(2 * child.pause, LONGEST_PAUSE)
        child.process, child.starts = None, now + child.pause
        logger.error("%s %s; it starts again in %g s", child.name, cause, child.pause)
        child.on_death()


def _live(work: Callable[[], None], lifeline: Connection, parents_end: Connection) -> None:
    def die_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its children in good order
    parents_end.close()
    threading.Thread(target=die_with_parent, daemon=True).start()
    with suppress(OSError):
        Path("/proc/self/comm").write_text(multiprocessing.current_process().name)
    start_logging()
    work()
