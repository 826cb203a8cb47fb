"""Lists, flags and numbers that arrive as text. What cannot be read is left for the model to refuse."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

from novinka.errors import FieldError
from novinka.model import EVENT_TYPES
from novinka.model.event import MAX_LISTED
from novinka.model.fields import MAX_NAME

_LONGEST_LIST = MAX_LISTED * (MAX_NAME + 10)  # characters
_BLANKS = {"", "-", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "\\n"}
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)
_TYPES = {kind.replace("_", ""): kind for kind in EVENT_TYPES}
_DECIMAL_COMMA = re.compile(r"\d+,(\d\d?|\d{4,})")  # not 1,234, which may be a thousand
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,]+)""")
_BEFORE_URL = re.compile(r"(?<![\s,;|])[\s,;|]+(?=https?://)")


def is_blank(text: str) -> bool:
    """How databases, data frames and people write "no value"."""
    return text.strip().lower() in _BLANKS


def plain_id(text: str) -> str:
    """A data frame writes 101 as 101.0 once its column has a gap."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def unquoted(cell: str, always: bool = False) -> str:
    """Undo a spreadsheet's quoting, which is told from a phrase by its doubled marks."""
    cell = cell.strip()
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and (always or '""' in cell)
    return cell[1:-1].replace('""', '"') if quoted else cell


def tabbed(line: str) -> list[str]:
    """The cells of a line in a format with no quoting, which a spreadsheet may have added all the same."""
    cells = line.split("\t")
    all_quoted = line.startswith('"') and all(cell.startswith('"') for cell in cells if cell)
    return [unquoted(cell, always=all_quoted or i == 0) for i, cell in enumerate(cells)]


def tidy_article(cells: dict[str, Any]) -> dict[str, Any]:
    if isinstance(source := cells.get("source"), dict) and "name" in source:  # as news APIs give it
        cells["source"] = source["name"]
    return cells


def tidy_event(cells: dict[str, Any]) -> dict[str, Any]:
    if isinstance(kind := cells.get("type"), str) and kind not in EVENT_TYPES:
        cells["type"] = _TYPES.get(re.sub(r"[\s_-]", "", kind).lower(), kind)
    for field in _READERS:
        if field in cells and isinstance(text := cells[field], str | int):
            cells[field] = None if is_blank(str(text)) else _READERS[field](str(text).strip())
    return cells


def _seconds(text: str) -> str:
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def _flag(text: str) -> bool | str:
    return _FLAGS.get(text.lower(), text)


def _ids(text: str) -> object:
    if len(text) > _LONGEST_LIST:
        raise FieldError("shown", f"is longer than the limit of {MAX_LISTED:,} items allows")
    if text[0] in "[{":
        try:
            return msgspec.json.decode(text, type=list[Any])
        except (ValueError, RecursionError):
            if text[-1] not in "]}":
                raise FieldError("shown", f"{text!r:.60} is a list with no end") from None
            # As Python, NumPy and PostgreSQL print a list.
            return ["".join(groups) for groups in _QUOTED.findall(text[1:-1])]
    if text.startswith(("http://", "https://")):  # these may hold commas themselves
        return _BEFORE_URL.split(text)
    separator = next((mark for mark in "|;," if mark in text), None)
    return [part for part in text.split(separator) if part.strip()]


def _quotes(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        raise FieldError("quotes", f"{text!r:.60} is not a JSON list") from None


_READERS: dict[str, Callable[[str], object]] = {"dwell": _seconds, "scrolled": _flag, "shown": _ids, "quotes": _quotes}
