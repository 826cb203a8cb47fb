"""What is kept on disk: the ordered log of facts, and disposable checkpoints of what follows from it."""

from novinka.store.checkpoints import Checkpoints, Manifest, Mark
from novinka.store.database import Database
from novinka.store.log import Entry, Fact, Log, Writer

__all__ = ["Checkpoints", "Database", "Entry", "Fact", "Log", "Manifest", "Mark", "Writer"]
