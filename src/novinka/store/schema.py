"""The tables as they are today. `migrations/` leads here from every released schema."""

from pathlib import Path

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, MetaData, Table, Text, text

REVISION = max(path.name[:4] for path in (Path(__file__).parent / "migrations/versions").glob("[0-9]*.py"))
VERSION_TABLE = "novinka_version"

metadata = MetaData()

log = Table(
    "novinka_log",
    metadata,
    # SQLite stores rows in key order only if the type is spelled INTEGER.
    Column("position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("logged", BigInteger, nullable=False),  # Unix microseconds
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),  # the article or reader that it is about
    Column("key", LargeBinary),  # the identity of a fact that must count once
    Column("body", LargeBinary, nullable=False),  # JSON, but for fitted models
    Index(
        "novinka_log_key",
        "key",
        unique=True,
        sqlite_where=text('"key" IS NOT NULL'),
        postgresql_where=text('"key" IS NOT NULL'),
    ),
)
