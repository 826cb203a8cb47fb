"""One State, how it catches up with the log, and how it stands to the checkpoint on disk. It takes no locks."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

import msgspec

from novinka.engine import facts
from novinka.engine.state import State
from novinka.errors import StoreError
from novinka.store import Checkpoints, Entry, Log, Manifest, Mark, Writer

SPILL = 128_000_000  # bytes of log after which a long replay saves what it has, to keep its memory bounded


def usable(log: Log, checkpoints: Checkpoints | None) -> Manifest | None:
    """The checkpoint on disk, if it is one of this very log."""
    manifest = checkpoints and checkpoints.latest()
    entry = manifest and log.entry(manifest.mark.position)
    return manifest if manifest and entry and entry.logged == manifest.mark.logged else None


class Follower:
    def __init__(self, log: Log, checkpoints: Checkpoints | None, start: Manifest | None) -> None:
        """From this checkpoint, or else from nothing."""
        self._log, self._checkpoints = log, checkpoints
        self.state = State()
        self.base: Manifest | None = None  # the checkpoint that the state goes on from
        self.unsaved = 0  # bytes of log since
        self._spill_at = SPILL
        self.deleted = 0  # the position of the last fact that told of a deletion
        self._born = log.head()  # facts that were deleted before the first was read have left no trace
        if checkpoints and start:
            with suppress(OSError):
                checkpoints.attach(start, dict(self.state.columns()))
                self.state.mark, self.base, self._born, self.deleted = start.mark, start, start.born, start.deleted

    @property
    def is_tainted(self) -> bool:
        """Does the state have traces of facts that were deleted since?"""
        return self.deleted > self._born

    def is_astray(self, head: int) -> bool:
        """Has the log been rolled back to before the mark? A fact that is only missing may have been deleted."""
        mark = self.state.mark
        entry = self._log.entry(mark.position)
        return entry.logged != mark.logged if entry else head < mark.position

    def catch_up(self, head: int, *, has_turn: bool = False) -> None:
        if self.state.mark.position >= head:
            return
        self._spill_at = self.unsaved + SPILL
        for entries in self._log.read(self.state.mark.position):
            self.take(entries, has_turn=has_turn)

    def upcoming(self, mark: Mark) -> list[Entry]:
        """The next few transactions, whole: part of one may show an article without whose feed it came from."""
        entries: list[Entry] = []
        for batch in self._log.read(mark.position):
            entries += batch
            if whole := next((n for n in range(len(entries), 0, -1) if entries[n - 1].logged != batch[-1].logged), 0):
                return entries[:whole]
        return entries

    def take(self, entries: list[Entry], *, has_turn: bool = False) -> None:
        try:
            self.state.apply(entries)
        except (msgspec.DecodeError, UnicodeError, facts.DamagedError) as error:
            span = f"{entries[0].position} to {entries[-1].position}"
            raise StoreError(f"the log is damaged, among facts {span} ({error}); restore a backup") from error
        self.deleted = max([self.deleted, *[entry.position for entry in entries if entry.kind in facts.DELETIONS]])
        self.unsaved += sum([len(entry.body) for entry in entries])
        if self._checkpoints and self.unsaved > self._spill_at:
            with suppress(OSError), ExitStack() as turn:  # with no turn or no room, it only takes more memory
                if not has_turn:
                    turn.enter_context(self._checkpoints.turn())
                on_disk = None if has_turn else usable(self._log, self._checkpoints)
                if not (on_disk and self._born < on_disk.deleted <= on_disk.born):  # or we would bring traces back
                    self.save(self._checkpoints)
            self._spill_at = self.unsaved + SPILL

    def advance(self, writer: Writer) -> None:
        """Note facts that the state has been told of directly."""
        if writer.written:
            self.state.mark = Mark(writer.head, writer.now)
            self.unsaved += writer.written
            self._spill_at += writer.written

    @property
    def rewritten(self) -> int:
        """The bytes that every checkpoint must write anew."""
        return sum(column.array.nbytes for _, column in self.state.columns() if column.mutable)

    def save(self, checkpoints: Checkpoints) -> None:
        """During a turn."""
        self.move_to(checkpoints, self.snapshot(checkpoints)())

    def snapshot(self, checkpoints: Checkpoints) -> Callable[[], Manifest]:
        """During a turn: a function that saves the state as it is now. The state may change while that runs."""
        self.state.settle()
        columns, self.unsaved = dict(self.state.columns()), 0
        growing = {name: column.array for name, column in columns.items() if not column.mutable}
        rest = {name: column.array.copy() for name, column in columns.items() if column.mutable}
        base = self.base if self.base and self.base == checkpoints.latest() else None
        manifest = Manifest(checkpoints.version, self.state.mark, self._born, self.deleted)
        return partial(checkpoints.save, manifest, growing, rest, base)

    def move_to(self, checkpoints: Checkpoints, saved: Manifest) -> None:
        """Go on from a snapshot just saved, giving up private memory for its files if nothing has happened since."""
        self.base = saved
        if self.state.mark == saved.mark:
            self.state.settle()
            checkpoints.attach(saved, dict(self.state.columns()))
