import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from novinka import Engine
from novinka.errors import StoreError, StoreTooNewError
from novinka.store import Database, Fact, Log, schema


@pytest.fixture
def log(target):
    with closing(Database(target)) as database:
        yield Log(database)


def bodies(log):
    return [(entry.position, entry.body) for entries in log.read() for entry in entries]


def test_migrations_lead_to_the_schema(log):
    with log.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_facts_come_back_in_order_and_in_bounded_batches(log):
    written = [bytes([n]) * 1_500_000 for n in range(7)]
    with log.writing() as writer:
        writer.append([Fact("test", "'; --%s", None, body) for body in written])
    assert bodies(log) == list(enumerate(written, 1))
    assert [len(entries) for entries in log.read(after=1)] == [3, 3]
    assert log.head() == 7


def test_a_failed_transaction_leaves_nothing(log):
    def fail():
        with log.writing() as writer:
            writer.append([Fact("test", "", None, b"lost")])
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    with log.writing() as writer:
        writer.append([Fact("test", "", None, b"kept")])
    assert bodies(log) == [(1, b"kept")]


def test_keys_are_known_across_and_within_batches(log):
    facts = [Fact("test", "", b"%d" % n, b"") for n in range(250)]
    with log.writing() as writer:
        writer.append(facts[:120])
        assert writer.unknown([*facts, facts[200]]) == list(range(120, 250))


def test_writers_that_open_a_new_store_together_take_turns(target):
    def write(number):
        with closing(Database(target)) as database:
            for _ in range(15):
                with Log(database).writing() as writer:
                    writer.append([Fact("test", "", None, b"%d" % number)] * 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with closing(Database(target)) as database:
        positions, found = zip(*bodies(Log(database)), strict=True)
    assert positions == tuple(range(1, 121))
    assert found[::2] == found[1::2]


def test_a_newer_store_is_refused_untouched(target):
    with closing(Database(target)) as database, database.writing() as connection:
        connection.execute(sa.text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9000'"))
    before = Path(target).read_bytes() if database.is_sqlite else None
    for _ in range(2):
        with pytest.raises(StoreTooNewError, match=r"9000.*upgrade"):
            Engine.open(target)
    assert not database.is_sqlite or Path(target).read_bytes() == before


def test_facts_of_an_unknown_kind_are_refused(log, target):
    with log.writing() as writer:
        writer.append([Fact("prophecy", "", None, b"{}")])
    with Engine.open(target) as engine, pytest.raises(StoreTooNewError, match="prophecy"):
        engine.add_articles([{"id": "a"}])
    assert log.head() == 1


def test_other_files_are_refused_untouched(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be taken for one" * 9)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE theirs (x)")
    for name, cause in (("notes.txt", "not a database"), ("other.db", "another program")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=cause):
            Engine.open(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_errors_show_no_password(tmp_path):
    for url in (f"postgresql://ana:s3cret@/news?host={tmp_path}&password=s3cret", "mysql://ana:s3cret@/news"):
        with pytest.raises(StoreError) as error:
            Engine.open(url)
        assert "s3cret" not in str(error.value)
