"""The server under wrk: GET /v1/next beside OpenSearch's more_like_this, and durable events a second.

The store is made by `novinka import`, timed as a whole command beside OpenSearch's bulk indexing.
Both servers get the same articles in the same random order, one after the other, and share the cores with wrk.
Without OPENSEARCH_HOME (see opensearch.py) only our own figures are given.
"""

import json
import operator
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import httpx
import psutil

from benchmarks import opensearch
from benchmarks.common import Figure, command, news, news_file
from benchmarks.serving import serving
from novinka import Engine

SECONDS, CLIENTS, READERS = 6, 8, 500
WORKERS = {1: "1 worker", 2: "2 workers"}

# Each line of the file is a path, a tab and a body. @ in a body becomes a number that no other request has.
_SCRIPT = """
local lines, sent = {}, 0
function init(args)
  for line in io.lines(args[1]) do lines[#lines + 1] = {line:match("(.-)\\t(.*)")} end
  run, fresh = args[2], args[3] == "fresh"
end
function request()
  sent = sent + 1
  local path, body = unpack(lines[sent % #lines + 1])
  if body == "" then return wrk.format("GET", path) end
  return wrk.format("POST", path, nil, fresh and (body:gsub("@", run .. "-" .. sent)) or body)
end
function done(summary, latency)
  local e = summary.errors
  print("RESULT", summary.requests, summary.duration, latency:percentile(95), e.status + e.connect + e.read + e.timeout)
end
"""


class Load(NamedTuple):
    requests: int
    per_second: float
    p95_ms: float


class Serving(NamedTuple):
    per_second: float  # with CLIENTS
    p95_ms: float  # with one client
    busy_p95_ms: float  # with CLIENTS
    cpu_ms: float  # a request, in all its processes
    megabytes: float  # resident, with any child process; a page that they share counts once


