"""The visitors of a publishable key: how one is told from another, and what one may report."""

import hashlib
import secrets
from datetime import UTC, datetime, timedelta

import msgspec
import xxhash
from itsdangerous import BadSignature, Signer

from novinka.api.limits import MAX_DWELL
from novinka.api.problems import RefusalError
from novinka.errors import FieldError, UnknownChoiceError
from novinka.model import EVENT_TYPES, Event, fields
from novinka.model.key import Credential

HEADER = "Novinka-Visitor"

_TYPES = [kind for kind in EVENT_TYPES if kind not in ("not_a_repeat", "not_same_story")]  # those correct the engine


class Visitor(msgspec.Struct):
    token: str  # for the browser to keep, and to send in the Novinka-Visitor header
    reader: str  # how a secret key names this visitor, to erase them for instance


def new_visitor(credential: Credential) -> Visitor:
    token = _signer(credential).sign(secrets.token_hex(16)).decode()
    return Visitor(token, reader_of(credential, token))


def reader_of(credential: Credential, token: str) -> str:
    """Only the server chooses these ids, so a visitor can pose as no other reader, nor as another key's visitor."""
    try:
        return f"visitor:{credential.key.id}:{_signer(credential).unsign(token).decode()}"
    except BadSignature:
        raise RefusalError(403, HEADER, "was not issued for this key; POST /v1/visitors gives a new one") from None


def no_account(field: str, reader: str) -> str:
    """A publisher's own ids may come from anywhere, such as a cookie, and must never name someone who signs in."""
    if reader.lstrip().startswith("account:"):
        raise FieldError(field, "ids that begin with `account:` are kept for those who sign in; choose another")
    return reader


def publisher_event(row: object) -> Event:
    """A checked event, from a secret key."""
    event = Event.checked(row)
    no_account("reader", event.reader)
    return event


def visitor_event(row: object, reader: str) -> Event:
    """A checked event of this visitor's, with nothing in it that could count for more than one visitor, now."""
    row = fields.as_mapping(row)
    if row.get("reader") not in (None, "", reader):
        raise RefusalError(403, "reader", "a publishable key reports for its own visitor only; leave this out")
    event = Event.checked({**row, "reader": reader})
    if event.type not in _TYPES:
        raise UnknownChoiceError("type", event.type, _TYPES)
    for field in event.metadata:
        raise FieldError(field[:100], "a publishable key cannot add fields of its own")
    if event.time and not event.id:  # the browser's clock is not believed, but it still tells a retry
        event.id = xxhash.xxh3_128_hexdigest(msgspec.json.encode(event))
    event.session = event.session and f"{reader}:{event.session}"
    event.shown = tuple(dict.fromkeys(event.shown))
    event.dwell = event.dwell and min(event.dwell, MAX_DWELL)
    event.time = datetime.now(UTC) - timedelta(seconds=event.dwell or 0)  # a correction made since is still unread
    return event


def _signer(credential: Credential) -> Signer:
    return Signer(credential.seal, key_derivation="none", digest_method=hashlib.sha256)
