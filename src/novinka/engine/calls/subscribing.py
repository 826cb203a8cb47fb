"""The feeds that are followed. `novinka.feeds.Poller` fetches them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from novinka.engine import facts
from novinka.engine.calls.core import clock, visible_doc
from novinka.engine.calls.writing import Writing, language_of
from novinka.engine.decisions.delivery import Delivery, sightings
from novinka.errors import FieldError, NotFoundError
from novinka.formats.identity import distinct
from novinka.model import Added, fields
from novinka.model.feed import Feed, Item, Listing, Poll, Subscription, feed_url, without_login
from novinka.store import Fact
from novinka.store.feeds import FeedTables, Schedule


class Subscribing(Writing):
    """An `owner` is an account; "" is the store itself. A feed is named by its id or its address."""

    def subscribe(self, subscriptions: Iterable[Subscription], *, owner: str = "") -> list[int]:
        """Follow these feeds without fetching them, and return their ids. A poller finds the new ones due."""
        wishes = [subscription.checked() for subscription in subscriptions]
        with self._feed_tables(writing=True) as tables:
            return [tables.subscribe(owner, wish) for wish in wishes]

    def feeds(self, *, owner: str = "") -> list[Feed]:
        """By folder, then title."""
        with self._feed_tables() as tables:
            return tables.followed(owner)

    def folders(self, *, owner: str = "") -> dict[str, list[int]]:
        """The ids of each folder's feeds, by the folder's name."""
        with self._feed_tables() as tables:
            return tables.folders(owner)

    def feed(self, feed: int | str, *, owner: str = "") -> Feed:
        names = {str(feed)}
        with suppress(FieldError):
            names.add(feed_url(feed))
        for followed in self.feeds(owner=owner):
            if names & {str(followed.id), followed.url, without_login(followed.url)}:
                return followed
        raise NotFoundError(f"no feed {without_login(str(feed))!r:.200} is followed; name one by its id or address")

    def edit_feed(
        self,
        feed: int | str,
        *,
        title: str | None = None,
        folder: str | None = None,
        full_text: bool | None = None,
        owner: str = "",
    ) -> Feed:
        """Change what is given. An empty title brings back the feed's own."""
        labels = {"title": title, "folder": folder}
        choices = {name: fields.name(name, value) for name, value in labels.items() if value is not None}
        id = self.feed(feed, owner=owner).id
        with self._feed_tables(writing=True) as tables:
            tables.edit(owner, id, choices | ({} if full_text is None else {"full_text": full_text}))
        return self.feed(id, owner=owner)

    def remove_feed(self, feed: int | str, *, owner: str = "") -> Feed:
        """Stop following a feed. Its articles stay, and do not come again if it is added back."""
        removed = self.feed(feed, owner=owner)
        with self._feed_tables(writing=True) as tables:
            tables.unsubscribe(owner, removed.id)
        return removed

    def feeds_of(self, article: str, *, owner: str = "", at: datetime | None = None) -> list[Feed]:
        """Those of the owner's feeds that carry an article."""
        with self._replica.lock:
            state, passage = self._passage_at(clock(at))
            carriers = state.carriage.feeds_of(visible_doc(state, passage.known, article), state.corpus)
        return [feed for feed in self.feeds(owner=owner) if feed.id in carriers]

    # The rest is for pollers.

    @property
    def feed_schedule(self) -> Schedule:
        return Schedule(self._replica.log.database)

    def items_lacking_pages(self, feed: int, listing: Listing) -> list[Item]:
        """Those whose web page has not been tried since they were last edited, newest first."""
        with self._feed_tables() as tables:
            return [seen.item for seen in sightings(tables, feed, distinct(listing.items))[::-1] if seen.lacks_page]

    def deliver(self, poll: Poll, listing: Listing) -> Added:
        """Store a fetch. Its articles, their identities and the feed's state are one transaction."""
        added, items = Added(), distinct(listing.items)
        with self._replica.deciding() as (state, writer):
            tables = FeedTables(writer.connection)
            if tables.move(poll):  # or else another feed delivers
                delivery = Delivery(state, writer, poll, datetime.fromtimestamp(poll.checked, UTC))
                carried, articles = delivery.take(items, listing), delivery.articles.values()
                batch = [(article, facts.encode(article)) for article in articles]
                first = len(state.corpus)
                self._log_articles(state, writer, batch, list(map(language_of, articles)), added)
                if carried.articles or carried.supplied:
                    body = facts.encode(carried)
                    state.carriage.apply(body, state.corpus)
                    writer.append([Fact(facts.CARRIED, str(poll.id), None, body)])
                    writer.append(state.repeats.decide(carried, first, state.carriage, state.corpus, state.stories))
                tables.update(poll.id, title=listing.title, site=listing.site)
            tables.save(poll)
        added.unchanged = len(items) - added.new - added.revised
        return added

    @contextmanager
    def _feed_tables(self, *, writing: bool = False) -> Iterator[FeedTables]:
        database = self._replica.log.database
        with database.writing() if writing else database.reading() as connection:
            yield FeedTables(connection)
