"""This process's copy of the state, shared by its threads: reading it, writing through it, and when to save it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress

from novinka.arrays import Array
from novinka.engine.facts import model_fact
from novinka.engine.follower import Follower, usable
from novinka.engine.state import State, code_version
from novinka.errors import StoreError
from novinka.store import Checkpoints, Database, Fact, Log, Manifest, Writer

logger = logging.getLogger(__name__)

# A checkpoint is due when the log since the last is this many times the bytes that one must rewrite.
WHILE_WRITING, WHEN_IDLE, AT_CLOSE = 8, 1 / 16, 1 / 1000
_LEAST_REWRITTEN, _MOST_UNSAVED = 16_000_000, 256_000_000
_NOT_SAVED = "no checkpoint was saved, so the next start will be slower: %s"


class _StateLock:
    """Even a call that only reads fills in derived columns, so a state that one was interrupted in is not kept."""

    def __init__(self, discard: Callable[[], None]) -> None:
        self._lock, self._discard = threading.RLock(), discard

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, kind: type[BaseException] | None, _: object, __: object) -> None:
        if kind and issubclass(kind, KeyboardInterrupt | SystemExit | MemoryError):
            self._discard()
        self._lock.release()


class Replica:
    """`lock` guards the state. A writer takes the database's lock first, so no request waits for another process."""

    def __init__(self, database: Database, lag: float) -> None:
        self.log = Log(database)
        self.lock = _StateLock(self._discard)
        self._write_lock = threading.RLock()
        self._checkpoints = Checkpoints(database.index_folder, code_version()) if database.index_folder else None
        self._lag = float("inf") if database.is_private else lag
        self._followed = float("-inf")
        self._stepping = 0  # how many threads are in `_step_to_head`
        self._scrubbed = 0  # the last deletion whose rows are known to be gone from the database's files
        self._follower: Follower | None = None  # None while it changes, so that after a failure it is loaded afresh

    def current(self) -> State:
        """With `lock` held: the state, at most `lag` seconds behind the log, or on its way there in another thread."""
        is_late = time.monotonic() - self._followed >= self._lag and not (self._lag and self._stepping)
        if self._follower is None or is_late:
            self._followed = time.monotonic()
            return self._follow(self._head()).state
        return self._follower.state

    def is_behind(self) -> bool:
        """Whether the log may hold more than the state. It does not wait for `lock`."""
        if self.log.database.is_private:
            return False
        head, follower = self.log.head(), self._follower
        return follower is None or follower.state.mark.position < head

    @contextmanager
    def deciding(self) -> Iterator[tuple[State, Writer]]:
        """To write facts that depend on the state. The caller changes the state just as following them would."""
        with self._writing():
            with ExitStack() as until_committed:
                with self.log.writing() as writer:
                    until_committed.enter_context(self.lock)  # nobody may see what can yet be lost
                    follower, self._follower = self._follow(writer.head), None
                    yield follower.state, writer
                follower.advance(writer)
                self._follower = follower
            self.checkpoint(WHILE_WRITING)

    def append(self, facts: Sequence[Fact], apply: Callable[[State, list[int]], None]) -> list[int]:
        """Write those of these keyed facts that the log lacks, and return their places. Requests go on meanwhile.

        `apply` is given those places, and does what following them would, without decoding them again.
        """
        with self._writing():
            with self.log.writing() as writer:
                before, new = writer.head, writer.unknown(facts)
                writer.append([facts[i] for i in new])
            with self.lock:
                follower = self._follower
                if follower and follower.state.mark.position == before and new:
                    self._follower = None
                    follower.advance(writer)
                    apply(follower.state, new)
                    self._follower = follower
                self._follow(writer.head)
            self.checkpoint(WHILE_WRITING)
        return new

    @contextmanager
    def publishing(self) -> Iterator[Writer]:
        """To write a few facts, which are then followed as any other process would follow them."""
        with self._writing():
            with self.log.writing() as writer:
                yield writer
            with self.lock:
                self._follow(writer.head)

    def state_before(self, writer: Writer) -> State:
        """With `lock` held, while publishing: the state with every earlier fact, whatever the `lag`."""
        return self._follow(writer.head).state

    def settled(self) -> int:
        """Wait for any write under way. Returns a time, in microseconds, up to which the state has every fact."""
        with self.publishing() as writer:
            return writer.now

    def publish(self, facts: Sequence[Fact]) -> None:
        with self.publishing() as writer:
            writer.append(facts)

    def publish_model(self, name: str, arrays: Mapping[str, Array]) -> None:
        """Log a fitted model. Only it and the one before it keep their contents."""
        fact = model_fact(name, arrays)
        with self.publishing() as writer:
            with self.lock:
                superseded = self.state_before(writer).models.positions(name)[:-1]
            writer.rewrite(dict.fromkeys(superseded, b""))
            writer.append([fact])

    def refresh(self) -> Follower:
        """Catch up, from another process's checkpoint if that saves memory, or has no traces of deleted facts."""
        follower = self._step_to_head()
        if (follower.is_tainted or follower.unsaved > _LEAST_REWRITTEN) and (on_disk := self._newer_than(follower)):
            lighter = Follower(self.log, self._checkpoints, on_disk)
            lighter.catch_up(self.log.head())
            with self.lock:
                if self._follower is follower:
                    self._follower = lighter
                follower = self._follow(self.log.head())
        return follower

    def purge(self) -> None:
        """Leave no trace of deleted facts in memory or on disk, whoever deleted them and however far they got."""
        follower = self.refresh()
        if (deleted := follower.deleted) > self._scrubbed and self.log.database.scrub():
            self._scrubbed = deleted
        if follower.is_tainted:
            self.rebuild()
        if deleted and (checkpoints := self._checkpoints) and checkpoints.folder.is_dir():
            try:
                with suppress(TimeoutError), checkpoints.turn():  # whoever has the turn sweeps too
                    on_disk = self._on_disk()
                    checkpoints.sweep(on_disk if on_disk and on_disk.born >= deleted else None)
            except OSError as error:
                raise StoreError(f"{checkpoints.folder} may hold deleted data; delete it ({error})") from error

    def rebuild(self) -> State:
        """Derive the state again from the whole log, and replace the checkpoint. Requests go on meanwhile."""
        clean = None
        if checkpoints := self._checkpoints:
            try:
                with checkpoints.turn(wait=True):
                    clean = Follower(self.log, checkpoints, None)
                    clean.catch_up(self.log.head(), has_turn=True)
                    clean.save(checkpoints)
            except OSError as error:
                logger.warning(_NOT_SAVED, error)
        clean = clean or Follower(self.log, checkpoints, None)
        clean.catch_up(self.log.head())
        with self._write_lock, self.lock:
            self._follower = clean
            return self._follow(self.log.head()).state

    def checkpoint(self, due: float) -> None:
        """Save the state if enough has happened. Failing to costs only time, so it is no error."""
        checkpoints, follower = self._checkpoints, self._follower
        if not (checkpoints and follower and _is_due(follower, due)):
            return
        try:
            with self._write_lock, suppress(TimeoutError), checkpoints.turn():
                with self.lock:
                    if not _is_due(follower := self._from_newest(), due):
                        return
                    save = follower.snapshot(checkpoints)
                saved = save()
                with self.lock:
                    follower.move_to(checkpoints, saved)
        except OSError as error:
            logger.warning(_NOT_SAVED, error)
            follower.unsaved = 0

    def close(self) -> None:
        with self._write_lock, self.lock:
            try:
                with suppress(StoreError):  # the database may be why we are closing
                    self.checkpoint(AT_CLOSE)
            finally:
                self._follower = None
                self.log.database.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        # A database in memory has one connection, which readers ask for with `lock` held.
        with self._write_lock, self.lock if self.log.database.is_private else nullcontext():
            self._step_to_head()  # any long replay happens before other writers are locked out
            yield

    def _step_to_head(self) -> Follower:
        """Follow the log a few transactions at a time. Between them, requests that allow a lag are answered."""
        with self.lock:
            head, started = self._head(), time.monotonic()
            follower = self._follower or self._follow(head)
            self._stepping += 1
        try:
            while (mark := follower.state.mark).position < head and (entries := follower.upcoming(mark)):
                with self.lock:
                    if self._follower is follower and follower.state.mark == mark:
                        self._follower = None
                        follower.take(entries)
                        self._follower = follower
                    follower, started = self._follower or self._follow(head), time.monotonic()
        finally:
            with self.lock:
                self._stepping -= 1
                self._followed = max(self._followed, started)
        return follower

    def _head(self) -> int:
        """With `lock` held. A state that has followed facts which the log no longer has is dropped."""
        head, follower = self.log.head(), self._follower
        if follower and head != follower.state.mark.position and follower.is_astray(head):
            logger.warning("the database has gone back in time, as after a restore; reading it afresh")
            self._follower, self._scrubbed = None, 0
        return head

    def _discard(self) -> None:
        self._follower = None

    def _follow(self, head: int) -> Follower:
        follower, self._follower = self._follower or Follower(self.log, self._checkpoints, self._on_disk()), None
        follower.catch_up(head)
        self._follower = follower
        return follower

    def _from_newest(self) -> Follower:
        if on_disk := self._newer_than(self._follower):
            self._follower = Follower(self.log, self._checkpoints, on_disk)
        return self._follow(self.log.head())

    def _newer_than(self, follower: Follower | None) -> Manifest | None:
        """The checkpoint on disk, if another process has saved one that is as new and as clean as the follower's."""
        on_disk, base = self._on_disk(), follower.base if follower else None
        if on_disk and follower and not follower.is_tainted and on_disk.born < follower.deleted:
            return None
        is_newer = on_disk and on_disk != base and (not base or on_disk.mark.position >= base.mark.position)
        return on_disk if is_newer else None

    def _on_disk(self) -> Manifest | None:
        return usable(self.log, self._checkpoints)


def _is_due(follower: Follower, due: float) -> bool:
    return follower.unsaved > due * _LEAST_REWRITTEN and follower.unsaved > min(due * follower.rewritten, _MOST_UNSAVED)
