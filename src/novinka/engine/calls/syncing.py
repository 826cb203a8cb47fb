"""An account's items, for reader apps and private feeds. Each call sees only what the account may."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from novinka.engine import facts
from novinka.engine.calls.accounts import Accounts
from novinka.engine.calls.core import clock
from novinka.engine.calls.scoping import Scoping
from novinka.engine.calls.searching import Searching
from novinka.engine.decisions.inbox import Inbox, inbox_of
from novinka.engine.decisions.inbox_marks import events_for
from novinka.engine.decisions.inbox_notes import notes
from novinka.errors import NotFoundError
from novinka.model import fields
from novinka.model.account import Account, Pass
from novinka.model.inbox import (
    Count,
    InboxItem,
    ItemIds,
    Mark,
    Origin,
    PrivateFeed,
    Selection,
    private_feed_label,
)
from novinka.ranking.mutes import muted
from novinka.store.inbox import bodies_at, origins_of

AT_ONCE = 250  # items described in one turn of the lock
PRIVATE_FEED_ITEMS = 200
PRIVATE_FEED_REACH = 10_000  # the newest unread items, among which those are chosen


class Syncing(Accounts, Scoping, Searching):
    def item_ids(
        self,
        account: Account,
        selection: Selection,
        *,
        limit: int,
        oldest_first: bool = False,
        after: int | None = None,
    ) -> ItemIds:
        """In order of arrival. `after` is the last id of the page before, so nothing shifts as items come and go."""
        with self._inbox(account) as inbox:
            ids = inbox.catalog.position.array[inbox.select(selection)]
        if after is not None:
            ids = ids[ids > after] if oldest_first else ids[ids < after]
        return ItemIds((ids if oldest_first else ids[::-1])[:limit].tolist(), len(ids) > limit)

    def items(self, account: Account, ids: Sequence[int]) -> list[InboxItem]:
        """In the order given, less any that are unknown, hidden from the account or revised since."""
        ids = list(dict.fromkeys(ids))
        return [item for at in range(0, len(ids), AT_ONCE) for item in self._items(account, ids[at : at + AT_ONCE])]

    def origins(self, account: Account, feeds: Collection[int]) -> dict[int, Origin]:
        return origins_of(self._replica.log.database, account.name, feeds)

    def unread_counts(self, account: Account) -> dict[int, Count]:
        """For each of its feeds that has items."""
        with self._inbox(account) as inbox:
            docs = np.flatnonzero(inbox.listed)[::-1]
            feeds, newest, places = np.unique(inbox.feed[docs], return_index=True, return_inverse=True)
            unread = np.bincount(places[inbox.unread[docs]], minlength=len(feeds))
            counts = map(Count, unread.tolist(), inbox.catalog.seen.array[docs[newest]].tolist())
            return dict(zip(feeds.tolist(), counts, strict=True))

    def mark_items(self, account: Account, ids: Collection[int], marks: Collection[Mark]) -> None:
        """Ids that are not the account's are skipped. Reading counts as knowledge, and only a star as interest."""
        now = self._replica.settled()
        with self._inbox(account) as inbox:
            docs = inbox.docs_of(ids)
            events = [event for mark in marks for event in events_for(inbox, docs, mark, now)]
        self.record_as(account, events)

    def mark_all_read(self, account: Account, selection: Selection) -> None:
        """Folded items are left alone: marking one would hide its original, which may wait unread in another feed."""
        now = self._replica.settled()
        with self._inbox(account) as inbox:
            docs = inbox.select(selection)
            events = events_for(inbox, docs[inbox.unread[docs]], "read", now)
        self.record_as(account, events)

    def rename_folder(self, folder: str, name: str, *, owner: str = "") -> None:
        """With an empty name the folder goes, and its feeds stay."""
        name = fields.name("folder", name)
        with self._feed_tables(writing=True) as tables:
            for feed in tables.folders(owner).get(folder, ()):
                tables.edit(owner, feed, {"folder": name})

    def add_private_feed(self, name: str, kind: str, subject: str = "") -> PrivateFeed:
        """Of the kind "new", "folder" or "search". Its token is given only here, and `revoke_pass` ends it."""
        label = private_feed_label(kind, subject)
        if kind == "folder":
            self._folder(self.account(name), subject)
        return _private_feed(self.issue_pass(name, "feed", label))

    def private_feeds(self, name: str) -> list[PrivateFeed]:
        return list(map(_private_feed, self.passes(name, "feed")))

    def read_private_feed(self, token: str) -> tuple[PrivateFeed, list[InboxItem]]:
        """Its newest unread items. Fetching them marks nothing read."""
        if not (found := self.find_pass(token, "feed")):
            raise NotFoundError("there is no feed at this address; it may have been revoked")
        feed, account = _private_feed(found), self.account(found.account)
        hits = None
        if feed.kind == "search":
            search = self.as_account(account).search
            hits = search(feed.subject, syntax="lenient", sort="date", limit=fields.MAX_COUNT)
        folder = self._folder(account, feed.subject) if feed.kind == "folder" else None
        with self._inbox(account) as inbox:
            state, reader = inbox.state, inbox.reader
            if hits is not None:
                docs = np.sort(inbox.catalog.docs_of([hit.id for hit in hits]).astype(np.int64))
            elif folder:  # with what a feed outside it listed first
                docs = np.flatnonzero(inbox.visible)
                docs = docs[state.carriage.listed_by(folder, docs, inbox.corpus)]
            else:
                docs = np.flatnonzero(inbox.listed)
            # Copies are folded within this feed, since its reader may follow no other, and never into a muted one.
            docs = docs[~inbox.read[docs]][-PRIVATE_FEED_REACH:]
            docs = inbox.unread_among(docs[~muted(inbox.corpus, docs, reader)])[::-1][: 5 * PRIVATE_FEED_ITEMS]
            view = state.view(inbox.visible, reader)
            ids = inbox.catalog.position.array[docs[view.welcome(docs)][:PRIVATE_FEED_ITEMS]].tolist()
        return feed, self._items(account, ids, all_unread=True)

    def _items(self, account: Account, ids: Sequence[int], *, all_unread: bool = False) -> list[InboxItem]:
        with self._inbox(account) as inbox:
            docs, catalog = inbox.docs_of(ids), inbox.catalog
            docs = docs[inbox.visible[docs]]
            unread = inbox.unread[docs] | all_unread
            columns = catalog.position.array, inbox.feed, catalog.published.array, catalog.seen.array
            values = [*[column[docs] for column in columns], unread, inbox.starred[docs]]
            rows = list(zip(*[value.tolist() for value in values], notes(inbox, docs, unread), strict=True))
        bodies = bodies_at(self._replica.log.database, [row[0] for row in rows])
        return [
            InboxItem(id, article, feed, published, arrived, is_unread, starred, *noted)
            for id, feed, published, arrived, is_unread, starred, noted in rows
            if id in bodies and (article := facts.article_in(bodies[id]))
        ]

    def _folder(self, account: Account, name: str) -> tuple[int, ...]:
        if feeds := self.folders(owner=account.name).get(name):
            return tuple(feeds)
        raise NotFoundError(f"there is no folder {name!r:.100}; it may have been renamed or emptied")

    @contextmanager
    def _inbox(self, account: Account) -> Iterator[Inbox]:
        scoped, feeds = self.as_account(account), self._feed_ids(account.name)
        with self._replica.lock:
            yield inbox_of(*scoped._state_at(clock(None)), account, feeds)


def _private_feed(held: Pass) -> PrivateFeed:
    kind, _, subject = held.label.partition(":")
    return PrivateFeed(held.id, kind, subject, held.created, held.token)
