"""The people who sign in to the web reader, or to a reader app."""

import re
import unicodedata
from datetime import datetime, timedelta
from typing import Annotated, Literal

import msgspec

from novinka.errors import FieldError
from novinka.model import fields

MIN_PASSWORD, MAX_PASSWORD = 8, 1_000
MAX_SAVED_SEARCHES = 50
_NAME = re.compile(r"\w[\w.@+-]{0,99}")

# link: signs in once. session: a browser. app: an app password. feed: the address of a private Atom feed.
PassKind = Literal["link", "session", "app", "feed"]
LIFETIMES: dict[PassKind, timedelta | None] = {
    "link": timedelta(days=1),
    "session": timedelta(days=90),
    "app": None,
    "feed": None,
}


class Preferences(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    remote_images: bool = False  # loading them tells their hosts what is being read
    fold: bool = True  # keep repeats out of reader apps
    searches: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_SAVED_SEARCHES)] = ()


class Account(msgspec.Struct, frozen=True):
    name: str
    is_owner: bool  # manages accounts and keys
    created: datetime
    preferences: Preferences

    @property
    def reader(self) -> str:
        """Its id in events. No visitor of a publisher's can have it."""
        return f"account:{self.name}"


class Pass(msgspec.Struct, frozen=True):
    """A revocable secret that stands for an account."""

    id: str
    account: str  # empty for the link that makes the first account
    kind: PassKind
    label: str
    created: datetime
    expires: datetime | None
    token: str | None = None  # given once, when it is made, and never kept


def plain_name(given: object) -> str:
    """Letter case and Unicode spelling do not tell accounts apart."""
    return unicodedata.normalize("NFKC", fields.name("name", given)).casefold()


def new_name(given: object) -> str:
    name = plain_name(given)
    if not _NAME.fullmatch(name):
        raise FieldError("name", "use up to 100 letters, digits and the signs . @ + - _, with no spaces")
    return name


def new_password(given: str) -> str:
    if len(fields.prose("password", given, MAX_PASSWORD)) < MIN_PASSWORD:
        raise FieldError("password", f"use at least {MIN_PASSWORD} characters")
    return given
