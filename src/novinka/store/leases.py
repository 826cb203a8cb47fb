"""Work that must run in one place at a time. A lease lapses when its holder stops renewing it."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from novinka.errors import StoreError
from novinka.store.database import Database
from novinka.store.schema import metadata

TERM = 30.0  # seconds

leases = sa.Table(
    "novinka_leases",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("holder", sa.Text, nullable=False),
    sa.Column("until", sa.Double, nullable=False),  # Unix seconds by the database's clock, since hosts' may differ
)


class Hold:
    """True for as long as the lease is surely ours. A holder that was cut off from the store learns it here."""

    def __init__(self) -> None:
        self.until = 0.0

    def __bool__(self) -> bool:
        return time.monotonic() < self.until


@contextmanager
def lease(database: Database, name: str, term: float = TERM) -> Iterator[Hold]:
    """If this block gets the lease, it is renewed until the block ends."""
    holder, hold, done = secrets.token_hex(8), Hold(), threading.Event()

    def take() -> bool:
        with database.writing() as connection:
            asked = time.monotonic()
            if not _take(database, connection, name, holder, term):
                return False
        hold.until = asked + term
        return True

    def renew() -> None:
        while not done.wait(term / 4):
            with suppress(StoreError):
                take()

    with database.reading() as connection:  # whoever waits for a turn keeps no writer waiting
        is_free = _is_free(database, connection, name, holder)
    if not (is_free and take()):
        yield hold
        return
    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield hold
    finally:
        done.set()
        renewing.join()
        with suppress(StoreError), database.writing() as connection:
            connection.execute(leases.delete().filter_by(name=name, holder=holder))


def _take(database: Database, connection: sa.Connection, name: str, holder: str, term: float) -> bool:
    if not _is_free(database, connection, name, holder):
        return False
    connection.execute(leases.delete().filter_by(name=name))
    connection.execute(leases.insert().values(name=name, holder=holder, until=database.now(connection) + term))
    return True


def _is_free(database: Database, connection: sa.Connection, name: str, holder: str) -> bool:
    held = connection.execute(leases.select().filter_by(name=name)).first()
    return not held or held.holder == holder or held.until <= database.now(connection)
