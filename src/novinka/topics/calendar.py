"""Which docs fall on which day."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.errors import FieldError
from novinka.model import fields

USUAL_DAYS, MOST_DAYS = 14, 366
_YEARS = range(2, 9999)  # in which any zone's days can be counted
_EARLIEST = int(datetime(_YEARS[0], 2, 1, tzinfo=UTC).timestamp())


class Day(NamedTuple):
    date: date
    docs: Array
    is_over: bool


def days(published: Array, visible: Array, start: object, end: object, timezone: str, now: int) -> list[Day]:
    """From `start` to `end` inclusive. `published` and `now` are in Unix seconds."""
    place, docs = fields.zone("timezone", timezone), np.flatnonzero(visible)
    newest = max(min(int(published[docs].max()), now) if len(docs) else now, _EARLIEST)
    first, last = _date("start", start, place), _date("end", end, place)
    if last is None:
        last = max(datetime.fromtimestamp(newest, place).date(), first or date.min)
    first = first or last - timedelta(days=USUAL_DAYS - 1)
    count = (last - first).days + 1
    if count < 1:
        raise FieldError("end", f"{last} is before the start, {first}")
    if count > MOST_DAYS:
        raise FieldError("end", f"{first} to {last} is {count:,} days, over the limit of {MOST_DAYS}; ask for fewer")
    dates = [first + timedelta(days=number) for number in range(count + 1)]
    midnights = [int(datetime.combine(day, time(), place).timestamp()) for day in dates]
    docs = docs[(published[docs] >= midnights[0]) & (published[docs] < midnights[-1])]
    docs = docs[published[docs].argsort(kind="stable")]
    edges = published[docs].searchsorted(midnights)
    return [Day(dates[i], docs[edges[i] : edges[i + 1]], midnights[i + 1] <= now) for i in range(count)]


def _date(field: str, given: object, place: tzinfo) -> date | None:
    """A time stands for the day on which it falls."""
    if given is None:
        return None
    try:
        day = datetime.fromisoformat(given.strip()) if isinstance(given, str) else given
    except ValueError:
        day = None
    if not isinstance(day, date) or day.year not in _YEARS:
        raise FieldError(field, f"{given!r:.60} is not a date; write it like 2025-03-31")
    if isinstance(day, datetime):
        return (day.astimezone(place) if day.tzinfo else day).date()
    return day
