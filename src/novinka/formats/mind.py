"""The MIND data set's news.tsv and behaviors.tsv: tab-separated, with no header and no quoting."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.cells import tabbed
from novinka.formats.rows import BadRow
from novinka.formats.streams import Stream, text_encoding, text_fault
from novinka.model import Article, Event

# A history has no times. It is put this long before the first impression, where it shapes interests but no trend.
HISTORY_AGE = timedelta(days=8)


def read_news(path: Path) -> Iterator[Article | BadRow]:
    for place, cells in _rows(path):
        try:
            if not any(cells[3:5]):
                raise InputError("expected id, category, subcategory, title and abstract, with tabs between")
            fields = zip(("id", "category", "subcategory", "title", "text", "url"), cells, strict=False)
            yield Article.checked(dict(fields) | {"language": "en"})
        except InputError as error:
            yield BadRow(place, str(error))


def read_behaviors(path: Path) -> Iterator[Event | BadRow]:
    """Each line as an impression and its clicks; and then each reader's history, as earlier clicks."""
    histories: dict[str, tuple[datetime, str]] = {}
    for place, cells in _rows(path):
        try:
            if len(cells) < 5:
                raise InputError("expected id, user, time, history and impressions, with tabs between")
            id, reader, time = cells[0], cells[1], _time(cells[2])
            labelled = [item.rpartition("-") if item.endswith(("-0", "-1")) else (item,) for item in cells[4].split()]
            common = {"reader": reader, "time": time, "list": id}
            yield Event.checked(common | {"type": "impression", "shown": [item[0] for item in labelled]})
            yield from (Event.checked(common | {"article": item[0]}) for item in labelled if item[1:] == ("-", "1"))
            histories[reader] = min((time, cells[3]), histories.get(reader, (time, cells[3])))
        except InputError as error:
            yield BadRow(place, str(error))
    start = min((time for time, _ in histories.values()), default=datetime.now(UTC)) - HISTORY_AGE
    for reader, (_, history) in histories.items():
        for age, article in enumerate(reversed(history.split())):
            try:
                yield Event.checked({"reader": reader, "article": article, "time": start - timedelta(hours=age)})
            except InputError as error:
                yield BadRow(f"{path}, the history of {reader}", str(error))


def _time(text: str) -> datetime:
    try:
        time = datetime.strptime(text.strip(), "%m/%d/%Y %I:%M:%S %p").replace(tzinfo=UTC)
        if time.year >= 1970:
            return time
    except ValueError:
        pass
    raise InputError(f"{text!r:.60} is not a time like 11/15/2019 8:55:22 AM")


def _cells(line: str) -> list[str]:
    """Titles have quotation marks of their own, so none is taken out unless even the id has them."""
    return tabbed(line) if line.startswith('"') else line.split("\t")


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    try:
        with path.open("rb") as file:
            stream = Stream.unpacked(str(path), file)
            for number, line in enumerate(stream.lines(text_encoding(stream), limits.MAX_ROW), 1):
                if fault := text_fault(line, limits.MAX_ROW):
                    raise InputError(f"{path}, line {number}: {fault}")
                if line.strip():
                    yield f"{path}, line {number}", _cells(line.rstrip("\r\n"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    if stream.damage:
        raise InputError(f"{path}: {stream.damage}")
