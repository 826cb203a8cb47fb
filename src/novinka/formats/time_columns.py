"""A column of times. Whether the day or the month comes first is decided for the column as a whole."""

import pickle
import tempfile
from datetime import date, datetime, time, tzinfo
from itertools import chain

from novinka.errors import InputError
from novinka.formats.cells import is_blank
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.times import AmbiguousDateError, DateOrder, evident_order, parse_time
from novinka.model.fields import is_missing


def read_times(rows: Rows, field: str, order: DateOrder | None, zone: tzinfo, *, may_wait: bool = True) -> Rows:
    for row in rows:
        if isinstance(row, Row) and (value := row.cells.get(field)) is not None and not _is_standard(value):
            order = order or evident_order(value)
            try:
                row.cells[field] = _time(value, order, zone)
            except InputError as error:
                if may_wait and isinstance(error, AmbiguousDateError):
                    yield from _after_evidence(row, rows, field, zone)
                    return
                row = BadRow(row.place, f"{field}: {error}")
        yield row


def _is_standard(value: object) -> bool:
    """Like 2025-03-31T09:30:00Z, which the model reads by itself."""
    return isinstance(value, str) and len(value) > 19 and value[-1] == "Z" and value[10] == "T" and value[4] == "-"


def _after_evidence(first: Row, rows: Rows, field: str, zone: tzinfo) -> Rows:
    """Hold rows back until one settles the order. A log can take twelve days to get there, so they wait on disk."""
    order, count = None, 0
    with tempfile.TemporaryFile() as held:  # private and nameless, so all that is unpickled is our own
        for row in chain([first], rows):
            try:
                held.write(pickle.dumps(row))
            except RecursionError:
                pickle.dump(BadRow(row.place, "is nested too deeply"), held)
            count += 1
            if isinstance(row, Row) and (order := evident_order(row.cells.get(field))):
                break
        held.seek(0)
        yield from read_times((pickle.load(held) for _ in range(count)), field, order, zone, may_wait=False)
    yield from read_times(rows, field, order, zone, may_wait=False)


def _time(value: object, order: DateOrder | None, zone: tzinfo) -> object:
    if is_missing(value):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        text = " ".join(str(value).split())
        return None if is_blank(text) else parse_time(text, order, zone)
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=zone)
    return datetime.combine(value, time(), zone) if isinstance(value, date) else value
