"""What the benchmarks share."""

import gzip
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    at_least: float | None = None  # the target, if it has one
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return bool(self.value >= self.at_least)
        return None if self.at_most is None else bool(self.value <= self.at_most)


def rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) as lines:
        return [msgspec.json.decode(line) for line in lines]


def news_file(data: Path) -> Path:
    return data / "news/lk/articles.jsonl.gz"


@cache
def news(data: Path) -> list[dict[str, Any]]:
    return rows(news_file(data))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time."""
    return min(each_seconds(lambda _: work(), range(repeats)))


def each_seconds(call: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    times = []
    for given in inputs:
        start = time.perf_counter()
        call(given)
        times.append(time.perf_counter() - start)
    return times


def p95_ms(call: Callable[[T], object], inputs: Iterable[T]) -> float:
    return 1000 * float(np.percentile(each_seconds(call, inputs), 95))


def anonymous_megabytes(process: int | str = "self") -> float:
    """Resident memory, leaving out mapped files, which the system can take back. Linux only."""
    totals = Path(f"/proc/{process}/smaps_rollup").read_text()
    return int(totals.partition("Pss_Anon:")[2].split()[0]) / 1000


class Finished(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


# A child's peak memory starts at its parent's, so the command is started by a small process and not by this one.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def command(*arguments: object) -> Finished:
    """Run `novinka` as a whole process."""
    line = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "novinka", *map(str, arguments)]
    return Finished(*map(float, subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split()))
