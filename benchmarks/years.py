"""Years of a busy site, simulated from real articles. The benchmarks of large stores share this."""

import atexit
import random
import re
import shutil
import string
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import news, seconds
from novinka import Engine

Row = dict[str, Any]

ARTICLES_A_DAY, EVENTS_AN_ARTICLE, READERS = 450, 10, 1_000_000
END = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
_NAME = re.compile(r"\b[A-Z][a-z]{8,}")
_GAP = 86_400 / ARTICLES_A_DAY


def article_id(back: int) -> str:
    """0 is the newest; those to come are negative."""
    return f"a{-back}"


def reader(rng: random.Random) -> str:
    """Drawn as clicks are, so that the heaviest readers come most often."""
    return f"r{int(READERS * rng.random() ** 4)}"


def articles(real: list[Row], backs: range) -> Iterator[Row]:
    """The real articles over and over, in their order, at a steady rate that ends today.

    So that the vocabulary grows, each has one name respelled for its round, and one word that no other has.
    """
    for back in backs:
        lap, place = divmod(back, len(real))
        row, rng = real[-1 - place], random.Random(back)
        text = row.get("text", "")
        if name := _NAME.search(text, rng.randrange(len(text) + 1)):
            text = text.replace(name[0], f"{name[0]}{'bcdfghjklmnp'[lap % 12]}{'aiou'[lap // 12 % 4]}")
        text += f" {''.join(rng.choices(string.ascii_lowercase, k=8))}."
        when = datetime.fromtimestamp(END - back * _GAP, UTC)
        yield row | {"id": article_id(back), "url": f"{row.get('url', '')}/{lap}", "text": text, "published": when}


def events(backs: range) -> Iterator[Row]:
    """What readers did while those articles came out: nine clicks to each list of ten shown.

    A few readers do much and most do little. Most clicks go to the last day's articles, and some far back.
    """
    rng, count = np.random.default_rng(abs(backs.start)), EVENTS_AN_ARTICLE * len(backs)
    moments = np.linspace(backs.start, backs.stop, count, endpoint=False)
    readers = (READERS * rng.random(count) ** 4).astype(int).tolist()
    chosen = (moments + 1 + 100 * rng.pareto(1.2, count).clip(max=200)).astype(int).tolist()
    for number, (moment, who, back) in enumerate(zip(moments.tolist(), readers, chosen, strict=True)):
        event = {"reader": f"r{who}", "time": datetime.fromtimestamp(END - moment * _GAP, UTC)}
        if number % 10:
            yield event | {"article": article_id(back), "region": f"region{who % 20}"}
        else:
            yield event | {"type": "impression", "shown": [article_id(back + 3 * n) for n in range(10)]}


def fill(
    engine: Engine, real: list[Row], count: int, with_events: bool = True, weekly: Callable[[], object] = lambda: None
) -> None:
    """The last so many articles and their events, a week at a time."""
    for start in range(count - 1, -1, -7 * ARTICLES_A_DAY):
        week = range(start, max(start - 7 * ARTICLES_A_DAY, -1), -1)
        engine.add_articles(articles(real, week))
        if with_events:
            engine.record(events(week))
        weekly()


@cache
def store(data: Path, count: int) -> tuple[Path, float]:
    """A store of so many articles and no events, and the seconds that adding them took. One serves the whole run."""
    path, made = Path(tempfile.mkdtemp()) / "news.db", list(articles(news(data), range(count - 1, -1, -1)))
    atexit.register(shutil.rmtree, path.parent)

    def add() -> None:
        with Engine.open(path) as engine:
            engine.add_articles(made)

    return path, seconds(add)
