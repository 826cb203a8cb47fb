"""Checks on single fields. Each returns the clean value, or raises a FieldError that names the field."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from numbers import Integral, Real
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from novinka.errors import FieldError, InputError, UnknownChoiceError

MAX_NAME = 2_000
MAX_COUNT = 1_000
MAX_METADATA_BYTES = 1_000_000
MAX_NESTING = 32

_FIXED_ZONE = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def from_microseconds(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND


def as_mapping(row: object) -> Mapping[str, Any]:
    if type(row) is dict or isinstance(row, Mapping):
        return row
    raise InputError(f"expected an object with named fields, not {type(row).__name__}")


def is_missing(value: object) -> bool:
    """Data frames write a missing value as NaN, the one value unequal to itself."""
    return value is None or (isinstance(value, float | datetime) and value != value)


def prose(field: str, value: object, limit: int) -> str:
    """Free text, kept exactly as given."""
    if not isinstance(value, str):
        if is_missing(value):
            return ""
        if isinstance(value, bool) or not isinstance(value, Real):
            raise FieldError(field, f"expected text, not {type(value).__name__}")
        return str(value).removesuffix(".0")
    if len(value) > limit:
        raise FieldError(field, f"{len(value):,} characters is over the limit of {limit:,}")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise FieldError(field, "holds half of a surrogate pair, which is not Unicode text") from None
    return str(value)


def name(field: str, value: object) -> str:
    """An id or a label: one short line. The number 7 and the text "7" are one name."""
    if type(value) is str and len(value) <= MAX_NAME and value.isprintable():  # nearly every name
        return value.strip()
    text = prose(field, value, MAX_NAME).strip()
    if not text.isprintable() and _CONTROL.search(text):
        raise FieldError(field, "holds a line break or a control character")
    return text


def names(field: str, value: object) -> list[str]:
    """Any number of ids. One alone is refused, or it would be taken for a list of letters."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise FieldError(field, f"expected a list of article ids, not {type(value).__name__}")
    return [name(field, item) for item in value]


def choice(field: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise UnknownChoiceError(field, value, choices)
    return value


def count(field: str, value: object, most: int = MAX_COUNT, least: int = 0) -> int:
    """How many of something a call asks for."""
    if type(value) is int and least <= value <= most:  # as in nearly every call
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise FieldError(field, f"{value!r:.60} is not a whole number from {least} to {most:,}")
    return int(value)


def zone(field: str, value: object) -> tzinfo:
    """A time zone, by its IANA name or its offset."""
    if isinstance(value, str):
        if value.upper() == "UTC":
            return UTC
        if fixed := _FIXED_ZONE.fullmatch(value):
            offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3] or 0))
            return timezone(-offset if fixed[1] == "-" else offset)
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(value)
    raise FieldError(field, f"{value!r:.60} is not a time zone; write it like Europe/Prague or +05:30")


def moment(field: str, value: object) -> datetime | None:
    """A time in UTC, from ISO 8601 text, a datetime or Unix seconds. One with no zone is taken as UTC."""
    try:
        if isinstance(value, str):
            if not value:
                return None
            text = value.strip()
            if len(text) > len("YYYYMMDD") and text.isdecimal():  # or some would pass for a date in the 1700s
                time = _EPOCH + timedelta(seconds=int(text))
            else:
                time = datetime.fromisoformat(text)
        elif is_missing(value):
            return None
        elif isinstance(value, datetime):
            time = datetime.combine(value.date(), value.timetz())  # a plain datetime, whatever its subclass
        elif isinstance(value, date):
            time = datetime(value.year, value.month, value.day, tzinfo=UTC)
        elif isinstance(value, Real) and not isinstance(value, bool):
            time = _EPOCH + timedelta(seconds=float(value))
        else:
            raise ValueError
        return time.replace(tzinfo=UTC) if time.tzinfo is None else time.astimezone(UTC)
    except (ValueError, OverflowError):
        raise FieldError(field, f"{value!r:.60} is not a time; write it like 2025-03-31T09:30:00Z") from None


def metadata(row: Mapping[str, Any], known: frozenset[str]) -> dict[str, Any]:
    """The fields that Novinka does not know, as plain JSON values."""
    if row.keys() <= known:
        return {}
    extra = {str(key): value for key, value in row.items() if key not in known}
    try:
        encoded = msgspec.json.encode(extra, enc_hook=_plain, order="sorted")
    except (TypeError, ValueError, RecursionError) as error:
        raise FieldError(", ".join(extra)[:100], f"cannot be kept as JSON ({error})") from None
    if len(encoded) > MAX_METADATA_BYTES:
        raise FieldError(", ".join(extra)[:100], f"extra fields are over the limit of {MAX_METADATA_BYTES:,} bytes")
    if _nested_deeper(extra, MAX_NESTING):
        raise FieldError(", ".join(extra)[:100], f"nested deeper than the limit of {MAX_NESTING}")
    return msgspec.json.decode(encoded, type=dict[str, Any])


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _nested_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list | tuple):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels < 0 or any(_nested_deeper(item, levels - 1) for item in inner)


def to_row(record: msgspec.Struct) -> dict[str, Any]:
    """An article or event as one flat mapping, with its metadata beside the fields that are set."""
    row = msgspec.structs.asdict(record)
    extra = row.pop("metadata")
    return {key: value for key, value in row.items() if value not in (None, "", ())} | {
        key: value for key, value in extra.items() if key not in row
    }
