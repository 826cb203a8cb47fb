"""The store as one account, or the public, may see it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Self

from novinka.engine.calls.core import clock, visible_doc
from novinka.engine.calls.subscribing import Subscribing
from novinka.engine.decisions.inbox import starred_docs
from novinka.model import Event, Recorded
from novinka.model.account import Account
from novinka.store.accounts import subscribed_feeds


class Scoping(Subscribing):
    def shared(self) -> Self:
        """This engine without the articles that only accounts' own feeds have brought."""
        return self._narrowed(feeds=self._feed_ids(""), kept=())

    def as_account(self, account: Account) -> Self:
        """This engine with only the shared articles, the account's feeds' and those that it has starred.

        Make one for each request: it does not notice later subscriptions.
        """
        subscribed = self._narrowed(feeds=self._feed_ids("", account.name), kept=())
        with self._replica.lock:
            state, passage = subscribed._passage_at(clock(None))
            starred = starred_docs(state, account.reader)
            return subscribed._narrowed(kept=tuple(map(state.corpus.catalog.id_of, starred[~passage.known[starred]])))

    def record_as(self, account: Account, events: Iterable[Mapping[str, Any]]) -> Recorded:
        """Record an account's own events. If one names an article hidden from it, none is: that is a NotFoundError."""
        checked = [Event.checked({**event, "reader": account.reader}) for event in events]
        named = {id for e in checked for id in (e.article, *e.shown, *[quote.article for quote in e.quotes]) if id}
        scoped = self.as_account(account)
        with self._replica.lock:
            state, passage = scoped._passage_at(clock(None))
            for id in named:
                visible_doc(state, passage.known, id)
        return scoped.record_together([checked])[0]

    def starred(self, reader: str, *, at: datetime | None = None) -> list[str]:
        """The ids of the articles that a reader has starred, the latest first."""
        with self._replica.lock:
            state, passage = self._passage_at(clock(at))
            docs = starred_docs(state, reader)
            return list(map(state.corpus.catalog.id_of, docs[passage.known[docs]].tolist()))

    def _feed_ids(self, *owners: str) -> tuple[int, ...]:
        with self._replica.log.database.reading() as connection:
            return subscribed_feeds(connection, owners)
