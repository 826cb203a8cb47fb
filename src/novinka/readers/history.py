"""Each reader's own acts, chained from newest to oldest in shared columns."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import xxhash

from novinka.arrays import Array, Column, Columns, Names, kernel
from novinka.corpus import Corpus
from novinka.model import Event
from novinka.model.fields import microseconds


class Act(IntEnum):
    """The event types that leave a trace, with a catch-up split into its quotes."""

    CLICK = 0
    READ = 1
    UNREAD = 2
    STAR = 3
    UNSTAR = 4
    DISMISS = 5
    NOT_A_REPEAT = 6
    NOT_SAME_STORY = 7
    QUOTED = 8
    MUTE_SOURCE = 9
    UNMUTE_SOURCE = 10
    MUTE_WORD = 11
    UNMUTE_WORD = 12


SHOWN = 255  # the kind of trace that an impression leaves for each article. It is no act, and is not kept here
_ON_ARTICLE = {act.name.lower(): act.value for act in Act if act < Act.QUOTED}
_CLICK, _STAR, _UNSTAR = Act.CLICK.value, Act.STAR.value, Act.UNSTAR.value
_ACTS_PER_LIKE = 20  # how far `liked` looks among other acts


class Traces(NamedTuple):
    """A batch of events in numbers: one row for each act, and for each article shown."""

    event: Array  # its place in the batch
    reader: Array
    kind: Array
    article: Array
    time: Array  # microseconds
    acts_before: Array


class Acts(NamedTuple):
    """One reader's acts in time order; ties are in log order."""

    kind: Array
    article: Array
    time: Array  # microseconds
    doc: Array  # the revision that the reader saw; -1 for a mute, or if the article has not arrived
    phrase: Array  # in `History.phrases`: the sentence quoted, or the source or word muted


class History(Columns):
    def __init__(self) -> None:
        self.readers = Names()
        self.newest = Column(np.int32, fill=-1, mutable=True)  # per reader
        self.digest = Column(np.uint64)  # per reader: how a tombstone names them
        self.phrases = Names()
        self.phrases.add_all([""])  # so that 0 means none
        # Per act.
        self.earlier = Column(np.int32)
        self.kind = Column(np.uint8)
        self.article = Column(np.int32)
        self.time = Column(np.int64)
        self.latest = Column(np.int32)  # the article's newest doc when the act was logged
        self.phrase = Column(np.int32)

    def add(self, events: Sequence[Event], corpus: Corpus) -> Traces:
        """Chain the events' acts. Articles are numbered in the events' order, so the batching does not show."""
        readers = self.readers.add_all([event.reader for event in events])
        if len(self.readers) > len(self.digest):
            self.digest.extend(list(map(reader_digest, self.readers.since(len(self.digest)))))
            self.newest.pad(len(self.readers))
        places, kinds, ids, phrases = list[int](), list[int](), list[str](), list[str]()
        for i, given in enumerate(events):  # in flat lists: a tuple for each would keep the garbage collector busy
            for what, id, phrase in _traces(given):
                places.append(i)
                kinds.append(what)
                ids.append(id)
                phrases.append(phrase)
        event, kind = np.array(places, np.int64), np.array(kinds, np.uint8)
        times = np.array([microseconds(e.time) for e in events], np.int64)[event]  # type: ignore[arg-type]
        articles, acts = corpus.catalog.mention(ids), np.flatnonzero(kind != SHOWN)
        first = len(self.earlier)
        self.kind.extend(kind[acts])
        self.article.extend(articles[acts])
        self.time.extend(times[acts])
        self.latest.extend(corpus.catalog.latest.array[articles[acts]])
        self.phrase.extend(self.phrases.add_all(phrases)[acts] if any(phrases) else np.zeros(len(acts)))
        _chain(readers[event[acts]], first, self.newest.array, self.earlier.grow(len(acts)))
        return Traces(event, readers[event], kind, articles, times, first + acts.searchsorted(np.arange(len(kind))))

    def liked(self, reader: int, most: int, before: int | None = None) -> tuple[Array, Array]:
        """The last articles that a reader opened or starred, each once, newest first, and when, in seconds.

        With `before`, as things stood when that act was next.
        """
        newest = int(self.newest.array[reader]) if reader >= 0 else -1
        before = len(self.kind) if before is None else before
        acts = _liked(newest, before, most, self.earlier.array, self.kind.array, self.article.array)
        times = self.time.array[acts]
        order = (-times).argsort(kind="stable")
        return self.article.array[acts[order]], times[order] / 1e6

    def starred(self) -> Array:
        """The articles that any reader's star stands on."""
        marks = np.flatnonzero((self.kind.array == _STAR) | (self.kind.array == _UNSTAR))
        articles = self.article.array[marks]
        readers = _readers(self.newest.array, self.earlier.array)[marks].astype(np.int64) if len(marks) else marks
        order = np.argsort(self.time.array[marks], kind="stable")[::-1]
        last = order[np.unique((readers << 32 | articles)[order], return_index=True)[1]]
        return np.unique(articles[last[(self.kind.array[marks[last]] == _STAR) & (readers[last] >= 0)]])

    def forget(self, digest: int) -> list[int]:
        """Cut a reader off from their acts. Returns their number, if we have met them."""
        numbers = np.flatnonzero(self.digest.array == np.uint64(digest))
        self.newest.array[numbers] = -1
        return numbers.tolist()

    def of(self, reader: str, corpus: Corpus) -> Acts:
        """All that a reader did; nothing for one we have not met."""
        number = self.readers.find(reader)
        return self._acts(_walk(self.newest.array.item(number) if number >= 0 else -1, -1, self.earlier.array), corpus)

    def since(self, reader: int, act: int, corpus: Corpus) -> Acts | None:
        """What a reader did after one of their acts; None if they have been erased since, or did nothing."""
        acts = _walk(self.newest.array.item(reader), act, self.earlier.array)
        return self._acts(acts, corpus) if len(acts) and self.earlier.array[acts[0]] == act else None

    def _acts(self, acts: Array, corpus: Corpus) -> Acts:
        acts, catalog = acts[self.time.array[acts].argsort(kind="stable")], corpus.catalog
        articles, times = self.article.array[acts], self.time.array[acts]
        docs = self.latest.array[acts]
        _find_seen(docs, articles, times, catalog.latest.array, catalog.previous.array, catalog.seen.array)
        return Acts(self.kind.array[acts], articles, times, docs, self.phrase.array[acts])


