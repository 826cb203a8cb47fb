"""Keeps the background process alive for exactly as long as the server."""

import logging
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Self

import msgspec

from novinka.settings import Settings

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 60  # seconds between restarts


class Child:
    """Its standard input brings the settings, and then a line per `wake`. It ends when that closes, however we die."""

    def __init__(self, settings: Settings) -> None:
        self.restarts = 0
        self._settings = settings
        self._stopping, self._lock = threading.Event(), threading.Lock()
        self._process = self._start()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)
        self._keeper.start()

    def wake(self) -> None:
        with self._lock:
            _tell(self._process, b"")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopping.set()
            self._process.communicate()
        self._keeper.join()

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "novinka.server.background"],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # Ctrl-C is for the server, which then ends its child in good order
        )
        _tell(process, msgspec.json.encode(self._settings))  # so that a URL's password stays out of `ps`
        return process

    def _keep_running(self) -> None:
        pause = 0.25
        while True:
            started, status = time.monotonic(), self._process.wait()
            if self._stopping.is_set():
                return
            pause = 0.5 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            logger.error("the background process ended with status %d; it starts again in %g s", status, pause)
            self._stopping.wait(pause)
            with self._lock, suppress(OSError):  # such as no memory to start it with: it is tried again
                if not self._stopping.is_set():
                    self._process = self._start()
                    self.restarts += 1


def _tell(process: subprocess.Popen[bytes], line: bytes) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):  # its successor begins with the work anyway
        process.stdin.write(line + b"\n")
