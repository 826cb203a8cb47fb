"""Articles and events on their way into the log."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar, cast

import msgspec

from novinka.arrays import Threads
from novinka.corpus import Corpus, Revision
from novinka.engine import facts
from novinka.engine.calls.reading import Reading
from novinka.engine.state import State
from novinka.errors import BadRowsError, InputError, NotFoundError
from novinka.formats.markup import with_clean_html
from novinka.model import Added, Article, CheckedRows, Event, Quote, Recorded
from novinka.store import Fact, Writer
from novinka.text import detect_language, language_code

T = TypeVar("T")
Encoded = tuple[Article, bytes]

# One transaction takes this many rows, or this many bytes.
BATCH_ROWS, BATCH_BYTES = 10_000, 4_000_000


class _Filed(msgspec.Struct, gc=False):  # a tuple for each event would keep the garbage collector busy
    event: Event
    fact: Fact
    count: Recorded  # its caller's


class Writing(Reading):
    def add_articles(self, rows: Iterable[Mapping[str, Any] | Article]) -> Added:
        """Store, index and group these articles. They are durable and usable when this returns.

        Raises BadRowsError if any row is bad, after storing the good ones.
        """
        added, problems = Added(), list[tuple[int, InputError]]()
        # A file that holds an article and then its correction must change nothing the second time either.
        # So a row that equals an outdated revision waits, and reverts the article only if no later row follows it.
        waiting: dict[str, Encoded] = {}
        articles = _checked(rows, Article.checked, problems, finish=with_clean_html)
        encoded = ((article, facts.encode(article)) for article in articles)
        _overlapped(_with_languages(encoded), lambda ready: self._add(*ready, added, waiting))
        for batch, languages in _with_languages(waiting.values()):
            added.unchanged -= len(batch)
            self._add(batch, languages, added, None)
        if problems:
            raise BadRowsError(problems)
        return added

    def record(self, events: Iterable[Mapping[str, Any] | Event]) -> Recorded:
        """Store these events, each once however often it is sent. They are durable when this returns.

        Raises BadRowsError if any row is bad, after storing the good ones.
        """
        recorded, problems = Recorded(), list[tuple[int, InputError]]()
        self._record_all((event, recorded) for event in _checked(events, Event.checked, problems))
        if problems:
            raise BadRowsError(problems)
        return recorded

    def record_together(self, groups: Sequence[Sequence[Event]]) -> list[Recorded]:
        """Store several callers' events, each from `Event.checked`, in shared commits. Returns a count per caller."""
        counts = [Recorded() for _ in groups]
        self._record_all((event, count) for group, count in zip(groups, counts, strict=True) for event in group)
        return counts

    def _add(
        self, batch: list[Encoded], languages: list[str], added: Added, waiting: dict[str, Encoded] | None
    ) -> None:
        with self._replica.deciding() as (state, writer):
            self._log_articles(state, writer, batch, languages, added, waiting)

    def _log_articles(
        self,
        state: State,
        writer: Writer,
        batch: list[Encoded],
        languages: list[str],
        added: Added,
        waiting: dict[str, Encoded] | None = None,
    ) -> None:
        corpus, catalog = state.corpus, state.corpus.catalog
        usual = _usual_language(corpus, languages)
        revisions: list[Revision] = []
        bodies, newest = [], dict[str, int]()
        docs = catalog.docs_of([article.id for article, _ in batch]).tolist()
        for (article, body), language, doc in zip(batch, languages, docs, strict=True):
            digest, known = facts.digest(body), [catalog.digest.array[d] for d in catalog.revisions(doc)]
            current = newest.get(article.id, known[0] if known else None)
            if waiting:
                waiting.pop(article.id, None)
            if digest == current:
                added.unchanged += 1
            elif waiting is not None and digest in known:
                added.unchanged += 1
                waiting[article.id] = article, body
            else:
                added.new += current is None
                added.revised += current is not None
                newest[article.id] = digest
                bodies.append(body)
                revisions.append(Revision(article, language or usual, digest, writer.now, writer.head + len(bodies)))
        if revisions:
            state.add_docs(revisions)
            stories, merges = state.stories.decide(corpus, len(corpus) - len(revisions))
            writer.append(list(map(facts.article_fact, revisions, bodies, stories)))
            writer.append([facts.merge_fact(*merge) for merge in merges])

    def _record_all(self, events: Iterable[tuple[Event, Recorded]]) -> None:
        filed = (_Filed(event, facts.event_fact(_timed(event)), count) for event, count in events)
        _overlapped(_batches(filed, lambda each: len(each.fact.body)), self._record_batch)

    def _record_batch(self, batch: list[_Filed]) -> None:
        start = 0
        for i, filed in enumerate(batch):
            if filed.event.type == "catch_up" and not filed.event.quotes:  # what it quoted depends on the events before
                self._record(batch[start:i])
                self._fill_in_quotes(filed)
                start = i
        self._record(batch[start:])

    def _record(self, batch: list[_Filed]) -> None:
        def apply(state: State, places: list[int]) -> None:
            state.add_events([batch[i].event for i in places])

        new = set(self._replica.append([filed.fact for filed in batch], apply)) if batch else ()
        for i, filed in enumerate(batch):
            if i in new:
                filed.count.new += 1
            else:
                filed.count.duplicates += 1

    def _fill_in_quotes(self, filed: _Filed) -> None:
        """A catch-up that names no quotes stands for the one on offer."""
        event = filed.event
        with suppress(NotFoundError):
            quotes = self.catch_up(event.article, reader=event.reader, at=event.time)
            event.quotes = tuple(Quote(quote.text, quote.article) for quote in quotes)
        filed.fact.body = facts.encode(event)


