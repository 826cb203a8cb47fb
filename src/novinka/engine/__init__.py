"""The facade that every interface calls. Each file beside this one holds one group of its calls, or what they share."""

import os
from datetime import datetime
from typing import Self

from novinka.engine import facts
from novinka.engine.browsing import Browsing
from novinka.engine.core import clock
from novinka.engine.replica import WHEN_IDLE, Replica
from novinka.engine.writing import Writing
from novinka.store import Database


class Engine(Writing, Browsing):
    """A store of articles and events, and the answers that follow from it. Safe to share between threads."""

    @classmethod
    def open(cls, target: str | os.PathLike[str], *, create: bool = True, lag: float = 0) -> Self:
        """Open a path, ":memory:" or a postgresql:// URL.

        Any number of processes may share a store. `lag` is how many seconds their writes may take to show here.
        """
        return cls(Replica(Database(target, create=create), lag))

    def maintain(self, *, at: datetime | None = None) -> None:
        """Do the background work that is due. Cheap when none is."""
        clock(at)
        with self._replica.deciding() as (state, writer):
            for merge in state.stories.review(state.corpus):
                state.stories.merge(*merge)
                writer.append([facts.merge_fact(*merge)])
        self._replica.checkpoint(WHEN_IDLE)

    def close(self) -> None:
        self._replica.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
