"""Text to term ids, the index, and the whole durable import."""

import gzip
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import msgspec
import numpy as np
import tantivy

from benchmarks import years
from benchmarks.common import Figure, command, each_seconds, news, news_file, seconds
from novinka import Article, Engine
from novinka.arrays import packed
from novinka.corpus import Corpus, Revision
from novinka.text import Lexicon

BATCH = 1000


def run(data: Path) -> Iterator[Figure]:
    rows = news(data)
    yield from _analysis([f"{row.get('title', '')}\n{row.get('text', '')}" for row in rows])
    yield from _index(rows)
    with tempfile.TemporaryDirectory() as scratch:
        yield from _imports(rows, news_file(data), Path(scratch))
    yield from _growth(data)


def _analysis(texts: list[str]) -> Iterator[Figure]:
    """Both sides split, lower-case and stem. Ours starts with an empty vocabulary, and finds sentences too."""

    def ours(texts: list[str]) -> None:
        lexicon = Lexicon()
        for start in range(0, len(texts), BATCH):
            buffer, bounds = packed(batch := texts[start : start + BATCH])
            fields = np.stack([bounds[:-1], bounds[1:]], axis=1)
            found = lexicon.analyse(buffer, fields, ["en"] * len(batch), np.zeros(len(batch), bool))
            lexicon.term_of.array.take(found.words)

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    analyser = builder.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.stemmer("english")).build()

    def theirs() -> None:
        for text in texts:
            analyser.analyze(text)

    ours(texts[:BATCH])
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    our_time, their_time = seconds(lambda: ours(texts), 3), seconds(theirs, 2)
    yield Figure("text to term ids", megabytes / our_time, "MB/s")
    yield Figure("text to term ids, against tantivy's analyser", their_time / our_time, "x", at_least=4)


def _index(rows: list[dict]) -> Iterator[Figure]:
    """Both sides build in memory, stem, and keep the text and the words' positions."""
    revisions = [Revision(Article.checked(row), "en", 0, 2**60, 0) for row in rows]

    def ours(revisions: list[Revision]) -> None:
        corpus = Corpus()
        for start in range(0, len(revisions), BATCH):
            corpus.add(revisions[start : start + BATCH])
        assert len(corpus.postings) == len(revisions)

    def theirs() -> None:
        with sqlite3.connect(":memory:") as fts:
            fts.execute("CREATE VIRTUAL TABLE news USING fts5(title, text, tokenize='porter unicode61')")
            fts.executemany("INSERT INTO news VALUES (?, ?)", [(r.article.title, r.article.text) for r in revisions])
        fts.close()

    ours(revisions[:BATCH])
    our_time, their_time = seconds(lambda: ours(revisions), 3), seconds(theirs, 2)
    yield Figure("index build", len(rows) / our_time, "articles/s")
    yield Figure("index build, against SQLite FTS5", their_time / our_time, "x", at_least=2)


def _imports(rows: list[dict], file: Path, scratch: Path) -> Iterator[Figure]:
    """Whole commands, from the start of the process to its end, checkpoint included."""
    unlabelled = scratch / "no-language.jsonl.gz"
    lines = msgspec.json.Encoder().encode_lines([row | {"language": None} for row in rows])
    unlabelled.write_bytes(gzip.compress(lines, 3))
    command("--db", scratch / "warm-up.db", "import", file)
    for name, source in (("import", file), ("import, language removed", unlabelled)):
        taken = command("--db", scratch / f"{name}.db", "import", source).seconds
        yield Figure(f"novinka {name}", len(rows) / taken, "articles/s", at_least=5000)

    with Engine.open(scratch / "import.db") as engine:
        fresh = [[row] for row in years.articles(rows, range(300, -1, -1))]
        times = each_seconds(engine.add_articles, fresh)[1:]
    yield Figure("add one article to the full store, median", 1000 * median(times), "ms")
    yield Figure("add one article to the full store, p95", 1000 * np.percentile(times, 95), "ms", at_most=10)


def _growth(data: Path) -> Iterator[Figure]:
    (_, small), (_, large) = years.store(data, 33_000), years.store(data, 330_000)
    yield Figure("add_articles", 33_000 / small, "articles/s")
    yield Figure("time for 330,000 articles, against 33,000", large / small, "x", at_most=12)