def run(data: Path) -> Iterator[Figure]:
    ids = [article["id"] for article in news(data)]
    random.Random(0).shuffle(ids)
    anonymous = [(f"/v1/next?{urlencode({'article': id})}", "") for id in ids]
    personal = [(f"{path}&reader=r{i % READERS}", "") for i, (path, _) in enumerate(anonymous)]
    ours = {}
    with tempfile.TemporaryDirectory() as folder:
        command("--db", f"{folder}/sample.db", "import", _first_articles(data, Path(folder)))  # compiles, if need be
        imported = command("--db", f"{folder}/start/news.db", "import", news_file(data)).seconds
        yield Figure("novinka import, the whole command", imported, "s")
        with Engine.open(f"{folder}/start/news.db") as engine:
            engine.record({"reader": f"r{i % READERS}", "article": id} for i, id in enumerate(ids[-20 * READERS :]))
            engine.maintain()
            key = engine.create_key().token or ""
        for workers, name in WORKERS.items():
            with serving(f"{shutil.copytree(f'{folder}/start', f'{folder}/{workers}')}/news.db", workers) as (url, pid):
                ours[name] = _serving(url, pid, anonymous, key, warm_up=2)
                yield from _figures(f"{name}: GET /v1/next", ours[name])
                rate = _wrk(url, personal, key, CLIENTS, SECONDS // 2).per_second
                yield Figure(f"{name}: GET /v1/next for readers of 20 articles, {CLIENTS} clients", rate, "requests/s")
                yield from _events(name, url, key, ids)
    if home := os.environ.get("OPENSEARCH_HOME"):
        yield from _beside_opensearch(Path(home), news(data), ids, imported, ours)


def _first_articles(data: Path, folder: Path) -> Path:
    path = folder / "first.jsonl"
    path.write_text("\n".join(map(json.dumps, news(data)[:1_000])))
    return path


def _beside_opensearch(
    home: Path, articles: list[dict[str, Any]], ids: list[str], imported: float, ours: dict[str, Serving]
) -> Iterator[Figure]:
    with opensearch.node(home) as (url, pid):
        indexed = opensearch.index(url, "news", articles, for_likes=True)
        requests = [(opensearch.SEARCH, opensearch.query(id).decode()) for id in ids]
        peer = _serving(url, pid, requests, "", warm_up=30)  # Java compiles as it goes
        again = opensearch.index(url, "plain", articles, for_likes=False)
    yield Figure("OpenSearch bulk indexing", indexed, "s")
    yield Figure("OpenSearch bulk indexing again, warm and with no term vectors", again, "s")
    yield Figure("import speed, against OpenSearch", indexed / imported, "x", at_least=2)
    yield from _figures("OpenSearch more_like_this", peer)
    for name, own in ours.items():
        ratio, against = Serving(*map(operator.truediv, own, peer)), f"{name}, against OpenSearch"
        yield Figure(f"{against}: requests a second", ratio.per_second, "x", at_least=2)
        yield Figure(f"{against}: p95 with one client", ratio.p95_ms, "x", at_most=0.5)
        yield Figure(f"{against}: p95 with {CLIENTS} clients", ratio.busy_p95_ms, "x", at_most=0.5)
        yield Figure(f"{against}: memory", ratio.megabytes, "x", at_most=0.5)


def _figures(name: str, measured: Serving) -> Iterator[Figure]:
    yield Figure(f"{name}, {CLIENTS} clients", measured.per_second, "requests/s")
    yield Figure(f"{name}, p95 with one client", measured.p95_ms, "ms")
    yield Figure(f"{name}, p95 with {CLIENTS} clients", measured.busy_p95_ms, "ms")
    yield Figure(f"{name}, CPU time a request", measured.cpu_ms, "ms")
    yield Figure(f"{name}, resident memory", measured.megabytes, "MB")


def _serving(url: str, pid: int, requests: list[tuple[str, str]], key: str, warm_up: int) -> Serving:
    processes = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    _wrk(url, requests[::-1], key, CLIENTS, warm_up)
    before = _cpu_seconds(processes)
    busy = _wrk(url, requests, key, CLIENTS, SECONDS)
    cpu = _cpu_seconds(processes) - before
    alone = _wrk(url, requests, key, 1, SECONDS)
    memory = sum(process.memory_full_info().pss for process in processes)
    return Serving(busy.per_second, alone.p95_ms, busy.p95_ms, 1000 * cpu / busy.requests, memory / 1e6)


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _events(workers: str, url: str, key: str, ids: list[str]) -> Iterator[Figure]:
    choose = random.Random(1)
    batches = [
        [{"reader": f"e{choose.randrange(50_000)}", "article": choose.choice(ids), "id": f"@-{i}"} for i in range(100)]
        for _ in range(2_000)
    ]
    for clients in (1, CLIENTS):
        before = _facts(url, key)
        load = _wrk(url, [("/v1/events", json.dumps(batch)) for batch in batches], key, clients, SECONDS // 2, True)
        assert _facts(url, key) - before >= 100 * load.requests, "an acknowledged event is not in the log"
        name = f"{workers}: durable events in batches of 100, {clients} client{'s' * (clients > 1)}"
        yield Figure(name, 100 * load.per_second, "events/s", at_least=20_000)


def _facts(url: str, key: str) -> float:
    metrics = httpx.get(f"{url}/metrics", headers={"Authorization": f"Bearer {key}"}, trust_env=False).text
    return float(re.findall(r"\nnovinka_log_position (\S+)", metrics)[0])


def _wrk(url: str, requests: list[tuple[str, str]], key: str, clients: int, seconds: int, fresh: bool = False) -> Load:
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "script.lua"), Path(folder, "requests")
        script.write_text(_SCRIPT)
        lines.write_text("".join(f"{path}\t{body}\n" for path, body in requests))
        headers = ["-H", "Content-Type: application/json", *(["-H", f"Authorization: Bearer {key}"] if key else [])]
        command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}", "--timeout=30", *headers, "-s", str(script), url]
        arguments = [str(lines), str(time.time_ns()), "fresh" if fresh else "same"]
        output = subprocess.run([*command, "--", *arguments], check=True, capture_output=True, text=True).stdout
    count, microseconds, p95, errors = map(float, output.partition("RESULT")[2].split())
    assert not errors, output
    return Load(int(count), 1e6 * count / microseconds, p95 / 1000)