def reader_digest(reader: str) -> int:
    return xxhash.xxh3_64_intdigest(reader.encode())


def _traces(event: Event) -> Iterable[tuple[int, str, str]]:
    """An event as (kind, article id, phrase)."""
    if event.type in _ON_ARTICLE:
        return ((_ON_ARTICLE[event.type], event.article, ""),)
    if event.type == "impression":
        return [(SHOWN, article, "") for article in dict.fromkeys(event.shown)]
    if event.type == "catch_up":
        return [(Act.QUOTED, quote.article, quote.text) for quote in event.quotes]
    if event.type in ("mute", "unmute"):
        switched = (("source", event.source), ("word", event.word))
        return [(Act[f"{event.type}_{what}".upper()], "", phrase) for what, phrase in switched if phrase]
    return ()


@kernel
def _liked(act: int, before: int, most: int, earlier: Array, kinds: Array, articles: Array) -> Array:
    while act >= before:
        act = earlier[act]
    acts, count = np.empty(min(most, len(earlier)), np.int64), 0
    met = {-1}  # twice an article's number once it is taken, and one more once it is unstarred
    for _ in range(_ACTS_PER_LIKE * most):
        if act < 0 or count == most:
            break
        key, kind = 2 * int(articles[act]), kinds[act]
        if kind == _UNSTAR:
            met.add(key + 1)
        elif key not in met and (kind == _CLICK or (kind == _STAR and key + 1 not in met)):
            met.add(key)
            acts[count] = act
            count += 1
        act = earlier[act]
    return acts[:count]


@kernel
def _chain(readers: Array, first: int, newest: Array, earlier: Array) -> None:
    for i, reader in enumerate(readers):
        earlier[i], newest[reader] = newest[reader], first + i


@kernel
def _readers(newest: Array, earlier: Array) -> Array:
    """Whose each act is; -1 if they have been erased."""
    readers = np.full(len(earlier), -1, np.int32)
    for reader, act in enumerate(newest):
        if act >= 0:
            readers[act] = reader
    for act in range(len(earlier) - 1, -1, -1):
        if earlier[act] >= 0:
            readers[earlier[act]] = readers[act]
    return readers


@kernel
def _walk(newest: int, after: int, earlier: Array) -> Array:
    """The chain from the newest act back to those after another, oldest first."""
    count, act = 0, newest
    while act > after:
        count, act = count + 1, earlier[act]
    acts, act = np.empty(count, np.int64), newest
    for i in range(count - 1, -1, -1):
        acts[i], act = act, earlier[act]
    return acts


@kernel
def _find_seen(docs: Array, articles: Array, times: Array, latest: Array, previous: Array, seen: Array) -> None:
    """Step each doc back to the revision that stood at the act's time. An act that came first saw the first."""
    for i in range(len(docs)):
        early = docs[i] < 0
        doc = latest[articles[i]] if early else docs[i]
        while doc >= 0 and previous[doc] >= 0 and (early or seen[doc] > times[i]):
            doc = previous[doc]
        docs[i] = doc
