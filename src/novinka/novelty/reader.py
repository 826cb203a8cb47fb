"""Where a reader's acts leave them: what they know, and what they have turned away."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus
from novinka.novelty.knowledge import Knowledge
from novinka.readers import Act, Acts, History

KEPT = 1_000  # readers


@dataclass(frozen=True, slots=True)
class Reader:
    """With no arguments, a stranger."""

    knowledge: Knowledge = field(default_factory=Knowledge)
    dismissed: frozenset[int] = frozenset()  # article numbers
    muted_sources: frozenset[str] = frozenset()  # case-folded
    muted_words: frozenset[str] = frozenset()
    starred: tuple[int, ...] = ()  # article numbers, the latest first
    kept_unread: tuple[int, ...] = ()  # likewise


STRANGER = Reader()


class _Kept(NamedTuple):
    reader: Reader
    newest: int  # the last act that it allows for
    awaited: Array  # the articles that were acted on before they arrived
    involved: frozenset[int]  # those that were quoted or marked unread: reading one does more than add to what is known


class Readers:
    """Works a reader out from their acts, and keeps the result for as long as it holds."""

    def __init__(self, history: History, corpus: Corpus) -> None:
        self.history, self.corpus = history, corpus
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._lock = threading.Lock()

    def __getitem__(self, name: str) -> Reader:
        number = self.history.readers.find(name)
        if number < 0:
            return STRANGER
        newest = int(self.history.newest.array[number])
        with self._lock:
            kept = self._kept.pop(name, None)
            # It holds until they act again, or an article that they acted on early arrives.
            if kept and (self.corpus.catalog.latest.array[kept.awaited] >= 0).any():
                kept = None
            if kept and kept.newest != newest:
                kept = self._read_on(kept, number, newest)
            self._kept[name] = kept = kept or self._afresh(name, newest)
            if len(self._kept) > KEPT:
                self._kept.popitem(last=False)
        return kept.reader

    def _afresh(self, name: str, newest: int) -> _Kept:
        acts = self.history.of(name, self.corpus)
        involved = acts.article[(acts.kind == Act.QUOTED.value) | (acts.kind == Act.UNREAD.value)]
        reader = _reader(acts, self.history, self.corpus)
        return _Kept(reader, newest, acts.article[acts.doc < 0], frozenset(involved.tolist()))

    def _read_on(self, kept: _Kept, number: int, newest: int) -> _Kept | None:
        """If all that they have done since is read, their long history need not be gone through again."""
        acts = self.history.since(number, kept.newest, self.corpus)
        if acts is None or not (_reads(acts) & (acts.doc >= 0)).all() or kept.involved & set(acts.article.tolist()):
            return None
        knowledge = kept.reader.knowledge.after_reading(self.corpus, acts.doc)
        return kept._replace(reader=replace(kept.reader, knowledge=knowledge), newest=newest)


def _reads(acts: Acts) -> Array:
    reads: Array = (acts.kind == Act.CLICK.value) | (acts.kind == Act.READ.value)
    return reads


def _reader(acts: Acts, history: History, corpus: Corpus) -> Reader:
    def articles(kind: Act) -> frozenset[int]:
        return frozenset(acts.article[acts.kind == kind.value].tolist())

    def muted(mute: Act, unmute: Act) -> frozenset[str]:
        switches = np.flatnonzero((acts.kind == mute.value) | (acts.kind == unmute.value))
        last = {history.phrases[acts.phrase[i]].casefold(): acts.kind[i] for i in switches}
        return frozenset(phrase for phrase, kind in last.items() if kind == mute)

    standing = _standing(acts)
    read = acts.doc[standing & _reads(acts)]
    quotes = np.flatnonzero(standing & (acts.kind == Act.QUOTED.value))
    quoted = {
        sentence: doc
        for i in (quotes[~np.isin(acts.doc[quotes], read)].tolist() if len(quotes) else ())
        for doc, sentence in _find_quote(history.phrases[acts.phrase[i]], int(acts.doc[i]), corpus)
    }
    docs = np.sort(np.concatenate((read, np.fromiter(quoted.values(), np.int64))))
    knowledge = Knowledge(
        docs[np.diff(docs, prepend=-1) > 0],  # np.unique hashes, which takes ten times as long
        np.array(sorted(quoted), np.int64),
        articles(Act.NOT_A_REPEAT),
        articles(Act.NOT_SAME_STORY),
    )
    sources, words = muted(Act.MUTE_SOURCE, Act.UNMUTE_SOURCE), muted(Act.MUTE_WORD, Act.UNMUTE_WORD)
    starred, kept_unread = _left(acts, Act.STAR, Act.UNSTAR), _left(acts, Act.UNREAD, Act.CLICK, Act.READ)
    return Reader(knowledge, articles(Act.DISMISS), sources, words, starred, kept_unread)


def _left(acts: Acts, mark: Act, *undoing: Act) -> tuple[int, ...]:
    """The articles that have arrived and still have this mark, the last marked first."""
    if not len(marked := acts.article[(acts.kind == mark.value) & (acts.doc >= 0)]):
        return ()
    touching = np.flatnonzero(np.isin(acts.article, marked, kind="table"))[::-1]
    touching = touching[np.isin(acts.kind[touching], (mark, *undoing))]
    last = touching[np.sort(np.unique(acts.article[touching], return_index=True)[1])]
    return tuple(acts.article[last[acts.kind[last] == mark.value]].tolist())


def _standing(acts: Acts) -> Array:
    """Which acts are on an article that has arrived, and was not marked unread afterwards."""
    standing: Array = acts.doc >= 0
    unread = np.flatnonzero(acts.kind == Act.UNREAD.value)
    last_unread = dict(zip(acts.article[unread].tolist(), unread.tolist(), strict=True))
    if last_unread:
        touched = np.flatnonzero(np.isin(acts.article, acts.article[unread]))
        standing[touched] &= touched > [last_unread[article] for article in acts.article[touched].tolist()]
    return standing


def _find_quote(quote: str, doc: int, corpus: Corpus) -> list[tuple[int, int]]:
    """(doc, sentence) for each sentence quoted. The article may have been revised between the quoting and the event."""
    texts, wanted = corpus.texts, quote.strip().encode()
    for revision in corpus.catalog.revisions(doc):
        start, stop = texts.bounds.array[3 * revision], texts.bounds.array[3 * revision + 2]
        at = texts.data.array[start:stop].tobytes().rfind(wanted)
        if at >= 0:
            numbers = texts.sentences(revision)
            starts, stops = (
                column.array[numbers.start : numbers.stop] - start for column in (texts.starts, texts.stops)
            )
            overlap = np.minimum(stops, at + len(wanted)) - np.maximum(starts, at)
            return [(revision, numbers[i]) for i in np.flatnonzero(2 * overlap > stops - starts)]
    return []
