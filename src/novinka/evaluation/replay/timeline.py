"""Articles and events in time order, and an engine that knows them only up to a moment."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import msgspec
import numpy as np

from novinka.engine import Engine
from novinka.model import Article, CheckedRows, Event
from novinka.model.fields import from_microseconds, microseconds

HOUR = 3_600_000_000
_BATCH = 50_000

_pack, _unpack = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Event).decode


class Timeline:
    """Events are held packed, at a quarter of their size as objects. Those with no time are only counted."""

    def __init__(self, events: Iterable[Event | Mapping[str, Any]]) -> None:
        packed, times, kinds = list[bytes](), array("q"), bytearray()
        self.untimed = 0
        for event in events if isinstance(events, CheckedRows) else map(Event.checked, events):
            if event.time is None:
                self.untimed += 1
                continue
            packed.append(_pack(event))
            times.append(microseconds(event.time))
            kinds.append(ord(event.type[0]) if event.type in ("click", "impression") else 0)
        order = np.argsort(times, kind="stable")
        self._packed = [packed[i] for i in order]
        self.times, self._kinds = np.array(times, np.int64)[order], np.array(kinds)[order]

    def __len__(self) -> int:
        return len(self.times)

    def times_of(self, type: str) -> Any:
        """Of the clicks, or the impressions."""
        return self.times[self._kinds == ord(type[0])]

    def before(self, time: int) -> int:
        return int(self.times.searchsorted(time))

    def events(self, start: int, stop: int | None = None) -> Iterator[Event]:
        return map(_unpack, self._packed[start:stop])


class _Checked(CheckedRows):
    def __init__(self, rows: Iterable[Any]) -> None:
        self._rows = rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)


class Feeder:
    """An article arrives when an event first names it or, with `by_date`, when it is published if that is sooner.

    With `by_date`, a date still in the future gives way to the time of arrival, as it would have on the day.
    With no articles at all, each id that an event names stands for one.
    """

    def __init__(self, engine: Engine, articles: Iterable[Article], timeline: Timeline, by_date: bool) -> None:
        self._engine, self._timeline, self._by_date = engine, timeline, by_date
        self._waiting = {article.id: article for article in articles}
        self._ids_only = not self._waiting
        dated = [(microseconds(a.published), a.id) for a in self._waiting.values() if a.published and by_date]
        self._due = sorted(dated, reverse=True)
        self._fed, self._maintained = 0, int(timeline.times[0]) - HOUR
        self.arrived: set[str] = set()
        self.last_click: dict[str, str] = {}

    def hours(self, until: int) -> Iterator[int]:
        """Feed and maintain the engine at an event of each hour. Yields how many events it has."""
        while self._maintained + HOUR <= until:
            self._maintained = int(self._timeline.times[self._timeline.before(self._maintained + HOUR)])
            self._feed(self._maintained)
            self._engine.maintain(at=from_microseconds(self._maintained))
            yield self._fed

    def advance(self, now: int, shown: Iterable[str] = ()) -> None:
        """Feed all that came before `now`, which is the time of an event; and then the articles `shown`."""
        self._feed(now)
        self._add((id, from_microseconds(now)) for id in shown)

    def _feed(self, now: int) -> None:
        due = []
        while self._due and self._due[-1][0] <= now:
            due.append((self._due.pop()[1], None))
        self._add(due)
        end = self._timeline.before(now)
        for start in range(self._fed, end, _BATCH):
            events = list(self._timeline.events(start, min(start + _BATCH, end)))
            self._add((id, event.time) for event in events for id in event.shown or (event.article,))
            self.last_click.update((event.reader, event.article) for event in events if event.type == "click")
            self._engine.record(_Checked(events))
        self._fed = end

    def _add(self, named: Iterable[tuple[str, datetime | None]]) -> None:
        fresh = []
        for id, time in named:
            if id and id not in self.arrived and (self._ids_only or id in self._waiting):
                article = self._waiting.pop(id, None) or Article(id=id)
                if not article.published or (self._by_date and time and time < article.published):
                    article = msgspec.structs.replace(article, published=time)
                fresh.append(article)
                self.arrived.add(id)
        if fresh:
            self._engine.add_articles(_Checked(fresh))
