"""Which of an account's items are unread. It is worked out from logged facts alone."""

import weakref
from collections.abc import Collection
from functools import cached_property

import numpy as np

from novinka.arrays import Array
from novinka.engine.state import State
from novinka.model.account import Account
from novinka.model.inbox import Selection, Stream

KEPT = 8  # inboxes


def starred_docs(state: State, reader: str) -> Array:
    """Each article's newest doc."""
    docs: Array = state.corpus.catalog.latest.array[list(state.readers[reader].starred)]
    return docs


def inbox_of(state: State, visible: Array, account: Account, feeds: tuple[int, ...]) -> "Inbox":
    """A sync asks hundreds of times, so one is kept until the reader acts or the gate's mask is made again.

    That mask does not outlast a delivery.
    """
    kept, key = state.repeats.inboxes, (account.reader, account.preferences.fold, feeds)
    inbox: Inbox | None = kept.pop(key, None)
    if inbox is None or inbox.visible is not visible or inbox.reader is not state.readers[account.reader]:
        inbox = Inbox(weakref.proxy(state), visible, account, feeds)  # so that a replaced state is freed at once
    kept[key] = inbox
    if len(kept) > KEPT:
        del kept[next(iter(kept))]
    return inbox


class Inbox:
    """Use it with the replica's lock held. The masks are per doc, and docs are in the order of their item ids."""

    def __init__(self, state: State, visible: Array, account: Account, feeds: Collection[int]) -> None:
        self.state, self.visible, self.account, self._feeds = state, visible, account, feeds
        self.corpus, self.catalog, self.reader = state.corpus, state.corpus.catalog, state.readers[account.reader]
        self.knowledge, carriage = self.reader.knowledge, state.carriage
        pairs = np.flatnonzero(np.isin(carriage.feed.array, list(feeds)))
        self._carriers, self._carried = carriage.feed.array[pairs], carriage.article.array[pairs]
        # By family, since the version that the account reads may be another feed's. The last value assigned stays.
        first_feed = np.zeros(len(self.catalog.ids), np.int32)
        first_feed[carriage.families(self._carried[::-1])] = self._carriers[::-1]
        self.feed: Array = first_feed[carriage.families(self.catalog.article.array)]
        self.listed: Array = visible & (self.feed > 0)

    @cached_property
    def read(self) -> Array:
        """By the person, as against folded."""
        return self._mask(self.knowledge.whole(self.corpus))

    @cached_property
    def starred(self) -> Array:
        starred: Array = self._mask(starred_docs(self.state, self.account.reader)) & self.visible
        return starred

    @cached_property
    def unread(self) -> Array:
        return self._mask(self.unread_among(np.flatnonzero(self.listed)))

    def unread_among(self, docs: Array) -> Array:
        """Those of these ascending docs that are not read, and repeat neither what is nor an earlier one of them."""
        docs = docs[~self.read[docs]]
        if not self.account.preferences.fold:
            return docs
        texts, known = self._texts(docs), self._texts(np.flatnonzero(self.read))
        corrected = self._are_corrections(docs, texts)
        is_open = ~np.isin(texts, known) & ~np.isin(texts, texts[corrected])
        open_texts, first = np.unique(texts[is_open], return_index=True)
        first = np.flatnonzero(is_open)[first]
        shown = corrected | np.isin(self.catalog.article.array[docs], self._kept_unread())
        shown[first[~self._are_told(open_texts, first, np.concatenate((known, texts[corrected])))]] = True
        return docs[shown]

    def select(self, selection: Selection) -> Array:
        """The docs, ascending."""
        # A star outlives its feed, and can be given to a shared article on the web.
        starring, chosen = any(stream.state == "starred" for stream in selection.only), np.zeros_like(self.listed)
        for stream in (selection.stream, *selection.others):
            chosen |= (self.visible if starring or stream.state == "starred" else self.listed) & self._in(stream)
        for stream in selection.only:
            chosen &= self._in(stream)
        for stream in selection.without:
            chosen &= ~self._in(stream)
        if selection.since is not None:
            chosen &= self.catalog.seen.array >= selection.since
        if selection.until is not None:
            chosen &= self.catalog.seen.array <= selection.until
        return np.flatnonzero(chosen)

    def docs_of(self, ids: Collection[int]) -> Array:
        """The revisions with these item ids, outdated ones too, of articles that the account may see."""
        positions, wanted = self.catalog.position.array, np.fromiter(dict.fromkeys(ids), np.int64)
        wanted = wanted[wanted <= positions[-1:].max(initial=-1)]
        docs = positions.searchsorted(wanted)
        docs = docs[positions[docs] == wanted]
        found: Array = docs[self.visible[self.catalog.latest.array[self.catalog.article.array[docs]]]]
        return found

    def other_feeds(self, docs: Array) -> dict[int, list[str]]:
        """For each of these docs that has any, the names of the account's feeds that list it besides its own."""
        carriage = self.state.carriage
        places, pairs = carriage.listings(docs, self._feeds, self.corpus)
        others = carriage.feed.array[pairs] != self.feed[docs[places]]
        return carriage.named(docs[places[others]], pairs[others])

    def _in(self, stream: Stream) -> Array:
        within: Array = self.visible if stream.feeds is None else np.isin(self.feed, stream.feeds)
        if stream.state:
            marked = self.starred if stream.state == "starred" else self.unread
            within = within & (~marked if stream.state == "read" else marked)
        return within

    def _are_told(self, texts: Array, places: Array, known: Array) -> Array:
        """Which of these distinct texts repeat known ones, or ones that have an earlier place and are shown."""
        triples = self.state.repeats.triples.array.reshape(-1, 3)
        triples = triples[np.isin(triples[:, 0], texts)]
        is_known = np.isin(triples[:, 1:], known)
        usable = (is_known | np.isin(triples[:, 1:], texts)).all(axis=1)
        triples, is_known = triples[usable], is_known[usable]
        found = places.take(texts.searchsorted(triples), mode="clip") if len(texts) else triples
        found[:, 1:][is_known] = -1
        found = found[found[:, 1:].max(axis=1) < found[:, 0]]
        told = set[int]()
        for place, first, second in found[found[:, 0].argsort()].tolist():
            if first not in told and second not in told:  # or a chain of rewrites could drift away from what is shown
                told.add(place)
        return np.isin(places, list(told))

    def _are_corrections(self, docs: Array, texts: Array) -> Array:
        """Which docs differ from the revision of their article that was last read. Those are never folded."""
        read, last_read = np.flatnonzero(self.read), np.full(len(self.catalog.ids), -1)
        originals, article = self._originals(), self.catalog.article.array
        np.maximum.at(last_read, originals[article[read]], read)
        before = last_read[originals[article[docs]]]
        corrected: Array = (before >= 0) & (before < docs)
        corrected[corrected] = self._texts(before[corrected]) != texts[corrected]
        return corrected

    def _originals(self) -> Array:
        """Per article, itself; or, for a feed's edit that had to become a version, the one that the feed had before."""
        originals, family = np.arange(len(self.catalog.ids)), self.state.carriage.family.array
        pairs = np.flatnonzero(np.isin(self._carried, np.flatnonzero(family >= 0)))
        versions = self._carried[pairs]
        items = family[versions].astype(np.int64) << 32 | self._carriers[pairs]
        _, first, item = np.unique(items, return_index=True, return_inverse=True)
        np.minimum.at(originals, versions, versions[first[item]])
        return originals

    def _kept_unread(self) -> Array:
        """The articles whose folding the account has overruled."""
        return np.array(
            [*self.reader.kept_unread, *self.knowledge.not_repeats, *self.knowledge.not_same_story], np.int64
        )

    def _texts(self, docs: Array) -> Array:
        return self.state.repeats.texts(docs, self.corpus)

    def _mask(self, docs: Array) -> Array:
        mask = np.zeros(len(self.corpus), bool)
        mask[docs] = True
        return mask
