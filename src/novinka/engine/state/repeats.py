"""Which feed articles add nothing to which others.

A verdict drifts as term statistics change, and an app needs thousands at once, the same each time. So, like stories,
these are decided once, as an article arrives, and logged. They hold for every account.
"""

from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Any

import msgspec
import numpy as np

from novinka.arrays import SLOTS, Array, Column, Columns, kernel
from novinka.corpus import Corpus
from novinka.engine import facts
from novinka.engine.state.carriage import Carriage, Carried
from novinka.novelty import Knowledge, judge
from novinka.novelty.background import EDITION_GAP, EDITION_SHARE
from novinka.novelty.nearby import KEY_TERMS, REACH, Nearby
from novinka.store import Fact
from novinka.stories import Stories

CANDIDATES = 64  # from the index, and as many from the story
COMPARED, COMBINED = 16, 4  # of the closest texts: one at a time, and two at a time
LEAST_SHARE = 0.5  # of its terms that a repeat has in common with its original


class Repeated(msgspec.Struct):
    """The body of a fact. A doc is named by its log position, and a text by that of the first doc to have it."""

    copies: list[tuple[int, int]] = []  # a doc, and the text that it is a copy of
    repeats: list[tuple[int, int, int]] = []  # a text, and two that tell all of it; the same one twice if that does


_read = msgspec.json.Decoder(Repeated).decode


class Repeats(Columns):
    def __init__(self) -> None:
        self.copy_of = Column(np.int64, mutable=True)  # per doc: a text, or 0 if it has its own
        self.triples = Column(np.int64)
        self.inboxes: dict[Hashable, Any] = {}  # a cache for `inbox_of`

    def settle(self) -> None:
        self.inboxes.clear()

    def apply(self, body: bytes, corpus: Corpus) -> None:
        self._note(_read(body), corpus)

    def decide(self, carried: Carried, first: int, carriage: Carriage, corpus: Corpus, stories: Stories) -> list[Fact]:
        """Compare a delivery's docs, from `first` on, with those before them. The caller logs the result."""
        decided, everything = Repeated(), ~corpus.catalog.removed.array
        listed = [doc for doc in corpus.catalog.docs_of(carried.articles).tolist() if corpus.catalog.live.array[doc]]
        imported = sorted(doc for doc in listed if not carriage.supplier_of(doc))  # these were never compared
        for doc in (*imported, *range(first, len(corpus))):
            found = _Comparison(self, corpus, stories, doc).run(everything, may_be_copy=doc >= first)
            self._note(found, corpus)
            decided.copies += found.copies
            decided.repeats += found.repeats
        return [Fact(facts.REPEATED, "", None, facts.encode(decided))] if decided != Repeated() else []

    def texts(self, docs: Array, corpus: Corpus) -> Array:
        """Each doc's text. Copies share one, so a wire report in 300 outlets costs no more than in two."""
        texts: Array = corpus.catalog.position.array[docs]
        noted = np.flatnonzero(docs < len(self.copy_of))
        copied = self.copy_of.array[docs[noted]]
        texts[noted[copied > 0]] = copied[copied > 0]
        return texts

    def _note(self, found: Repeated, corpus: Corpus) -> None:
        positions = corpus.catalog.position.array
        for position, text in found.copies:
            if (doc := int(positions.searchsorted(position))) < len(positions) and positions[doc] == position:
                self.copy_of.pad(doc + 1)
                self.copy_of.array[doc] = text
        if found.repeats:
            self.triples.extend(np.ravel(found.repeats))


