"""Keys to the HTTP API."""

import hashlib
import re
from datetime import datetime
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec

from novinka.errors import FieldError

MAX_ORIGINS = 100

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]")


class Key(msgspec.Struct, frozen=True, kw_only=True):
    """A secret key may do everything. A publishable one serves a site's own pages, one visitor at a time."""

    id: str
    kind: Literal["secret", "publishable"]
    name: str
    origins: tuple[str, ...]  # where a publishable key may be used from
    created: datetime
    revoked: datetime | None = None
    token: str | None = None  # what follows "Bearer". A secret key's is given once, when it is made, and never kept


class Credential(NamedTuple):
    """What the server needs to honour a key."""

    key: Key
    digest: bytes  # of its token
    seal: bytes  # signs its visitors' tokens


def token_digest(token: str) -> bytes:
    """A token is 256 random bits, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


def origin_of(url: str) -> str:
    """The site of a URL, as a browser writes it in the Origin header."""
    try:
        parts = urlsplit(url.strip())
        host = (parts.hostname or "").encode("idna").decode()
        host = f"[{host}]" if ":" in host else host
        if parts.scheme in _DEFAULT_PORTS and _HOST.fullmatch(host):
            port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{host}{port}"
    except ValueError:
        pass
    raise FieldError("origins", f"{url!r:.100} is not an origin; name each site in full, like https://www.example.org")
