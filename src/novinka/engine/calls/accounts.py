"""The people who sign in, and the passes that stand for them."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import msgspec

from novinka.engine.calls.core import clock
from novinka.engine.calls.editing import Editing
from novinka.engine.calls.subscribing import Subscribing
from novinka.engine.decisions import sign_in
from novinka.errors import FieldError, NotFoundError, SignInError
from novinka.model import fields
from novinka.model.account import (
    LIFETIMES,
    MAX_PASSWORD,
    Account,
    Pass,
    PassKind,
    Preferences,
    new_name,
    new_password,
    plain_name,
)
from novinka.model.key import token_digest
from novinka.store.accounts import AccountTables

MAX_PASSES = 200  # of one kind, per account


class Accounts(Subscribing, Editing):
    def add_account(self, name: str, password: str | None, *, owner: bool = False, link: str | None = None) -> Account:
        """The first account is always an owner. A `link`, from `first_run_link`, makes only that one."""
        name, hashed = new_name(name), None if password is None else sign_in.hashed(new_password(password))
        with self._account_tables(writing=True) as tables:
            is_first = not tables.all()
            if link is not None and not (is_first and _valid(tables, link, "link")):
                raise SignInError("this link has been used, or has expired")
            if tables.get(name):
                raise FieldError("name", f"there is already an account named {name}")
            account = Account(name, owner or is_first, datetime.now(UTC), Preferences())
            tables.add(account, hashed)
            tables.remove_passes(account="")
        return account

    def accounts(self) -> list[Account]:
        with self._account_tables() as tables:
            return tables.all()

    def account(self, name: str) -> Account:
        with self._account_tables() as tables:
            return _existing(tables, name)

    def remove_account(self, name: str, *, wait: bool = True) -> None:
        """With its passes, subscriptions and history. `wait` is as for `erase`."""
        with self._account_tables(writing=True) as tables:
            account = _existing(tables, name)
            others = [other for other in tables.all() if other.name != account.name]
            if others and not any(other.is_owner for other in others):
                raise FieldError("name", f"{account.name} is the only owner; add another first")
            tables.remove_passes(account=account.name)
            tables.update(account.name, password=None)
        # The name is freed last, so that whoever takes it inherits nothing, even after a crash here.
        for feed in self.feeds(owner=account.name):
            self.remove_feed(feed.id, owner=account.name)
        self.erase(account.reader, wait=wait)
        with self._account_tables(writing=True) as tables:
            tables.remove(account.name)

    def set_password(self, name: str, password: str) -> None:
        """Signs every browser out."""
        hashed = sign_in.hashed(new_password(password))
        with self._account_tables(writing=True) as tables:
            name = _existing(tables, name).name
            tables.update(name, password=hashed)
            for kind in ("session", "link"):
                tables.remove_passes(account=name, kind=kind)

    def set_preferences(self, name: str, **changes: Any) -> Account:
        with self._account_tables(writing=True) as tables:
            account = _existing(tables, name)
            try:
                chosen = msgspec.convert(msgspec.to_builtins(account.preferences) | changes, Preferences)
            except msgspec.ValidationError as error:
                raise FieldError("preferences", str(error)) from None
            tables.update(account.name, preferences=msgspec.json.encode(chosen).decode())
            return _existing(tables, name)

    def sign_in(self, name: str, password: str, *, address: str = "") -> Account:
        """Raises SignInError, or ThrottledError after too many failures for this name or from this `address`."""
        name = plain_name(name)
        throttle = sign_in.Throttle(name, address)
        with self._account_tables(writing=True) as tables:
            throttle.attempt(tables, clock(None))
            stored = tables.password(name)
        if not sign_in.matches(stored, password[: MAX_PASSWORD + 1]):
            raise SignInError("the name or the password is wrong")
        with self._account_tables(writing=True) as tables:
            throttle.succeeded(tables, clock(None))
            return _existing(tables, name)

    def issue_pass(self, name: str, kind: PassKind, label: str = "") -> Pass:
        """Its token is given only here."""
        with self._account_tables(writing=True) as tables:
            name = _existing(tables, name).name
            if len(held := tables.passes(datetime.now(UTC), account=name, kind=kind)) >= MAX_PASSES:
                if not LIFETIMES[kind]:
                    raise FieldError(kind, f"an account may have {MAX_PASSES} of these; revoke one first")
                tables.remove_passes(id=held[0].id)
            return _issue(tables, name, kind, fields.name("label", label))

    def first_run_link(self) -> str | None:
        """A token with which `add_account` makes the owner; None once there is an account."""
        with self._account_tables(writing=True) as tables:
            return None if tables.all() else _issue(tables, "", "link", "").token

    def find_pass(self, token: str, kind: PassKind, *, spend: bool = False) -> Pass | None:
        """The pass in force with this token. With `spend`, it is found only this once."""
        with self._account_tables(writing=spend) as tables:
            found = _valid(tables, token, kind)
            if found and spend:
                tables.remove_passes(id=found.id)
            return found

    def passes(self, name: str, kind: PassKind) -> list[Pass]:
        with self._account_tables() as tables:
            return tables.passes(datetime.now(UTC), account=_existing(tables, name).name, kind=kind)

    def revoke_pass(self, name: str, id: str) -> None:
        with self._account_tables(writing=True) as tables:
            if not tables.remove_passes(account=_existing(tables, name).name, id=fields.name("id", id)):
                raise NotFoundError(f"{name} has no pass with the id {id!r:.40}")

    @contextmanager
    def _account_tables(self, *, writing: bool = False) -> Iterator[AccountTables]:
        database = self._replica.log.database
        with database.writing() if writing else database.reading() as connection:
            yield AccountTables(connection)


def _existing(tables: AccountTables, name: str) -> Account:
    if account := tables.get(plain_name(name)):
        return account
    raise NotFoundError(f"there is no account named {name!r:.100}; `novinka users list` shows them")


def _valid(tables: AccountTables, token: str, kind: PassKind) -> Pass | None:
    return next(iter(tables.passes(datetime.now(UTC), digest=token_digest(token), kind=kind)), None)


def _issue(tables: AccountTables, name: str, kind: PassKind, label: str) -> Pass:
    now, lifetime = datetime.now(UTC), LIFETIMES[kind]
    token = secrets.token_hex(16)  # short enough to type into a phone
    issued = Pass(secrets.token_hex(6), name, kind, label, now, now + lifetime if lifetime else None, token)
    tables.add_pass(issued, token_digest(token))
    return issued
