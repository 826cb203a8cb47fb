"""The facade that every interface calls. Its calls are in `calls/`, and what they answer from is in `state/`."""

import os
from typing import Self

from novinka.engine.calls.access import Access
from novinka.engine.calls.experimenting import Experimenting
from novinka.engine.calls.maintaining import Maintaining
from novinka.engine.calls.operating import Operating
from novinka.engine.calls.paging import Paging
from novinka.engine.calls.profiling import Profiling
from novinka.engine.calls.recommending import Recommending
from novinka.engine.calls.syncing import Syncing
from novinka.engine.calls.viewing import Viewing
from novinka.engine.replica import Replica
from novinka.store import Database


class Engine(Syncing, Viewing, Paging, Maintaining, Recommending, Profiling, Experimenting, Access, Operating):
    """A store of articles and events, and the answers that follow from it. Safe to share between threads."""

    @classmethod
    def open(cls, target: str | os.PathLike[str], *, create: bool = True, lag: float = 0) -> Self:
        """Open a path, ":memory:" or a postgresql:// URL.

        Any number of processes may share a store. `lag` is how many seconds their writes may take to show here.
        """
        return cls(Replica(Database(target, create=create), lag))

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
