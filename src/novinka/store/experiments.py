"""Experiments, the lists that they served, and judgments. They are no part of the log: no ranking depends on them."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
import sqlalchemy as sa
import xxhash

from novinka.model.experiment import Experiment, Judgment, ServedList
from novinka.model.fields import microseconds
from novinka.store.schema import metadata

experiments = sa.Table(
    "novinka_experiments",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("is_running", sa.Boolean, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),  # JSON, here and below
)
# Led by the time and with no other index, since it grows with every request, and is seldom searched otherwise.
lists = sa.Table(
    "novinka_lists",
    metadata,
    sa.Column("time", sa.BigInteger, primary_key=True),  # Unix microseconds
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("experiment", sa.Text, nullable=False),
    sa.Column("reader", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
)
judgments = sa.Table(
    "novinka_judgments",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("reader", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

_encode = msgspec.json.encode
_ALL = sa.select(experiments.c.body)
_RUNNING = _ALL.where(experiments.c.is_running)


def read(connection: sa.Connection, *, running: bool = False) -> list[Experiment]:
    """The newest first."""
    found = [msgspec.json.decode(body, type=Experiment) for body in connection.scalars(_RUNNING if running else _ALL)]
    return sorted(found, key=lambda experiment: (experiment.started, experiment.name), reverse=True)


def put(connection: sa.Connection, experiment: Experiment) -> None:
    connection.execute(experiments.delete().filter_by(name=experiment.name))
    row = {"name": experiment.name, "is_running": experiment.stopped is None, "body": _encode(experiment)}
    connection.execute(experiments.insert(), row)


def remove(connection: sa.Connection, name: str) -> None:
    connection.execute(lists.delete().filter_by(experiment=name))
    connection.execute(experiments.delete().filter_by(name=name))


def add_lists(connection: sa.Connection, served: Sequence[ServedList]) -> None:
    """Less those of an experiment that has stopped meanwhile."""
    running = {experiment.name for experiment in read(connection, running=True)}
    rows = [
        {"time": microseconds(s.time), "id": s.id, "experiment": s.experiment, "reader": s.reader, "body": _encode(s)}
        for s in served
        if s.experiment in running
    ]
    if rows:
        connection.execute(lists.insert(), rows)


def read_lists(connection: sa.Connection, since: datetime | None, until: datetime | None) -> list[ServedList]:
    query = sa.select(lists.c.body).order_by(lists.c.time)
    query = query.where(lists.c.time >= microseconds(since)) if since else query
    query = query.where(lists.c.time <= microseconds(until)) if until else query
    return list(map(msgspec.json.Decoder(ServedList).decode, connection.scalars(query)))


def count_lists(connection: sa.Connection, before: int) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(lists.c.time < before)) or 0


def drop_lists(connection: sa.Connection, before: int, count: int) -> None:
    """The oldest `count` of those before this time, and any that share the last one's."""
    oldest = sa.select(lists.c.time).where(lists.c.time < before).order_by(lists.c.time).limit(count).subquery()
    connection.execute(lists.delete().where(lists.c.time <= sa.select(sa.func.max(oldest.c.time)).scalar_subquery()))


def put_judgment(connection: sa.Connection, judgment: Judgment) -> None:
    """It replaces the same person's earlier one of that pair, whichever way round it stood."""
    key = xxhash.xxh3_128_hexdigest(
        _encode([judgment.reader, judgment.article, *sorted([judgment.first, judgment.second])])
    )
    connection.execute(judgments.delete().filter_by(key=key))
    connection.execute(judgments.insert(), {"key": key, "reader": judgment.reader, "body": _encode(judgment)})


def read_judgments(connection: sa.Connection, reader: str | None) -> list[Judgment]:
    query = sa.select(judgments.c.body).order_by(judgments.c.key)
    bodies = connection.scalars(query if reader is None else query.where(judgments.c.reader == reader))
    return [msgspec.json.decode(body, type=Judgment) for body in bodies]


def forget(connection: sa.Connection, reader: str) -> int:
    """Returns how many rows went."""
    return sum(connection.execute(table.delete().filter_by(reader=reader)).rowcount for table in (lists, judgments))
