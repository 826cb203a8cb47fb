"""Read next, the catch-up and verdicts, for readers with long histories."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import Figure, command, news, p95_ms
from novinka import Engine

REQUESTS = 1000


def run(data: Path) -> Iterator[Figure]:
    rng, ids = random.Random(0), [row["id"] for row in news(data)]
    read = {"ana": rng.sample(ids, 1000), "ben": rng.sample(ids, 20_000)}
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch) / "news.db"
        with Engine.open(store) as engine:
            engine.add_articles(news(data))
            engine.record({"reader": reader, "article": id} for reader in read for id in read[reader])
            engine.maintain()
        with Engine.open(store) as engine:
            asked = rng.sample(ids, REQUESTS)
            for name, call, target in (
                ("read_next, no reader", lambda id: engine.read_next(id), None),
                ("read_next, 1,000 read", lambda id: engine.read_next(id, reader="ana"), 2),
                ("read_next, 20,000 read", lambda id: engine.read_next(id, reader="ben"), None),
                ("catch_up, 1,000 read", lambda id: engine.catch_up(id, reader="ana"), None),
                ("novelty, 1,000 read", lambda id: engine.novelty(id, reader="ana"), None),
            ):
                p95_ms(call, rng.sample(ids, 200))  # loads the kernels, on other articles
                yield Figure(f"{name}, p95", p95_ms(call, asked), "ms", at_most=target)
        runs = sorted(command("--db", store, "next", id, "--reader", "ana") for id in asked[:5])
        yield Figure("novinka next, whole process, median", runs[2].seconds, "s", at_most=1.5)
        yield Figure("novinka next, peak memory", max(run.megabytes for run in runs), "MB", at_most=500)
        yield Figure("novinka --help, median", sorted(command("--help").seconds for _ in range(5))[2], "s", at_most=0.2)
