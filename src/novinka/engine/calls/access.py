"""Who may call the HTTP API."""

import secrets
from collections.abc import Iterable

from novinka.engine.calls.core import Core, clock
from novinka.errors import FieldError, NotFoundError
from novinka.model import fields
from novinka.model.key import MAX_ORIGINS, Credential, Key, origin_of, token_digest
from novinka.store import keys


class Access(Core):
    def create_key(self, name: str = "", *, origins: Iterable[str] = ()) -> Key:
        """A secret key or, with `origins`, a publishable key for those sites. A secret's token is given only here."""
        sites = tuple(dict.fromkeys(origin_of(fields.name("origins", origin)) for origin in origins))
        if len(sites) > MAX_ORIGINS:
            raise FieldError("origins", f"{len(sites):,} sites is over the limit of {MAX_ORIGINS}")
        token = f"{'pk' if sites else 'sk'}_novinka_{secrets.token_hex(32)}"
        key = Key(
            id=secrets.token_hex(6),
            kind="publishable" if sites else "secret",
            name=fields.name("name", name),
            origins=sites,
            created=fields.from_microseconds(clock(None)),
            token=token,
        )
        keys.add(self._replica.log.database, Credential(key, token_digest(token), secrets.token_bytes(32)))
        return key

    def keys(self) -> list[Key]:
        """Oldest first, with those that were revoked."""
        return [credential.key for credential in keys.read(self._replica.log.database)]

    def revoke_key(self, id: str) -> None:
        """By its id, or by the token itself: whoever finds a leaked key has only that."""
        id, database = fields.name("id", id), self._replica.log.database
        id = next((found.key.id for found in keys.read(database) if found.digest == token_digest(id)), id)
        if not keys.revoke(database, id, clock(None)):
            raise NotFoundError(f"there is no key {id!r:.20}; `novinka keys list` shows their ids")

    def credentials(self) -> list[Credential]:
        """The keys in force, for a server to check requests against."""
        return [found for found in keys.read(self._replica.log.database) if not found.key.revoked]
