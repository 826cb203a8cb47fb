"""What retention removes and what outlives it. These only decide; `Engine.prune` acts. Times are in microseconds."""

from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import compress

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Catalog
from novinka.corpus.catalog import ALWAYS, SECOND
from novinka.engine.state import State
from novinka.model import Event
from novinka.model.fields import microseconds

_CHOICES = ("star", "unstar", "mute", "unmute")  # these hold until the reader says otherwise


def due_docs(state: State, horizon: int, now: int) -> Array:
    """Per doc, whether it is to be removed. An article goes with all of its revisions."""
    catalog = state.corpus.catalog
    is_due = catalog.removed.array | (_times(state) < horizon)
    rules = state.gate.rules.values()
    pins = [rule.article for rule in rules if rule.action == "pin" and not _has_ended(rule.until, now)]
    kept = np.concatenate((catalog.latest.array[state.history.starred()], catalog.docs_of(pins)))
    is_due[kept[kept >= 0]] = False
    due: Array = is_due[catalog.latest.array[catalog.article.array]] & ~catalog.removed.array
    return due


def in_mind(state: State, live: Array) -> Array:
    """Per article, whether having read it still matters when only the `live` docs are left.

    It does while any of its story is left, or anything that is folded as its copy or its repeat.
    """
    corpus, story_of = state.corpus, state.stories.of_doc.array
    texts, triples = state.repeats.texts(np.arange(len(corpus)), corpus), state.repeats.triples.array.reshape(-1, 3)
    telling = np.append(texts[live], triples[np.isin(triples[:, 0], texts[live])])
    articles = np.zeros(len(corpus.catalog.ids), bool)
    articles[corpus.catalog.article.array[np.isin(story_of, story_of[live]) | np.isin(texts, telling)]] = True
    return articles


def named_among(events: Iterable[Event], catalog: Catalog, articles: Array) -> set[str]:
    """The ids that these events name, of the articles in a mask."""
    ids = list({id for event in events for id in _about(event)})
    numbers = catalog.ids.find_all(ids)
    found = (numbers >= 0) & (numbers < len(articles))
    found[found] = articles[numbers[found]]
    return set(compress(ids, found.tolist()))


def remains(event: Event, kept: Collection[str]) -> Event | None:
    """What is left of an old event, given the articles that still matter. Of a click, only that the text was read."""
    if event.type in _CHOICES:
        return event
    if not any(id in kept for id in _about(event)):
        return None
    if event.type == "click":
        return Event(reader=event.reader, type="read", time=event.time, id=event.id, article=event.article)
    return event


def _about(event: Event) -> tuple[str, ...]:
    if event.type in ("impression", "row", *_CHOICES):
        return ()
    return event.article, *[quote.article for quote in event.quotes]


def _has_ended(until: datetime | None, now: int) -> bool:
    return until is not None and microseconds(until) <= now


def _times(state: State) -> Array:
    """Per doc, when its story was last in the news. A story goes whole, or its repeats would turn into news."""
    catalog, supplier = state.corpus.catalog, state.carriage.supplier.array
    # A feed's item and a revision count from their arrival, so that there is time to read them whatever their date.
    has_arrived = catalog.previous.array >= 0
    has_arrived[: len(supplier)] |= supplier > 0
    times = np.where(has_arrived, catalog.seen.array, catalog.published.array * SECOND)
    times[catalog.timed.array] = np.maximum(times[catalog.timed.array], catalog.embargo.array)
    times[~catalog.live.array] = ALWAYS
    for group in (state.carriage.families(catalog.article.array), state.stories.of_doc.array):
        latest = np.full(group.max(initial=0) + 1, ALWAYS)
        np.maximum.at(latest, group, times)
        times = latest[group]
    return times