def language_of(article: Article) -> str:
    return language_code(article.language) or detect_language(article.title, article.text)


def _with_languages(articles: Iterable[Encoded]) -> Iterator[tuple[list[Encoded], list[str]]]:
    for batch in _batches(articles, lambda pair: len(pair[1])):
        yield batch, [language_of(article) for article, _ in batch]


def _checked(
    rows: Iterable[object],
    check: Callable[[object], T],
    problems: list[tuple[int, InputError]],
    finish: Callable[[T], T] = lambda row: row,
) -> Iterator[T]:
    if isinstance(rows, Mapping | str | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"expected a list of rows, not one {type(rows).__name__}")
    is_checked = isinstance(rows, CheckedRows)
    for number, row in enumerate(rows, 1):
        try:
            yield finish(cast(T, row) if is_checked else check(row))
        except InputError as error:
            problems.append((number, error.with_traceback(None)))


def _batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if total >= BATCH_BYTES or len(batch) >= BATCH_ROWS:
                yield batch
                batch, total = [], 0
    except Exception:  # the caller's iterator broke: what it gave before that is still stored
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def _overlapped(batches: Iterator[T], store: Callable[[T], None]) -> None:
    """Store each batch in turn. After the first, another thread does so while this one reads the next."""
    for batch in islice(batches, 1):
        store(batch)
    with Threads(1) as storing:
        last: Future[None] | None = None
        try:
            for batch in batches:
                if last:
                    last.result()
                last = storing.submit(store, batch)
        finally:
            if last:
                last.result()


def _timed(event: Event) -> Event:
    event.time = event.time or datetime.now(UTC)
    return event


def _usual_language(corpus: Corpus, detected: list[str]) -> str:
    """For a text too short to tell: the commonest language among those that came with it and just before it."""
    if all(detected):
        return ""
    before = corpus.texts.language.array[-100:].tolist()
    languages = [language for language in detected if language] + [corpus.lexicon.languages[n] for n in before]
    return max(sorted(set(languages)), key=languages.count, default="en")
