"""Work that must run in one place at a time. A lease lapses when its holder stops renewing it."""

import secrets
import threading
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


@contextmanager
def lease(database: Database, name: str) -> Iterator[bool]:
    """True if this block has the lease, which is then renewed until the block ends."""
    holder, done = secrets.token_hex(8), threading.Event()

    def renew() -> None:
        while not done.wait(TERM / 4):
            with suppress(StoreError):
                _take(database, name, holder)

    if not _take(database, name, holder):
        yield False
        return
    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield True
    finally:
        done.set()
        renewing.join()
        with suppress(StoreError), database.writing() as connection:
            connection.execute(leases.delete().filter_by(name=name, holder=holder))


def _take(database: Database, name: str, holder: str) -> bool:
    with database.writing() as connection:
        now, held = database.now(connection), connection.execute(leases.select().filter_by(name=name)).first()
        if held and held.holder != holder and held.until > now:
            return False
        change = leases.update().filter_by(name=name) if held else leases.insert()
        connection.execute(change.values(name=name, holder=holder, until=now + TERM))
        return True
