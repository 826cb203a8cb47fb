"""Each reader's own acts, chained from newest to oldest in shared columns."""

from collections.abc import Iterator, Sequence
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


_ON_ARTICLE = {act.name.lower(): act for act in Act if act < Act.QUOTED}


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
        # Per act.
        self.earlier = Column(np.int32)
        self.kind = Column(np.uint8)
        self.article = Column(np.int32)
        self.time = Column(np.int64)
        self.latest = Column(np.int32)  # the article's newest doc when the act was logged
        self.phrase = Column(np.int32)

    def add(self, events: Sequence[Event], corpus: Corpus) -> Array:
        """Returns the number of each event's reader."""
        numbers = self.readers.add_all([event.reader for event in events])
        if len(self.readers) > len(self.digest):
            self.digest.extend(list(map(reader_digest, self.readers.since(len(self.digest)))))
            self.newest.pad(len(self.readers))
        acts = [(i, event.time, *act) for i, event in enumerate(events) for act in _acts(event)]
        if not acts:
            return numbers
        places, times, kinds, ids, phrases = zip(*acts, strict=True)
        articles = corpus.catalog.mention(ids)
        self.kind.extend(kinds)
        self.article.extend(articles)
        self.time.extend(list(map(microseconds, times)))
        self.latest.extend(corpus.catalog.latest.array[articles])
        self.phrase.extend(self.phrases.add_all(phrases))
        _chain(numbers[list(places)], len(self.earlier), self.newest.array, self.earlier.grow(len(acts)))
        return numbers

    def forget(self, digest: int) -> list[int]:
        """Cut a reader off from their acts. Returns their number, if we have met them."""
        numbers = np.flatnonzero(self.digest.array == np.uint64(digest))
        self.newest.array[numbers] = -1
        return numbers.tolist()

    def of(self, reader: str, corpus: Corpus) -> Acts:
        """All that a reader did; nothing for one we have not met."""
        number, catalog = self.readers.find(reader), corpus.catalog
        acts = _walk(self.newest.array[number] if number >= 0 else np.int32(-1), self.earlier.array)
        acts = acts[self.time.array[acts].argsort(kind="stable")]
        articles, times = self.article.array[acts], self.time.array[acts]
        docs = self.latest.array[acts]
        _find_seen(docs, articles, times, catalog.latest.array, catalog.previous.array, catalog.seen.array)
        return Acts(self.kind.array[acts], articles, times, docs, self.phrase.array[acts])


def reader_digest(reader: str) -> int:
    return xxhash.xxh3_64_intdigest(reader.encode())


def _acts(event: Event) -> Iterator[tuple[Act, str, str]]:
    """An event as (kind, article id, phrase). What was merely on screen is no act."""
    if event.type in _ON_ARTICLE:
        yield _ON_ARTICLE[event.type], event.article, ""
    elif event.type == "catch_up":
        for quote in event.quotes:
            yield Act.QUOTED, quote.article, quote.text
    elif event.type in ("mute", "unmute"):
        for what, phrase in (("source", event.source), ("word", event.word)):
            if phrase:
                yield Act[f"{event.type}_{what}".upper()], "", phrase


@kernel
def _chain(readers: Array, first: int, newest: Array, earlier: Array) -> None:
    for i, reader in enumerate(readers):
        earlier[i], newest[reader] = newest[reader], first + i


@kernel
def _walk(newest: np.int32, earlier: Array) -> Array:
    """The chain from here, oldest first."""
    count, act = 0, newest
    while act >= 0:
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
