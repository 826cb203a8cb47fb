"""What the benchmarks share."""

import gzip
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