class _Comparison:
    """One doc against the earlier ones that are most like it."""

    def __init__(self, repeats: Repeats, corpus: Corpus, stories: Stories, doc: int) -> None:
        self._repeats, self._corpus, self._stories, self._doc = repeats, corpus, stories, doc

    def run(self, everything: Array, *, may_be_copy: bool) -> Repeated:
        doc, previous = self._doc, int(self._corpus.catalog.previous.array[self._doc])
        ours = self._text(doc)
        if may_be_copy and previous >= 0 and self._tell(doc, previous) and self._tell(previous, doc):
            return Repeated(copies=[(ours, self._text(previous))])
        repeats, partial = [], dict[int, int]()
        former = set(map(self._text, self._corpus.catalog.revisions(previous)))
        for other, text, our_share, their_share in self._closest(everything):
            told = our_share >= LEAST_SHARE and self._tell(doc, other)
            tells = their_share >= LEAST_SHARE and self._tell(other, doc)
            # A touched-up copy is still the others' repeat, unless it takes something back. It has a text of its own,
            # so that whoever read this very article is shown the edit.
            if text in former:
                repeats += [(ours, text, text), (text, ours, ours)] * (told and tells)
                continue
            if may_be_copy and told and tells and self._has_same_body(other):
                return Repeated(copies=[(ours, text)])
            repeats += [(ours, text, text)] * told + [(text, ours, ours)] * tells
            if not told and len(partial) < COMBINED:
                partial[other] = text
        if len(partial) > 1 and all(repeat[0] != ours for repeat in repeats) and self._tell(doc, *partial):
            repeats += [(ours, partial[a], partial[b]) for a, b in combinations(partial, 2) if self._tell(doc, a, b)]
        return Repeated(repeats=repeats)

    def _closest(self, everything: Array) -> Iterator[tuple[int, int, float, float]]:
        """One doc of each text, with the share of our terms that it has, and of its terms that we have."""
        corpus, doc, vectors = self._corpus, self._doc, self._corpus.vectors
        nearby = Nearby(corpus)
        query = nearby.key_terms(np.array([doc]), np.ones(1), KEY_TERMS)
        found, _ = nearby.search(query, doc, REACH, everything, CANDIDATES)
        story = self._stories.members(self._stories.of_doc.array[doc])
        others = np.union1d(found[found < doc], story[story < doc][-CANDIDATES:])[::-1]
        others = others[corpus.catalog.article.array[others] != corpus.catalog.article.array[doc]]
        shares = _shares(doc, others, vectors.bounds.array, vectors.terms.array, SLOTS.zeros(len(vectors.frequency)))
        close = np.flatnonzero(shares.max(axis=1) >= LEAST_SHARE)
        if not len(close):
            return
        close = close[(-shares[close].sum(axis=1)).argsort(kind="stable")]
        others, shares = others[close], shares[close]
        passed, compared = self._outdated(others[shares[:, 0] >= EDITION_SHARE]), 0
        texts = self._repeats.texts(others, corpus).tolist()
        for other, text, (our_share, their_share) in zip(others.tolist(), texts, shares.tolist(), strict=True):
            if text not in passed and compared < COMPARED:
                passed.add(text)
                compared += 1
                yield other, text, our_share, their_share

    def _outdated(self, alike: Array) -> set[int]:
        """Texts that the doc is news after, though it may equal them: its outlet's editions but the last."""
        catalog, doc = self._corpus.catalog, self._doc
        source, published = catalog.source.array, catalog.published.array
        is_edition = (source[alike] == source[doc]) & (published[alike] <= published[doc] - EDITION_GAP)
        editions = alike[is_edition][published[alike[is_edition]].argsort(kind="stable")]
        texts = self._repeats.texts(editions, self._corpus).tolist()
        return set(texts) - set(texts[-1:])

    def _tell(self, doc: int, *known: int) -> bool:
        """Whether the `known` docs tell all that this one does."""
        knowledge = Knowledge(np.array(sorted(known), np.int64))
        [found] = judge(self._corpus, self._stories.of_doc.array, np.array([doc]), knowledge, brief=True)
        return found.verdict == "repeat"

    def _has_same_body(self, other: int) -> bool:
        """The headlines may differ, unless there is little else."""
        texts = self._corpus.texts
        ours, theirs = (texts.fingerprints.array[s.start : s.stop] for s in map(texts.sentences, (self._doc, other)))
        return np.array_equal(ours[len(ours) > 2 :], theirs[len(ours) > 2 :])

    def _text(self, doc: int) -> int:
        return int(self._repeats.texts(np.array([doc]), self._corpus)[0])


@kernel
def _shares(doc: int, others: Array, bounds: Array, terms: Array, is_ours: Array) -> Array:
    shares = np.zeros((len(others), 2))
    for i in range(bounds[doc], bounds[doc + 1]):
        is_ours[terms[i]] = 1
    for k, other in enumerate(others):
        common = 0
        for i in range(bounds[other], bounds[other + 1]):
            common += is_ours[terms[i]]
        shares[k, 0] = common / max(bounds[doc + 1] - bounds[doc], 1)
        shares[k, 1] = common / max(bounds[other + 1] - bounds[other], 1)
    for i in range(bounds[doc], bounds[doc + 1]):
        is_ours[terms[i]] = 0
    return shares
