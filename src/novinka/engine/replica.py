"""This process's copy of the state: it follows the log, writes to it, and is checkpointed."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from novinka.arrays import Array
from novinka.engine.facts import model_fact
from novinka.engine.state import State, code_version
from novinka.store import Checkpoints, Database, Fact, Log, Mark, Writer
from novinka.store.checkpoints import Manifest

logger = logging.getLogger(__name__)

# A checkpoint is due when the log since the last is this many times the bytes that one must rewrite.
WHILE_WRITING, WHEN_IDLE, AT_CLOSE = 8, 1 / 16, 1 / 1000
_LEAST_REWRITTEN = 16_000_000


class Replica:
    """`lock` guards the state. A writer takes the database's lock first, so no request waits for another process."""

    def __init__(self, database: Database, lag: float) -> None:
        self.log = Log(database)
        self.lock = threading.RLock()
        self._write_lock = threading.RLock()
        self._checkpoints = database.index_folder and Checkpoints(database.index_folder, code_version())
        self._lag = float("inf") if database.is_private else lag
        self._followed = float("-inf")
        self._state: State | None = None  # None while it is being changed, so that after a failure it is loaded afresh
        self._base: Manifest | None = None
        self._unsaved = 0  # bytes of log

    def current(self) -> State:
        """With `lock` held: the state, at most `lag` seconds behind the log."""
        if self._state is None or time.monotonic() - self._followed >= self._lag:
            self._followed = time.monotonic()
            return self._follow(self.log.head())
        return self._state

    @contextmanager
    def deciding(self) -> Iterator[tuple[State, Writer]]:
        """To write facts that depend on the state. The caller changes the state just as following them would."""
        with self._write_lock:
            with self.lock:
                self.current()  # any long replay happens before other writers are locked out
            with ExitStack() as until_committed:
                with self.log.writing() as writer:
                    until_committed.enter_context(self.lock)  # nobody may see what can yet be lost
                    state, self._state = self._follow(writer.head), None
                    yield state, writer
                self._advance(state, writer)
                self._state = state
            self.checkpoint(WHILE_WRITING)

    @contextmanager
    def publishing(self) -> Iterator[Writer]:
        """To write a few facts, which are then followed as any other process would follow them."""
        with self._write_lock:
            with self.lock:
                self.current()
            with self.log.writing() as writer:
                yield writer
            with self.lock:
                self._follow(writer.head)

    def publish(self, facts: Sequence[Fact]) -> None:
        with self.publishing() as writer:
            writer.append(facts)

    def publish_model(self, name: str, arrays: Mapping[str, Array]) -> None:
        """Log a fitted model. Only it and the one before it keep their contents."""
        fact = model_fact(name, arrays)
        with self.publishing() as writer:
            with self.lock:
                superseded = self._follow(writer.head).models.positions(name)[:-1]
            for position in superseded:
                writer.blank(position)
            writer.append([fact])

    def refresh(self, *, rebuild: bool) -> None:
        """Catch up. Another process's checkpoint replaces a long tail in memory, or an erased reader's traces.

        With `rebuild`, a state that still has such traces is built again from the log.
        """
        with self.lock:
            wasteful = self._follow(self.log.head()).is_tainted or self._unsaved > _LEAST_REWRITTEN
            if wasteful and self._checkpoints and self._usable(self._checkpoints) not in (None, self._base):
                self._state = None
            if not (self._follow(self.log.head()).is_tainted and rebuild):
                return
        clean = State()
        size = self._replay(clean)  # with no lock held: requests go on from the old state
        with self._write_lock:
            with self.lock:
                self._state, self._base, self._unsaved = clean, None, size
            if self._checkpoints:
                with self._checkpoints.turn(wait=True):
                    self._checkpoints.sweep(None)
                    self._save(self._checkpoints, 0)

    def append(self, facts: Sequence[Fact], apply: Callable[[State, list[int]], None]) -> list[int]:
        """Write those of these keyed facts that the log lacks, and return their places. Requests go on meanwhile.

        `apply` is given those places, and does what following them would, without decoding them again.
        """
        with self._write_lock:
            with self.log.writing() as writer:
                before, new = writer.head, writer.unknown(facts)
                writer.append([facts[i] for i in new])
            with self.lock:
                if self._state is None or self._state.mark.position != before:
                    self._follow(writer.head)
                else:
                    state, self._state = self._state, None
                    self._advance(state, writer)
                    apply(state, new)
                    self._state = state
            self.checkpoint(WHILE_WRITING)
        return new

    def checkpoint(self, due: float) -> None:
        """Save the state if enough has happened. Failing to costs only time, so it is no error."""
        if not self._checkpoints or self._unsaved <= due * _LEAST_REWRITTEN:
            return
        try:
            with self._write_lock, suppress(TimeoutError), self._checkpoints.turn():
                self._save(self._checkpoints, due)
        except OSError as error:
            logger.warning("no checkpoint was saved, so the next start will be slower: %s", error)
            self._unsaved = 0

    def close(self) -> None:
        with self._write_lock, self.lock:
            try:
                if self._state is not None:
                    self.checkpoint(AT_CLOSE)
            finally:
                self._state = None
                self.log.database.close()

    def _advance(self, state: State, writer: Writer) -> None:
        if writer.written:
            state.mark = Mark(writer.head, writer.now)
            self._unsaved += writer.written

    def _follow(self, head: int) -> State:
        state, self._state = self._state or self._load(), None
        if state.mark.position < head:
            self._unsaved += self._replay(state)
        self._state = state
        return state

    def _replay(self, state: State) -> int:
        """Returns how many bytes of log that took."""
        size = 0
        for entries in self.log.read(state.mark.position):
            state.apply(entries)
            size += sum(len(entry.body) for entry in entries)
        return size

    def _load(self) -> State:
        state, self._base, self._unsaved = State(), None, 0
        if self._checkpoints and (manifest := self._usable(self._checkpoints)):
            with suppress(OSError):
                self._checkpoints.attach(manifest, dict(state.columns()))
                state.mark, self._base = manifest.mark, manifest
        return state

    def _usable(self, checkpoints: Checkpoints) -> Manifest | None:
        manifest = checkpoints.latest()
        entry = manifest and self.log.entry(manifest.mark.position)
        return manifest if manifest and entry and entry.logged == manifest.mark.logged else None

    def _save(self, checkpoints: Checkpoints, due: float) -> None:
        on_disk = self._usable(checkpoints)
        with self.lock:
            if on_disk and on_disk != self._base:  # another process saved: go on from its checkpoint
                self._state = None
            state = self._follow(self.log.head())
            columns = dict(state.columns())
            if self._unsaved <= due * sum(column.array.nbytes for column in columns.values() if column.mutable):
                return
            state.settle()
            mark, base = state.mark, self._base if on_disk == self._base else None
            growing = {name: column.array for name, column in columns.items() if not column.mutable}
            rest = {name: column.array.copy() for name, column in columns.items() if column.mutable}
            self._unsaved = 0
        saved = checkpoints.save(mark, growing, rest, base)
        with self.lock:
            if self._state is state:
                self._base = saved
                if state.mark == mark:  # swap this process's private memory for the files
                    state.settle()
                    checkpoints.attach(saved, columns)
