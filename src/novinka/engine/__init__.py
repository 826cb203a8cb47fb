"""The facade that every interface calls. Its calls are in `calls/`, and what they answer from is in `state/`."""

import os
from datetime import datetime
from typing import Self

from novinka.engine.calls.access import Access
from novinka.engine.calls.core import clock
from novinka.engine.calls.experimenting import Experimenting
from novinka.engine.calls.operating import Operating
from novinka.engine.calls.paging import Paging
from novinka.engine.calls.profiling import Profiling
from novinka.engine.calls.pruning import Pruning
from novinka.engine.calls.recommending import Recommending
from novinka.engine.calls.syncing import Syncing
from novinka.engine.calls.viewing import Viewing
from novinka.engine.replica import WHEN_IDLE, Replica
from novinka.store import Database
from novinka.store.leases import lease


class Engine(Syncing, Viewing, Paging, Recommending, Profiling, Experimenting, Access, Operating, Pruning):
    """A store of articles and events, and the answers that follow from it. Safe to share between threads."""

    @classmethod
    def open(cls, target: str | os.PathLike[str], *, create: bool = True, lag: float = 0) -> Self:
        """Open a path, ":memory:" or a postgresql:// URL.

        Any number of processes may share a store. `lag` is how many seconds their writes may take to show here.
        """
        return cls(Replica(Database(target, create=create), lag))

    def maintain(
        self, *, keep_articles: float | None = None, keep_events: float | None = None, at: datetime | None = None
    ) -> None:
        """Do the background work that is due. Cheap when none is. With days to keep, that includes a daily `prune`."""
        now = clock(at)
        self._maintain_retention(keep_articles, keep_events, at)
        self._replica.purge()
        with lease(self._replica.log.database, "fitting") as ours:
            if ours:
                self._maintain_topics(now)
                self._maintain_search(now)
                self._maintain_audience(now)
                self._maintain_navigation(now)
        self._replica.checkpoint(WHEN_IDLE)

    def follow(self) -> None:
        """Catch up with other processes now, whatever the `lag`. A server does this between requests."""
        self._replica.refresh()

    def is_behind(self) -> bool:
        """Whether `follow` has anything to do. This waits for no other call."""
        return self._replica.is_behind()

    def close(self) -> None:
        self._replica.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
