"""Accounts, their passes, and failed sign-ins. They are no part of the log: no answer depends on them."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Table, Text

from novinka.model.account import Account, Pass, Preferences
from novinka.model.fields import from_microseconds, microseconds
from novinka.store.feeds import subscriptions
from novinka.store.schema import metadata

accounts = Table(
    "novinka_accounts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("is_owner", Boolean, nullable=False),
    Column("password", Text),  # an Argon2 hash; with none, only a link signs in
    Column("created", BigInteger, nullable=False),  # Unix microseconds, like all times here
    Column("preferences", Text, nullable=False),  # JSON
)
passes = Table(
    "novinka_passes",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    *[Column(name, Text, nullable=False) for name in ("id", "account", "kind", "label")],
    Column("created", BigInteger, nullable=False),
    Column("expires", BigInteger),
)
attempts = Table(
    "novinka_attempts",
    metadata,
    Column("digest", LargeBinary, primary_key=True),  # of a name or an address; a name may be a mistyped password
    Column("count", Integer, nullable=False),
    Column("last", BigInteger, nullable=False),
)

# Every request of an account runs these, and building a query takes longer than running it.
_ACCOUNT = accounts.select().where(accounts.c.name == sa.bindparam("name"))
_FEEDS = sa.select(subscriptions.c.feed).where(subscriptions.c.owner == sa.bindparam("owner"))


@cache
def _passes_by(*names: str) -> sa.Select[Any]:
    valid = passes.c.expires.is_(None) | (passes.c.expires > sa.bindparam("now"))
    matching = passes.select().filter_by(**{name: sa.bindparam(name) for name in names})
    return matching.where(valid).order_by(passes.c.created)


class AccountTables:
    """The tables, within the caller's connection or transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self._run = connection.execute

    def all(self) -> list[Account]:
        return list(map(_account, self._run(accounts.select().order_by(accounts.c.created, accounts.c.name))))

    def get(self, name: str) -> Account | None:
        row = self._run(_ACCOUNT, {"name": name}).first()
        return _account(row) if row else None

    def password(self, name: str) -> str | None:
        return self._run(sa.select(accounts.c.password).where(accounts.c.name == name)).scalar()

    def add(self, account: Account, password: str | None) -> None:
        values = {"is_owner": account.is_owner, "password": password, "created": microseconds(account.created)}
        self._run(accounts.insert().values(name=account.name, preferences="{}", **values))

    def update(self, name: str, **values: object) -> None:
        self._run(accounts.update().where(accounts.c.name == name).values(values))

    def remove(self, name: str) -> None:
        self.remove_passes(account=name)
        self._run(accounts.delete().where(accounts.c.name == name))

    def add_pass(self, issued: Pass, digest: bytes) -> None:
        created, expires = microseconds(issued.created), issued.expires and microseconds(issued.expires)
        self._run(passes.delete().where(passes.c.expires <= created))
        names = {name: getattr(issued, name) for name in ("id", "account", "kind", "label")}
        self._run(passes.insert().values(digest=digest, created=created, expires=expires, **names))

    def passes(self, now: datetime, **where: object) -> list[Pass]:
        """Those that match and have not expired, oldest first."""
        return list(map(_pass, self._run(_passes_by(*where), where | {"now": microseconds(now)})))

    def remove_passes(self, **where: object) -> int:
        return self._run(passes.delete().filter_by(**where)).rowcount

    def attempts(self, digest: bytes, since: int) -> tuple[int, int]:
        """How many there were, and when the last was. Those of anyone who has stopped `since` are forgotten."""
        self._run(attempts.delete().where(attempts.c.last < since))
        row = self._run(sa.select(attempts.c["count"], attempts.c.last).where(attempts.c.digest == digest)).first()
        return (row[0], row[1]) if row else (0, 0)

    def set_attempts(self, digest: bytes, count: int, last: int) -> None:
        self._run(attempts.delete().where(attempts.c.digest == digest))
        if count > 0:
            self._run(attempts.insert().values(digest=digest, count=count, last=last))


def subscribed_feeds(connection: sa.Connection, owners: Collection[str]) -> tuple[int, ...]:
    return tuple(sorted({feed for owner in owners for feed in connection.scalars(_FEEDS, {"owner": owner}).all()}))


def _account(row: Any) -> Account:
    preferences = msgspec.json.decode(row.preferences, type=Preferences)
    return Account(row.name, row.is_owner, from_microseconds(row.created), preferences)


def _pass(row: Any) -> Pass:
    expires = row.expires and from_microseconds(row.expires)
    return Pass(row.id, row.account, row.kind, row.label, from_microseconds(row.created), expires)
