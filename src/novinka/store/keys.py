"""The API's keys. They are no part of the log: no answer depends on them."""

import msgspec
import sqlalchemy as sa

from novinka.model.fields import from_microseconds, microseconds
from novinka.model.key import Credential, Key
from novinka.store.database import Database
from novinka.store.schema import metadata

keys = sa.Table(
    "novinka_keys",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.LargeBinary, nullable=False),
    sa.Column("seal", sa.LargeBinary, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("origins", sa.Text, nullable=False),  # a JSON array
    sa.Column("token", sa.Text),  # only a publishable key's, which is public anyway
    sa.Column("created", sa.BigInteger, nullable=False),  # Unix microseconds
    sa.Column("revoked", sa.BigInteger),
)


def add(database: Database, credential: Credential) -> None:
    key = credential.key
    row = keys.insert().values(
        id=key.id,
        digest=credential.digest,
        seal=credential.seal,
        name=key.name,
        origins=msgspec.json.encode(key.origins).decode(),
        token=key.token if key.kind == "publishable" else None,
        created=microseconds(key.created),
    )
    with database.writing() as connection:
        connection.execute(row)


def revoke(database: Database, id: str, now: int) -> bool:
    """Whether there is such a key. Revoking it again changes nothing."""
    change = keys.update().where(keys.c.id == id).values(revoked=sa.func.coalesce(keys.c.revoked, now))
    with database.writing() as connection:
        return connection.execute(change).rowcount > 0


def read(database: Database) -> list[Credential]:
    """Oldest first."""
    with database.reading() as connection:
        rows = connection.execute(keys.select().order_by(keys.c.created, keys.c.id)).all()
    return [
        Credential(
            Key(
                id=row.id,
                kind="publishable" if row.token else "secret",
                name=row.name,
                origins=msgspec.json.decode(row.origins, type=tuple[str, ...]),
                created=from_microseconds(row.created),
                revoked=row.revoked and from_microseconds(row.revoked),
                token=row.token,
            ),
            row.digest,
            row.seal,
        )
        for row in rows
    ]
