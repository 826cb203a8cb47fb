"""Something that a reader did."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import msgspec

from novinka.errors import FieldError, UnknownChoiceError
from novinka.model import fields
from novinka.model.answers import Quote
from novinka.model.article import MAX_TEXT

MAX_LISTED = 1_000

# Each type, and the fields of which it needs one.
EVENT_TYPES = {
    "click": ("article",),
    "impression": ("shown",),
    "row": ("row",),
    "read": ("article",),
    "unread": ("article",),
    "star": ("article",),
    "unstar": ("article",),
    "dismiss": ("article",),
    "catch_up": ("article", "quotes"),
    "mute": ("source", "word"),
    "unmute": ("source", "word"),
    "not_a_repeat": ("article",),
    "not_same_story": ("article",),
}


class Event(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """A retry counts once: an event's identity is its reader and `id`, or else all of its fields."""

    reader: str
    type: str
    time: datetime | None = None  # default: when it is recorded
    id: str = ""
    session: str = ""
    region: str = ""
    list: str = ""  # the served list that it came from
    article: str = ""
    dwell: float | None = None  # click: seconds spent reading
    shown: tuple[str, ...] = ()  # impression: the articles on screen
    row: str = ""  # row: which one was seen
    scrolled: bool | None = None
    quotes: tuple[Quote, ...] = ()  # catch_up: what the reader was told
    source: str = ""  # mute and unmute: a source, or a word
    word: str = ""
    metadata: dict[str, Any] = {}

    @classmethod
    def checked(cls, given: object) -> "Event":
        """A clean event, from a mapping or an Event. With no type it is a click, or an impression if it has `shown`."""
        row = fields.to_row(given) if isinstance(given, Event) else fields.as_mapping(given)
        clean: dict[str, Any] = {key: _CHECKS[key](key, value) for key, value in row.items() if key in _CHECKS}
        if not clean.get("reader"):
            raise FieldError("reader", "is missing")
        kind = clean["type"] = clean.get("type") or ("impression" if clean.get("shown") else "click")
        if kind not in EVENT_TYPES:
            raise UnknownChoiceError("type", kind, EVENT_TYPES)
        if not any(map(clean.get, EVENT_TYPES[kind])):
            raise FieldError(" or ".join(EVENT_TYPES[kind]), f"is missing; an event of type {kind} needs it")
        return cls(**clean, metadata=fields.metadata(row, EVENT_FIELDS))


def _seconds(field: str, value: Any) -> float | None:
    if fields.is_missing(value) or value == "":
        return None
    try:
        if not isinstance(value, bool) and 0 <= float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise FieldError(field, f"{value!r:.60} is not a number of seconds, 0 or more")


def _flag(field: str, value: object) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    raise FieldError(field, f"{value!r:.60} is not true or false")


def _listed(field: str, value: object) -> tuple[Any, ...]:
    if fields.is_missing(value):
        return ()
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise FieldError(field, f"expected a list, not {type(value).__name__}")
    items = tuple(value)
    if len(items) > MAX_LISTED:
        raise FieldError(field, f"{len(items):,} items is over the limit of {MAX_LISTED:,}")
    return items


def article_ids(field: str, value: object) -> tuple[str, ...]:
    ids = tuple(fields.name(field, item) for item in _listed(field, value))
    if not all(ids):
        raise FieldError(field, "holds an empty id")
    return ids


def _quotes(field: str, value: object) -> tuple[Quote, ...]:
    try:
        quotes = msgspec.convert(_listed(field, value), tuple[Quote, ...])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise FieldError(field, str(error)) from None
    return tuple(Quote(fields.prose(field, q.text, MAX_TEXT), fields.name(field, q.article)) for q in quotes)


EVENT_FIELDS = frozenset(Event.__struct_fields__) - {"metadata"}
_CHECKS: dict[str, Any] = dict.fromkeys(EVENT_FIELDS, fields.name) | {
    "time": fields.moment,
    "dwell": _seconds,
    "scrolled": _flag,
    "shown": article_ids,
    "quotes": _quotes,
}
