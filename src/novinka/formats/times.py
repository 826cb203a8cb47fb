"""One time, however it is spelt."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal

from novinka.errors import InputError

DateOrder = Literal["dmy", "mdy"]

# Hours east of UTC. The American ones are those of RFC 822; a name with several everyday meanings (IST) is left out.
_ZONES = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3, "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_MAX_LENGTH = 100
_NUMBER = re.compile(r"\d+(\.\d+)?", re.ASCII)
_COMPACT = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")  # 20250331, or with 0930 or 093000 after it
_YEAR_LAST = re.compile(r"(?<![\w:./+-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])\.?,?")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})([./-]) ?(\d\d?)\2 ?(\d\d?)(?!\d)\.?")
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# dateutil reads "GMT+2" the POSIX way, as two hours west. People mean east.
_OFFSET = re.compile(r"\s*(?:(?:GMT|UTC) ?(?=[+-])|(?<= ))([+-]\d\d?(?::?\d\d)?)(?: \(.*\)| [A-Z]+)?$")


class AmbiguousDateError(InputError):
    """Day and month could be either way round."""


def evident_order(value: object) -> DateOrder | None:
    """The order that a date such as 31/03/2025 proves, if it proves one."""
    if isinstance(value, str) and len(value) <= _MAX_LENGTH and (date := _YEAR_LAST.search(value)):
        first, second = int(date[1]), int(date[3])
        if 1 <= min(first, second) <= 12 < max(first, second) <= 31:
            return "dmy" if first > 12 else "mdy"
    return None


def parse_time(text: str, order: DateOrder | None, zone: tzinfo) -> datetime:
    """`zone` is for a time that names none. Raises InputError."""
    try:
        if len(text) > _MAX_LENGTH:
            raise ValueError
        time = _from_number(text) if _NUMBER.fullmatch(text) else _from_text(text, order, zone)
        return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        raise InputError(f"{text!r:.60} is not a time; write it like 2025-03-31T09:30:00Z") from None


def _from_number(text: str) -> datetime:
    if _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    whole, _, fraction = text.partition(".")
    billionths = int(whole + fraction[:9].ljust(9, "0"))
    # From 1973 to 2286, seconds and their thousandths, millionths and billionths cannot be mistaken for one another.
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= int(whole) // per_second < 10**10:
            return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=billionths // per_second // 1000)
    raise InputError(
        f"{text!r:.60} is not a Unix time from 1973 on; if a spreadsheet wrote it, format the column as dates"
    )


def _from_text(text: str, order: DateOrder | None, zone: tzinfo) -> datetime:
    if text[:4].isdigit() and text[4:5] == "-" and text[-1] != "M":
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if date := _YEAR_FIRST.search(text):
        year, month, day = int(date[1]), int(date[3]), int(date[4])
    elif date := _YEAR_LAST.search(text):
        day, month = _day_and_month(text, int(date[1]), int(date[3]), order)
        year = int(date[4])
        if len(date[4]) == 2:
            year += 2000 if year < 69 else 1900  # as POSIX has it
    else:
        return _from_words(text, zone) if _MONTH.search(text) else datetime.fromisoformat(text)
    midnight = datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}")
    rest = f"{text[: date.start()]} {text[date.end() :]}".strip()
    if rest and ":" not in rest:
        raise ValueError
    try:
        return datetime.fromisoformat(f"{midnight.date()} {rest}".strip())
    except ValueError:
        return _loosely(f"{midnight.date()} {rest.removeprefix('T')}", midnight, zone)


def _day_and_month(text: str, first: int, second: int, order: DateOrder | None) -> tuple[int, int]:
    if order is None and first != second and 1 <= first <= 12 and 1 <= second <= 12:
        raise AmbiguousDateError(
            f"{text!r} could have the day or the month first; choose with --date-order dmy or --date-order mdy"
        )
    if order and evident_order(text) not in (None, order):
        leading = "day" if order == "dmy" else "month"
        raise InputError(f"{text!r} does not have the {leading} first, as this column is read (--date-order {order})")
    return (second, first) if order == "mdy" else (first, second)


def _from_words(text: str, zone: tzinfo) -> datetime:
    text = re.sub(r"(?<=/\d{4}):", " ", text)  # web server logs: 31/Mar/2025:09:30:00
    # dateutil fills in whatever is missing, so a whole date is one that two different fillings agree on.
    one, other = (_loosely(text, datetime.fromisoformat(filling), zone) for filling in ("2000-01-01", "2004-03-02"))
    if one != other:
        raise InputError(f"{text!r} lacks the day or the year")
    return one


def _loosely(text: str, filling: datetime, zone: tzinfo) -> datetime:
    from dateutil import parser

    def named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name is None:
            return None
        # The user's own zone says what its names mean: with Asia/Shanghai, CST is not Chicago.
        for month in (1, 7):
            season = datetime(2025, month, 1, tzinfo=zone)
            if season.tzname() == name:
                return timezone(season.utcoffset() or timedelta())
        if name not in _ZONES:
            raise InputError(f"{text!r} has the zone {name}, which is unknown or ambiguous; name it with --timezone")
        return timezone(timedelta(hours=_ZONES[name]))

    return parser.parse(_OFFSET.sub(r" \1", text), default=filling, tzinfos=named)
