"""Keeping a store for years: backups and checks."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from novinka.engine.calls.core import Core
from novinka.errors import StoreError
from novinka.model.answers import Checked
from novinka.store import Database, copying


class Operating(Core):
    def backup(self, path: str | os.PathLike[str], *, progress: Callable[[int], None] = lambda _: None) -> int:
        """Write the store as of now to a new SQLite file, which is itself a store. Returns how many rows it has."""
        return copying.back_up(self._replica.log.database, Path(path).expanduser(), progress)

    def copy_to(self, target: str | os.PathLike[str], *, progress: Callable[[int], None] = lambda _: None) -> int:
        """Copy the store as of now into an empty one, at a path or a postgresql:// URL."""
        with closing(Database(target)) as database:
            return copying.copy(self._replica.log.database, database, progress)

    def check(self) -> Checked:
        """Verify the database and read every fact, rebuilding all derived state. Raises StoreError on damage."""
        database = self._replica.log.database
        if damage := database.damage():
            raise StoreError(f"the store {database.name} is damaged ({damage}); restore a backup")
        state = self._replica.rebuild()
        with self._replica.lock:
            return Checked(state.mark.position, int(state.corpus.catalog.live.array.sum()), len(state.history.readers))
