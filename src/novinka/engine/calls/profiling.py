"""What the engine has learned of one reader, for them to see."""

from collections.abc import Iterator
from datetime import datetime

from novinka.corpus.catalog import SECOND
from novinka.engine import facts
from novinka.engine.calls.core import Core, clock
from novinka.engine.decisions.profile import profile_of
from novinka.model import Event, fields
from novinka.model.views import Profile
from novinka.ranking.scene import Taste


class Profiling(Core):
    def profile(self, reader: str, *, at: datetime | None = None) -> Profile:
        """Topics are those of the recent articles, as `maintain` last fitted them."""
        now = clock(at)
        with self._replica.lock:
            state, passage = self._passage_at(now)
            taste = Taste(state.scene(passage, now / SECOND), state.history.readers.find(fields.name("reader", reader)))
            return profile_of(state, passage.visible, self._reader(state, reader), taste)

    def has_reader(self, reader: str) -> bool:
        """Whether any event has named them. Every call treats an unknown reader as a stranger."""
        with self._replica.lock:
            return self._replica.current().history.readers.find(fields.name("reader", reader)) >= 0

    def history(self, reader: str) -> Iterator[Event]:
        """One reader's events, in log order."""
        for entries in self._replica.log.read(kind=facts.EVENT, subject=fields.name("reader", reader)):
            yield from (facts.read_event(entry.body) for entry in entries)
