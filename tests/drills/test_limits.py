"""Input beyond each stated limit is refused by a process whose memory and processor time are capped.

The limits of requests and fetches are in test_network_limits.py.
"""

import gzip
import resource
import time
from itertools import repeat

import psutil
import pytest
from drills.harness import apart, articles, flood

from novinka import InputError, metrics
from novinka.formats import BadRow, limits, mind, read_articles, read_events
from novinka.formats.feeds import parse_feed
from novinka.formats.opml import read_opml
from novinka.formats.queries import read_queries

MEMORY, SECONDS = 1 << 30, 60  # on top of what the process has at its start
MILLION = 1_000_000


def opml(path):
    with path.open("rb") as file:
        yield from read_opml(path.name, file)


def trec(path):
    return metrics.evaluate(path, path, ["AP"])


def packed(opening, piece, millions):
    """A gzip file, which may be many gzip files in a row."""
    return [gzip.compress(opening), *repeat(gzip.compress(piece * (MILLION // len(piece))), millions)]


TABLE, RSS, ITEM = b"id,text\n1,", b"<rss><channel>", b"<item><title>a</title></item>"

# name: (reader, a function that gives the file's parts, what the refusal says)
FILES = {
    "row.csv": (read_articles, lambda: flood(TABLE, b"a ", 70), "32,000,000 characters"),
    "quoted.csv": (read_articles, lambda: flood(TABLE + b'"', b"a" * 999 + b"\n", 40), "unbalanced quotes"),
    "line.jsonl": (read_articles, lambda: flood(b'{"id":1}\n{"text":"', b"a", 70, b'"}'), "32,000,000 characters"),
    "text.txt": (read_articles, lambda: flood(b"Title\n", b"word word\n", 40), "32,000,000 characters"),
    "page.html": (read_articles, lambda: flood(b"<html>", b"<p>word\n", 40), "32,000,000 characters"),
    "document.json": (read_articles, lambda: flood(b"[\n", b'{"id":"%s"},\n' % (b"a" * 990), 270), "JSON Lines"),
    "one-line.json": (read_articles, lambda: flood('[{"id":"😀"},'.encode(), b'{"id":1},', 270), "JSON Lines"),
    "short-lines.json": (read_articles, lambda: flood('["😀",\n'.encode(), b'{"id":"abcdefgh"},\n', 270), "JSON Lines"),
    "bomb.csv.gz": (read_articles, lambda: packed(TABLE, b"a", 5000), "500 times its size"),
    "bomb.json.gz": (read_events, lambda: packed(b"[{", b" ", 5000), "500 times its size"),
    "header.csv": (read_articles, lambda: [b"\n" * 200, TABLE], "no header near its top"),
    "keys.jsonl": (read_events, lambda: flood(b"", b'{"a":1}\n', 20), "no column for reader"),
    "text.jsonl": (read_articles, lambda: flood(b'{"text":"', b"a", 30, b'"}'), "limit of 2,000,000"),
    "html.jsonl": (read_articles, lambda: flood(b'{"html":"', b"<p>", 30, b'"}'), "limit of 4,000,000"),
    "deep-html.jsonl": (read_articles, lambda: flood(b'{"html":"', b"<div>", 3, b'"}'), "limit of 2,000 elements"),
    "unclosed.jsonl": (read_articles, lambda: flood(b'{"html":"', b"<div><!--</div>-->", 3, b'"}'), "of 20,000"),
    "title.jsonl": (read_articles, lambda: flood(b'{"title":"', b"a", 30, b'"}'), "limit of 10,000"),
    "id.jsonl": (read_articles, lambda: flood(b'{"id":"', b"a", 30, b'"}'), "limit of 2,000"),
    "metadata.jsonl": (read_articles, lambda: flood(b'{"id":1,"k":[', b"[],", 30, b"1]}"), "1,000,000 bytes"),
    "deep.jsonl": (read_articles, lambda: flood(b'{"id":1}\n{"id":2}\n{"k":', b"[", 30), "nested too deeply"),
    "cells.csv": (read_articles, lambda: flood(TABLE, b"ab,", 30), "the header has 2 cells"),
    "shown.csv": (read_events, lambda: flood(b"reader,shown\nana,", b"ab|", 30), "limit of 1,000"),
    "listed.csv": (read_events, lambda: flood(b"reader,shown\nana,[", b"ab ", 30, b"]"), "limit of 1,000"),
    "large.rss": (read_articles, lambda: flood(RSS, b" ", 70), "32,000,000 bytes"),
    "items.rss": (read_articles, lambda: flood(RSS, ITEM, 10), "10,000 items"),
    "open-items.rss": (read_articles, lambda: flood(RSS, b"<Item><title>a</title></Item >", 10), "10,000 items"),
    "tags.rss": (read_articles, lambda: flood(RSS, b"<a>", 30), "2,000,000 tags"),
    "items.json": (
        read_articles,
        lambda: flood(b'{"version":"https://jsonfeed.org/version/1","items":[', b"{},", 30, b"{}]}"),
        "10,000 items",
    ),
    "large.opml": (opml, lambda: flood(b"<opml>", b"<outline>", 70), "32,000,000 bytes"),
    "bomb.opml.gz": (opml, lambda: packed(b"<opml>", b" ", 5000), "500 times its size"),
    "queries.tsv": (read_queries, lambda: flood(b"", b"1\tharbour bridge\n", 40), "32,000,000 characters"),
    "news.tsv": (mind.read_news, lambda: flood(b"N1\ta\tb\t", b"a ", 70), "32,000,000 characters"),
    "run.gz": (trec, lambda: packed(b"", b"1 0 a 1\n", 5000), "100 times its size"),
}
SLOWEST = ("document.json", "one-line.json", "short-lines.json", "metadata.jsonl", "cells.csv")  # full drill only

CALLS = {
    "10,000": lambda engine: engine.search("a " * 10 * MILLION),
    "limit of 32": lambda engine: engine.search("(" * 4000 + "a" + ")" * 4000),
    "limit of 256": lambda engine: engine.search("NOT " * 2000 + "a"),
    "limit of 64": lambda engine: engine.search('"' + "a " * 4000 + '"'),
    "0 to 1,000": lambda engine: engine.recommend("ana", limit=10**12),
    "0 to 100,000": lambda engine: engine.search("a", offset=10**12),
    "cursor": lambda engine: engine.front_page("ana", cursor="A" * 10 * MILLION),
    "1,000,000": lambda engine: metrics.measure("P@999999999"),
}


def refusal(work):
    def capped():
        space = psutil.Process().memory_info().vms + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (space, space))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        try:
            return next((str(row) for row in work() if isinstance(row, BadRow)), "it was accepted"), time.process_time()
        except InputError as error:
            return str(error), time.process_time()

    message, seconds = apart(capped)
    print(f"\n{seconds:.1f} s: {message[-100:]}")
    return message


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        is_full = metafunc.config.getoption("--full")
        metafunc.parametrize("name", [name for name in FILES if is_full or name not in SLOWEST])


def test_a_file(name, tmp_path):
    read, parts, expected = FILES[name]
    with (path := tmp_path / name).open("wb") as file:
        file.writelines(parts())
    try:
        assert expected in refusal(lambda: read(path))
    finally:
        path.unlink()


@pytest.mark.parametrize(
    ("opening", "piece"), [("<a ", 'a{}="1" '), ("<item>", "<category>{}</category>"), ("<item><tags>", "a{},")]
)
def test_a_feed_that_takes_quadratic_time(opening, piece, monkeypatch):
    monkeypatch.setattr(limits, "FEED_SECONDS", 0.5)
    monkeypatch.setattr(limits, "FEED_SECONDS_PER_MB", 0)
    ending = "/>" if opening == "<a " else "</tags></item>"
    feed = f"<rss><channel>{opening}{''.join(map(piece.format, range(100_000)))}{ending}</channel></rss>"
    assert "takes longer to read than the limit" in refusal(lambda: parse_feed(feed.encode()))


@pytest.mark.parametrize("expected", CALLS)
def test_a_call(expected, engine):
    engine.add_articles(articles(0))
    assert expected in refusal(lambda: CALLS[expected](engine))
