"""Passwords, and the brake on guessing them."""

import math
import unicodedata
from functools import cache
from typing import Any

from novinka.corpus.catalog import SECOND
from novinka.errors import ThrottledError
from novinka.model.key import token_digest
from novinka.store.accounts import AccountTables

LONGEST_WAIT, FORGOTTEN_AFTER = 900 * SECOND, 86_400 * SECOND


def hashed(password: str) -> str:
    return str(_argon2().hash(_bytes(password)))


def matches(stored: str | None, password: str) -> bool:
    """Takes as long when there is no hash, so that timing does not tell which names exist."""
    from argon2.exceptions import VerificationError

    if stored is None:
        hashed(password)
        return False
    try:
        return bool(_argon2().verify(stored, _bytes(password)))
    except VerificationError:
        return False


class Throttle:
    """After some free attempts, the wait doubles with each. An attempt counts as failed until it has succeeded."""

    def __init__(self, name: str, address: str) -> None:
        # The tightest limit is on the pair, so that a stranger cannot easily lock someone out.
        self._pair = token_digest(f"{address} {name}")
        self._free = {self._pair: 5, token_digest(f"address\n{address}"): 30, token_digest(f"name\n{name}"): 100}

    def attempt(self, tables: AccountTables, now: int) -> None:
        for digest, free in self._free.items():
            count, last = tables.attempts(digest, now - FORGOTTEN_AFTER)
            if count >= free and (wait := last + min(5 * SECOND << min(count - free, 10), LONGEST_WAIT) - now) > 0:
                raise ThrottledError(math.ceil(wait / SECOND))
            tables.set_attempts(digest, count + 1, now)

    def succeeded(self, tables: AccountTables, now: int) -> None:
        for digest in self._free:
            count, last = tables.attempts(digest, now - FORGOTTEN_AFTER)
            tables.set_attempts(digest, 0 if digest == self._pair else count - 1, last)


@cache
def _argon2() -> Any:
    from argon2 import PasswordHasher

    return PasswordHasher()


def _bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
