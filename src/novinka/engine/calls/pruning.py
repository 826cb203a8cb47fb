"""Removing old articles and events, in transactions that are short and each leave a sound store."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

import numpy as np

from novinka.arrays import Array
from novinka.corpus.catalog import ALWAYS, SECOND
from novinka.engine import facts
from novinka.engine.calls.core import Core, clock
from novinka.engine.decisions import retention
from novinka.engine.state import State
from novinka.engine.state.horizons import Removal
from novinka.errors import InputError
from novinka.model.answers import Pruned
from novinka.model.fields import microseconds
from novinka.model.rules import positive
from novinka.settings import MAX_KEPT_DAYS
from novinka.store import Fact, Writer, experiments
from novinka.store.inbox import bodies_at
from novinka.store.leases import lease

DAY = 86_400 * SECOND
DOCS_AT_ONCE, LISTS_AT_ONCE = 1_000, 5_000


class Pruning(Core):
    def prune(
        self,
        *,
        keep_articles: float | None = None,
        keep_events: float | None = None,
        dry_run: bool = False,
        at: datetime | None = None,
        progress: Callable[[int], None] = lambda _: None,
    ) -> Pruned:
        """Remove the articles and events that are older than this many days. docs/retention.md says what stays."""
        now, pruned = clock(at), Pruned()
        articles, events = _horizons(keep_articles, keep_events, now)
        if articles == events == ALWAYS:
            raise InputError("say how many days to keep: keep_articles, keep_events or both")
        self._replica.refresh()
        with self._replica.lock:
            state = self._replica.current()
            due = retention.due_docs(state, articles, now)
            positions = state.corpus.catalog.position.array[due]
            pruned.articles = _count_articles(state, due) if dry_run else 0
        for start in range(0, 0 if dry_run else len(positions), DOCS_AT_ONCE):
            pruned.articles += self._remove_docs(positions[start : start + DOCS_AT_ONCE], articles, now)
            progress(pruned.articles)
        if events != ALWAYS:
            for bodies in self._old_events(events, np.flatnonzero(due) if dry_run else None):
                deleted = sum(body is None for body in bodies.values())
                pruned.events, pruned.clicks = pruned.events + deleted, pruned.clicks + len(bodies) - deleted
                if bodies and not dry_run:
                    with self._short_turn() as writer:
                        _log_removal(writer, bodies, Removal())
                progress(pruned.articles + pruned.events + pruned.clicks)
            pruned.lists = self._remove_lists(events, dry_run)
        if not dry_run:
            self._replica.publish([Fact(facts.PRUNED, "", None, facts.encode(now))])
            self._replica.purge()
        return pruned

    def _maintain_retention(self, keep_articles: float | None, keep_events: float | None, at: datetime | None) -> None:
        """Once a day, since it reads every event and ends in a rebuild. A run that was cut short is still due."""

        def is_due() -> bool:
            self._replica.refresh()
            with self._replica.lock:
                return abs(clock(at) - int(self._replica.current().horizons.last_run.array[0])) >= DAY

        if _horizons(keep_articles, keep_events, clock(at)) != (ALWAYS, ALWAYS) and is_due():
            with lease(self._replica.log.database, "pruning") as ours:
                if ours and is_due():
                    self.prune(keep_articles=keep_articles, keep_events=keep_events, at=at)

    def _remove_docs(self, positions: Array, horizon: int, now: int) -> int:
        """Those that are still due: a star or a revision may have come meanwhile. Returns how many articles went."""
        bodies = bodies_at(self._replica.log.database, positions.tolist())
        stubs = {position: facts.stub_of(body) for position, body in bodies.items()}
        with self._short_turn() as writer:
            with self._replica.lock:
                state = self._replica.state_before(writer)
                logged = state.corpus.catalog.position.array
                due = retention.due_docs(state, horizon, now) & np.isin(logged, positions)
                going, count = logged[due].tolist(), _count_articles(state, due)
            if going:
                _log_removal(writer, {position: stubs[position] for position in going}, Removal(horizon, going))
        return count

    def _old_events(self, horizon: int, supposed_gone: Array | None) -> Iterator[dict[int, bytes | None]]:
        """In batches, what is left of each event that changes. A dry run says which docs it would have removed."""
        with self._replica.lock:
            state = self._replica.current()
            catalog, live = state.corpus.catalog, state.corpus.catalog.live.array.copy()
            if supposed_gone is not None:
                live[supposed_gone] = False
            in_mind, head = retention.in_mind(state, live), state.mark.position
        for entries in self._replica.log.read(kind=facts.EVENT):
            old = {}
            for entry in entries:
                event = facts.read_event(entry.body)
                happened = min(microseconds(event.time), entry.logged) if event.time else entry.logged
                if happened < horizon and entry.position <= head:
                    old[entry.position] = event
            with self._replica.lock:
                kept = retention.named_among(old.values(), catalog, in_mind)
            left = {position: retention.remains(event, kept) for position, event in old.items()}
            yield {at: facts.encode(event) if event else None for at, event in left.items() if event is not old[at]}

    def _remove_lists(self, horizon: int, dry_run: bool) -> int:
        with self._replica.log.database.reading() as connection:
            count = experiments.count_lists(connection, horizon)
        for _ in range(0, 0 if dry_run else count, LISTS_AT_ONCE):
            with self._short_turn() as writer:
                experiments.drop_lists(writer.connection, horizon, LISTS_AT_ONCE)
        return count

    @contextmanager
    def _short_turn(self) -> Iterator[Writer]:
        """Rests for as long as it wrote. SQLite keeps no queue, so a waiting writer would never get its turn."""
        with self._replica.publishing() as writer:
            started = time.monotonic()
            yield writer
        if not self._replica.log.database.is_private:
            time.sleep(time.monotonic() - started)


def _horizons(keep_articles: float | None, keep_events: float | None, now: int) -> tuple[int, int]:
    def horizon(name: str, given: float | None) -> int:
        days = positive(name, given, MAX_KEPT_DAYS)
        return now - int(days * DAY) if days else ALWAYS

    return horizon("keep_articles", keep_articles), horizon("keep_events", keep_events)


def _log_removal(writer: Writer, bodies: dict[int, bytes | None], removal: Removal) -> None:
    writer.rewrite(bodies)
    writer.append([Fact(facts.REMOVAL, "", None, facts.encode(removal))])


def _count_articles(state: State, docs: Array) -> int:
    return int(np.count_nonzero(state.corpus.catalog.live.array[docs]))
