"""A real `novinka serve` on loopback."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psutil


@contextmanager
def serving(target: str, workers: int = 1, idle: bool = True) -> Iterator[tuple[str, int]]:
    """Its address and process id, once it listens and, by default, is idle."""
    command = [sys.executable, "-m", "novinka", "--db", target, "serve", "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[1] for line in process.stderr or () if (found := re.search(r"listening on (\S+)", line)))
            for child in psutil.Process(process.pid).children() if idle else ():
                while child.cpu_percent(1) > 3:  # a worker's start, or the first round of background work
                    pass
            yield url, process.pid
        finally:
            process.terminate()
            process.communicate()
