"""Copying a whole store, as of one moment, while others go on writing to it."""

import secrets
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa

from novinka.errors import StoreError
from novinka.store.database import Database
from novinka.store.leases import leases
from novinka.store.schema import metadata

_ROWS = 500


def copy(source: Database, target: Database, progress: Callable[[int], None]) -> int:
    """Into an empty store, all or nothing. Returns how many rows that was, and tells `progress` along the way."""
    tables, count = [table for table in metadata.sorted_tables if table is not leases], 0
    with source.snapshot() as reading, target.writing() as writing:
        if any(writing.execute(table.select().limit(1)).first() for table in tables):
            raise StoreError(f"the store {target.name} is not empty; copy into a new one")
        for table in tables:
            query = table.select().order_by(*table.primary_key)
            with reading.execute(query, execution_options={"yield_per": _ROWS}) as found:
                for rows in found.partitions():
                    writing.execute(table.insert(), [row._asdict() for row in rows])
                    progress(count := count + len(rows))
            if not target.is_sqlite and (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return count


def back_up(source: Database, path: Path, progress: Callable[[int], None]) -> int:
    """Into a new SQLite file, which appears only once it is whole."""
    draft = Path(f"{path}.{secrets.token_hex(4)}.partial")
    try:
        if path.parts[0:1] in (("postgresql:",), ("postgres:",)):
            raise StoreError("a backup is a file; to copy a store into PostgreSQL, use `novinka copy`")
        if path.exists():
            raise StoreError(f"{path} already exists; name a new file for the backup")
        with closing(Database(draft)) as target:
            count = copy(source, target, progress)
            if not target.scrub():
                raise StoreError(f"something else has {draft} open")
        draft.rename(path)
    except OSError as error:
        raise StoreError(f"cannot write the backup {path}: {error.strerror}") from error
    finally:
        for ending in ("", "-wal", "-shm", "-journal"):
            with suppress(OSError):
                Path(f"{draft}{ending}").unlink()
    return count
