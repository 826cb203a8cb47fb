"""The ordered log. A fact's position is its place in commit order, the same for every process."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple, cast

import msgspec
import sqlalchemy as sa

from novinka.store.database import Database
from novinka.store.schema import log

BATCH_BYTES, BATCH_ENTRIES = 4_000_000, 5_000
_KEYS_PER_QUERY = _ROWS_PER_INSERT = 100


class Fact(msgspec.Struct, gc=False):
    kind: str
    subject: str
    key: bytes | None  # two facts never share one
    body: bytes


class Entry(NamedTuple):
    """A fact as read back."""

    position: int
    logged: int  # Unix microseconds
    kind: str
    body: bytes


_ENTRIES = sa.select(log.c.position, log.c.logged, log.c.kind, log.c.body).order_by(log.c.position)
_ENTRY = _ENTRIES.where(log.c.position == sa.bindparam("position"))


class Log:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.head_sql = database.compiled(sa.select(sa.func.max(log.c.position)))
        self.insert_sql = database.compiled(log.insert())
        into, _, row = self.insert_sql.partition(" VALUES ")
        self.insert_many_sql = f"{into} VALUES {', '.join([row] * _ROWS_PER_INSERT)}"
        keys: list[sa.BindParameter[bytes]] = [sa.bindparam(f"key{i}") for i in range(_KEYS_PER_QUERY)]
        self.keys_sql = database.compiled(sa.select(log.c.key).where(log.c.key.in_(keys)))

    def head(self) -> int:
        """The last position; 0 for an empty log."""
        return self.database.poll(self.head_sql) or 0

    def entry(self, position: int) -> Entry | None:
        with self.database.reading() as connection:
            return _entry(connection, position)

    def read(self, after: int = 0, kind: str | None = None, subject: str | None = None) -> Iterator[list[Entry]]:
        """Entries in order, in batches of bounded size. No connection is held between batches."""
        sizes, span = _queries(kind is not None, subject is not None, BATCH_ENTRIES)
        while True:
            with self.database.reading() as connection:
                last, total, wanted = after, 0, {"after": after, "kind": kind, "subject": subject}
                for position, size in connection.execute(sizes, wanted).all():
                    if total < BATCH_BYTES:
                        last, total = position, total + size
                entries = connection.execute(span, wanted | {"last": last}).all() if last > after else []
            if last == after:
                return
            if entries:  # they may have been deleted between the two queries
                yield cast(list[Entry], entries)
            after = last

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        """Nobody else can append until this block ends, and then its facts are durable, all or none."""
        with self.database.writing() as connection:
            yield Writer(self, connection)


class Writer:
    def __init__(self, owner: Log, connection: sa.Connection) -> None:
        self._log, self.connection = owner, connection
        self.head: int = connection.exec_driver_sql(owner.head_sql).scalar() or 0
        self.now = time.time_ns() // 1000
        self.written = 0  # bytes

    def append(self, facts: Sequence[Fact]) -> None:
        values: list[object] = []
        for position, fact in enumerate(facts, self.head + 1):  # sqlite3 binds a bytearray faster than bytes
            values += (
                position,
                self.now,
                fact.kind,
                fact.subject,
                fact.key and bytearray(fact.key),
                bytearray(fact.body),
            )
        self._insert(values)
        self.head += len(facts)
        self.written += sum([len(fact.body) for fact in facts])

    def entry(self, position: int) -> Entry | None:
        return _entry(self.connection, position)

    def delete(self, kind: str, subject: str) -> int:
        """Follow this with an `append`, so that the head never moves back. Returns how many facts went."""
        return self.connection.execute(log.delete().where(log.c.kind == kind, log.c.subject == subject)).rowcount

    def rewrite(self, bodies: Mapping[int, bytes | None]) -> None:
        """Give up to a few thousand facts smaller bodies, or with None delete them. Follow this with an `append`.

        Rows are deleted and inserted anew, since SQLite cannot reuse the room in a page whose rows merely shrank.
        """
        going = log.delete().where(log.c.position.in_(list(bodies)))
        rows = self.connection.execute(going.returning(*[column for column in log.c if column is not log.c.body]))
        kept = sorted((*row, body) for row in rows if (body := bodies[row.position]) is not None)
        self._insert([value for row in kept for value in row])

    def unknown(self, facts: Sequence[Fact]) -> list[int]:
        """The places of the facts whose key is neither in the log nor earlier among these."""
        places: dict[bytes | None, int] = {}
        for place, fact in enumerate(facts):
            places.setdefault(fact.key, place)
        keys = [*places, *[b""] * (-len(places) % _KEYS_PER_QUERY)]
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = tuple(keys[start : start + _KEYS_PER_QUERY])
            for (key,) in self.connection.exec_driver_sql(self._log.keys_sql, some).all():
                del places[key]
        return list(places.values())

    def _insert(self, values: list[object]) -> None:
        """The rows' values, end to end. Many rows to a statement spare the driver's work, and its turns at the GIL."""
        done, width = 0, len(log.c)
        for sql, size in (self._log.insert_many_sql, _ROWS_PER_INSERT * width), (self._log.insert_sql, width):
            if groups := [tuple(values[at : at + size]) for at in range(done, len(values) - size + 1, size)]:
                self.connection.exec_driver_sql(sql, groups)
                done += size * len(groups)


@cache
def _queries(by_kind: bool, by_subject: bool, most: int) -> tuple[sa.Executable, sa.Executable]:
    """For the next entries' sizes, and for a span of them. Building one costs more than reading a small commit."""
    query = _ENTRIES.where(log.c.position > sa.bindparam("after"))
    query = query.where(log.c.kind == sa.bindparam("kind")) if by_kind else query
    query = query.where(log.c.subject == sa.bindparam("subject")) if by_subject else query
    sizes = query.with_only_columns(log.c.position, sa.func.length(log.c.body)).limit(most)
    return sizes, query.where(log.c.position <= sa.bindparam("last"))


def _entry(connection: sa.Connection, position: int) -> Entry | None:
    return cast(Entry | None, connection.execute(_ENTRY, {"position": position}).first())
