"""A connection to SQLite or PostgreSQL. All that differs between the two is here."""

import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy as sa
import xxhash

from novinka.errors import StoreError, StoreTooNewError
from novinka.store import schema

LOCK_WAIT = 60  # seconds that a writer waits for another
_SCRUB_WAIT = 1  # seconds. Writers wait meanwhile
_NEARLY_FULL = 1 << 20  # bytes
# A host that has vanished is given up on in half a minute, and not in the kernel's quarter of an hour or more.
_PATIENCE = {"connect_timeout": "30", "keepalives_idle": "15", "keepalives_interval": "5", "tcp_user_timeout": "30000"}
_ADVISORY_LOCK = int.from_bytes(b"novinka")


class Database:
    """Opens a path, ":memory:" or a postgresql:// URL, and brings its schema up to date."""

    def __init__(self, target: str | os.PathLike[str], *, create: bool = True) -> None:
        self.name = os.fspath(target)
        self.is_private = self.name == ":memory:"
        self.index_folder: Path | None = None  # where checkpoints go
        self._closed = False
        self._poll_lock = threading.Lock()
        self._polling: Any = None
        try:
            self._engine = self._postgresql() if "://" in self.name else self._sqlite(create)
        except OSError as error:
            raise StoreError(f"cannot open the store {self.name}: {error.strerror}") from error
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        try:
            self._migrate(create)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        if self._closed:
            raise StoreError(f"the store {self.name} has been closed")
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            raise self._failure(error.orig) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that holds the store's one write lock, and is durable once the block ends."""
        with self.reading() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(
                    f"BEGIN; SET LOCAL lock_timeout = '{LOCK_WAIT}s'; SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})"
                )
            yield connection
            connection.exec_driver_sql("COMMIT")

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Every table as of one moment. Writers do not wait for it."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield connection
            connection.exec_driver_sql("COMMIT")

    def now(self, connection: sa.Connection) -> float:
        """Unix seconds, by a clock that every process on this store shares."""
        if self.is_sqlite:
            return time.time()
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def damage(self) -> str:
        """The first fault in SQLite's own structures, if any. PostgreSQL's are its administrator's to check."""
        with self.reading() as connection:
            found = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one() if self.is_sqlite else "ok"
        return "" if found == "ok" else " ".join(str(found).split())

    def compiled(self, statement: sa.ClauseElement) -> str:
        """SQL with positional parameters, for the few statements too hot to go through SQLAlchemy each time."""
        return str(statement.compile(self._engine))

    def poll(self, sql: str) -> Any:
        """One value, in a few microseconds: every call asks whether the log has grown."""
        with self._poll_lock:
            if self._polling is not None:
                try:
                    return self._polling.driver_connection.execute(sql).fetchall()[0][0]
                except self._engine.dialect.loaded_dbapi.Error:
                    self._polling.invalidate()
                    self._polling = None
            with self.reading() as connection:
                value = connection.exec_driver_sql(sql).scalar()
            if not self.is_private:
                with suppress(self._engine.dialect.loaded_dbapi.Error):  # the next call takes the slow way too
                    self._polling = self._engine.raw_connection()
                    self._engine.dialect.set_isolation_level(self._polling.dbapi_connection, "AUTOCOMMIT")
            return value

    def scrub(self) -> bool:
        """Empty SQLite's write-ahead file, with its copies of deleted rows. False if a reader was in the way."""
        if not self.is_sqlite:
            return True
        with self.reading() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_SCRUB_WAIT * 1000}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={LOCK_WAIT * 1000}")

    def close(self) -> None:
        self._closed = True
        with self._poll_lock:
            if self._polling is not None:
                self._polling.close()
                self._polling = None
        self._engine.dispose()

    def _failure(self, error: BaseException | None) -> StoreError:
        """The driver's error, with the way out if we know one."""
        cause = " ".join(str(error).split())
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
        if code in ("SQLITE_FULL", "53100") or (
            code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and self._is_full()
        ):
            cause = "its disk is full; free some space and try again"
        elif code.startswith(("SQLITE_BUSY", "55P03")):
            cause = f"another process has kept it locked for {LOCK_WAIT} s; let that finish or stop it, and try again"
        elif code.startswith("SQLITE_CORRUPT"):
            cause = f"it is damaged ({cause}); restore a backup"
        elif code == "SQLITE_NOTADB":
            cause = "it is not a database, or it is damaged; check the path, or restore a backup"
        elif code == "42501":
            cause = f"{cause.partition(' LINE ')[0]}; make this user the database's owner"
        elif not code and re.search(r"does not exist|authentication failed|no password supplied", cause):
            cause = f"PostgreSQL refuses: {cause.rpartition('FATAL: ')[2]}; check the URL's user, password and database"
        elif not self.is_sqlite and code[:2] in ("", "08", "57"):
            cause = f"PostgreSQL is not answering ({cause}); check the URL and the server, and try again"
        return StoreError(f"cannot use the store {self.name}: {cause}")

    def _is_full(self) -> bool:
        """SQLite reports only an I/O error when it has no room for the files beside the database."""
        with suppress(OSError):
            return shutil.disk_usage(self.name).free < _NEARLY_FULL
        return False

    # Both drivers run in autocommit, and `writing` begins its own transactions: SQLite's driver would leave DDL out.

    def _sqlite(self, create: bool) -> sa.Engine:
        if not self.is_private:
            path = Path(self.name).expanduser().resolve()
            if path.is_dir():
                raise StoreError(f"{path} is a folder, and a store is a file, such as {path / 'novinka.db'}")
            if not path.exists():
                if not create:
                    raise _no_store(f"at {path}")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(0o600)  # it will hold what people have read
            self.name, self.index_folder = str(path), path.with_name(f"{path.name}.index")
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=self.name),
            isolation_level="AUTOCOMMIT",
            connect_args={"timeout": LOCK_WAIT, "check_same_thread": False},
            poolclass=sa.QueuePool,
            pool_size=1 if self.is_private else 5,  # a database in memory lives in its one connection
            max_overflow=0 if self.is_private else -1,
        )

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _: object) -> None:
            connection.executescript(
                "PRAGMA page_size=8192; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; PRAGMA cache_size=-16000"
            )

        return engine

    def _postgresql(self) -> sa.Engine:
        try:
            url = sa.make_url(self.name)
        except (sa.exc.ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
            raise StoreError('a store is a path, ":memory:", or a URL like postgresql://user@host/database')
        self.name = url.difference_update_query(["password"]).render_as_string(hide_password=True)
        self.index_folder = platformdirs.user_cache_path("novinka") / xxhash.xxh3_64_hexdigest(self.name.encode())
        try:
            # A database made under the C locale has no encoding, and the driver would give bytes for text.
            url = url.set(drivername="postgresql+psycopg", query={**_PATIENCE, "client_encoding": "utf8", **url.query})
            # With no cap on connections, or writers who wait for the lock would leave none for readers.
            return sa.create_engine(
                url, isolation_level="AUTOCOMMIT", paramstyle="format", pool_pre_ping=True, max_overflow=-1
            )
        except ImportError as error:
            raise StoreError("PostgreSQL needs its driver: install Novinka with the [postgres] extra") from error

    def _migrate(self, create: bool) -> None:
        with self.reading() as connection:
            revision = self._revision(connection)
            if not (revision or create or self.is_private):  # an empty file may be a backup that never arrived
                raise _no_store(f"in {self.name}")
            is_current = revision == schema.REVISION
            if self.is_sqlite and not is_current:
                connection.exec_driver_sql("PRAGMA auto_vacuum=FULL")  # so that the file shrinks as facts are deleted
            if self.is_sqlite:  # a copy that SQLite's own tools made has lost the mode
                with suppress(sa.exc.OperationalError):  # it is read-only, or another process is setting the mode
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        if is_current:
            return
        from novinka.store import migrations

        with self.writing() as connection:
            self._revision(connection)  # another process may have been here first
            migrations.upgrade(connection)

    def _revision(self, connection: sa.Connection) -> str:
        """Refuses a store that we must not write to."""
        tables = sa.inspect(connection).get_table_names()
        if schema.VERSION_TABLE not in tables:
            if tables and self.is_sqlite:
                raise StoreError(f"{self.name} is another program's database; choose another path for the store")
            return ""
        found = str(connection.scalar(sa.select(sa.table(schema.VERSION_TABLE, sa.column("version_num")))))
        if found > schema.REVISION:
            raise StoreTooNewError(f"schema {found}; this release reads up to {schema.REVISION}")
        return found


def _no_store(where: str) -> StoreError:
    return StoreError(
        f"there is no store {where}; check the name, or start one with `novinka serve` or `novinka import`"
    )
