"""What an editor decides: filters on what may be shown, and rules on what comes first."""

from collections.abc import Mapping
from datetime import datetime
from numbers import Real
from typing import Any

import msgspec
import xxhash

from novinka.errors import FieldError, UnknownChoiceError
from novinka.model import fields

SELECTORS = ("article", "source", "category", "language")
ACTIONS = ("takedown", "block", "pin", "boost")
MAX_FACTOR = 1_000
MAX_HOURS = 1_000_000


class Filter(msgspec.Struct, frozen=True):
    """Narrows one request. An article must match one value of each list that is not empty."""

    sources: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    max_age: float | None = None  # hours
    # Whose store this is. An article that only other feeds carry is as if unknown, unless it is kept.
    feeds: tuple[int, ...] | None = None
    kept: tuple[str, ...] = ()


class Rule(msgspec.Struct, kw_only=True, omit_defaults=True, frozen=True):
    """An action on the articles that match all of the selectors given, from `since` to `until`.

    takedown: they are as if unknown. With `until` this is an embargo, and with `since` an expiry.
    block: they are never offered or quoted, but a request may still start from one.
    pin: they lead lists of picks. boost: their scores are multiplied by `factor`.
    """

    action: str
    id: str = ""
    article: str = ""
    source: str = ""
    category: str = ""
    language: str = ""
    older_than: float | None = None  # hours
    factor: float | None = None
    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def checked(cls, given: "Rule | Mapping[str, Any]") -> "Rule":
        """A clean rule. Its id, unless given, follows from its fields, so setting it twice changes nothing."""
        row = msgspec.structs.asdict(given) if isinstance(given, Rule) else fields.as_mapping(given)
        for key in row.keys() - cls.__struct_fields__:
            raise UnknownChoiceError("rule", key, cls.__struct_fields__)
        names: dict[str, Any] = {key: fields.name(key, row.get(key)) for key in ("action", "id", *SELECTORS)}
        rule = cls(
            **names,
            older_than=positive("older_than", row.get("older_than"), MAX_HOURS),
            factor=positive("factor", row.get("factor"), MAX_FACTOR),
            since=fields.moment("since", row.get("since")),
            until=fields.moment("until", row.get("until")),
        )
        if rule.action not in ACTIONS:
            raise UnknownChoiceError("action", rule.action, ACTIONS)
        if rule.action == "pin" and not rule.article:
            raise FieldError("article", "is missing; a pin needs it")
        if not (rule.older_than or any(names[key] for key in SELECTORS)):
            raise FieldError("article, source, category, language or older_than", "is missing; a rule needs one")
        if (rule.action == "boost") != (rule.factor is not None):
            raise FieldError("factor", "a boost needs one, and no other rule takes one")
        if rule.since and rule.until and rule.until <= rule.since:
            raise FieldError("until", "must be after since")
        return msgspec.structs.replace(rule, id=rule.id or xxhash.xxh3_64_hexdigest(msgspec.json.encode(rule)))


def positive(field: str, value: Any, most: float) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not (value > 0 and value <= most):  # type: ignore[operator]
        raise FieldError(field, f"{value!r:.60} is not a number above 0 and up to {most:,}")
    return float(value)
