"""Which column holds which field."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from novinka.errors import InputError, UnknownChoiceError
from novinka.formats import limits
from novinka.formats.rows import BadRow, Row, Rows
from novinka.model.article import ARTICLE_FIELDS
from novinka.model.event import EVENT_FIELDS

_CLOCK = re.compile(r"\d\d?:\d\d")
_NOT_SPELLING = re.compile(r"[\W_]+")


def _spelling(column: str) -> str:
    """One form for "pubDate", "pub_date" and "Pub Date"."""
    return _NOT_SPELLING.sub("", column).casefold()


@dataclass(frozen=True)
class Schema:
    """The columns of one kind of record."""

    fields: frozenset[str]
    key: str  # every exported row has this field
    needs: tuple[tuple[str, ...], ...]  # a usable file has one field from each group
    times: tuple[str, ...]
    aliases: Mapping[str, str]  # for a field, its other names, best first

    @cached_property
    def _meanings(self) -> dict[str, tuple[int, str]]:
        return {
            _spelling(name): (rank, field)
            for field in self.fields
            for rank, name in enumerate([field, *self.aliases.get(field, "").split()])
        }

    def usual(self, columns: Iterable[str]) -> dict[str, str]:
        """For each field, the best of the columns that have a usual name for it. Our own name always wins."""
        found = [(meaning, column) for column in columns if (meaning := self._meanings.get(_spelling(column)))]
        found.sort(key=lambda item: (item[1] not in self.fields, item[0], item[1]), reverse=True)
        return {field: column for (_, field), column in found}


ARTICLES = Schema(
    fields=ARTICLE_FIELDS,
    key="id",
    needs=(("text", "title", "url", "id", "html"),),
    times=("published", "embargo", "expires"),
    aliases={
        "id": "article_id item_id news_id doc_id document_id post_id content_id guid uuid",
        "title": "headline heading article_title web_title",
        "text": "body content full_text article_text article_body body_text content_text maintext article "
        "description summary abstract short_description",
        "html": "content_html body_html article_html",
        "url": "link permalink article_url canonical_url web_url href",
        "source": "outlet publisher publication source_name site site_name domain source_domain",
        "published": "published_at pub_date published_date date_published publish_date publication_date date_publish "
        "published_time publish_time published_on web_publication_date timestamp datetime date time "
        "created_at created created_at_ts",
        "category": "section section_name category_name category_id",
        "language": "lang language_code",
        "embargo": "embargo_until embargoed_until",
        "expires": "expires_at expiry",
    },
)

EVENTS = Schema(
    fields=EVENT_FIELDS,
    key="reader",
    needs=(("reader",), ("article", "shown", "row", "quotes", "source", "word")),
    times=("time",),
    aliases={
        "reader": "reader_id user_id user visitor_id visitor uid username customer_id client_id",
        "article": "article_id item_id item news_id doc_id document_id post_id content_id click_article_id "
        "article_url url link",
        "type": "event_type event action event_name",
        "time": "timestamp datetime event_time event_timestamp click_timestamp click_time clicked_at ts "
        "created_at date",
        "id": "event_id",
        "session": "session_id visit_id",
        "list": "list_id",
        "dwell": "dwell_time dwell_seconds read_time",
        "shown": "shown_ids shown_articles article_ids_inview",
    },
)


class Columns:
    """A schema, with the user's own choices on top. A field mapped to "" takes no column."""

    def __init__(self, schema: Schema, mapping: Mapping[str, str]) -> None:
        for field in mapping:
            if field not in schema.fields:
                raise UnknownChoiceError("--map", field, sorted(schema.fields))
        self.schema = schema
        self._mapping = mapping
        self._plan = lru_cache(maxsize=256)(self._make_plan)

    def match(self, columns: Collection[str]) -> dict[str, str]:
        """The column for each field that has one."""
        spelt = {_spelling(column): column for column in columns} if self._mapping else {}
        chosen = {
            field: found
            for field, column in self._mapping.items()
            if column and (found := column if column in columns else spelt.get(_spelling(column)))
        }
        usual = self.schema.usual(column for column in columns if column not in chosen.values())
        return {field: column for field, column in usual.items() if field not in self._mapping} | chosen

    def lack(self, columns: Collection[str]) -> str:
        """What makes a file with these columns unusable, if anything does."""
        found = self.match(columns)
        for field, column in self._mapping.items():
            if column and field not in found:
                return f"there is no column {column!r} for --map {field}={column}; {_listing(columns)}"
        for group in self.schema.needs:
            if found.keys().isdisjoint(group):
                return f"found no column for {group[0]}; name it with --map {group[0]}=COLUMN; {_listing(columns)}"
        return ""

    def require(self, name: str, rows: Rows) -> Rows:
        """The same rows, once the first of them have shown the columns that are needed."""
        sample: list[Row | BadRow] = []
        seen: dict[str, Any] = {}
        for row in rows:
            if not isinstance(row, Row) and not sample:
                yield row
                continue
            sample.append(row)
            if isinstance(row, Row) and not row.cells.keys() <= seen.keys():
                seen |= row.cells
                if not self.lack(seen):
                    break
            if len(sample) >= limits.MAX_ROWS_SAMPLED:
                break
        if sample and (lack := self.lack(seen)):
            raise InputError(f"{name}: {lack}")
        yield from chain(sample, rows)

    def rename(self, rows: Rows) -> Rows:
        """Rows with our names for their fields. The other columns stay, to become metadata."""
        for row in rows:
            if isinstance(row, Row):
                cells = row.cells
                if self._mapping or not self.schema.fields.issuperset(cells):
                    cells = self._plan(tuple(cells)).apply(cells)
                row.cells = {k: v for k, v in cells.items() if v is not None and v != ""} if row.padded else cells
            yield row

    def _make_plan(self, columns: tuple[str, ...]) -> "_Plan":
        found = self.match(columns)
        # A column with a field's name is left over when --map gave that field to another.
        rest = {f"original_{c}" if c in self.schema.fields else c: c for c in columns if c not in found.values()}
        spelt = {_spelling(column): column for column in columns}
        field, day, clock = self.schema.times[0], spelt.get("date"), spelt.get("time")
        is_split = found.get(field) in (day, clock)
        return _Plan(rest | found, (field, day, clock) if day and clock and is_split else None)


class _Plan(NamedTuple):
    sources: dict[str, str]  # for each new name, its column
    split_time: tuple[str, str, str] | None  # a field, and the "date" and "time" columns that may hold its halves

    def apply(self, cells: dict[str, Any]) -> dict[str, Any]:
        renamed = {name: cells[column] for name, column in self.sources.items()}
        if self.split_time:
            field, day, clock = self.split_time
            if cells[day] and ":" not in str(cells[day]) and _CLOCK.match(str(cells[clock])):
                renamed = {name: value for name, value in renamed.items() if name not in (day, clock)}
                renamed[field] = f"{cells[day]} {cells[clock]}"
        return renamed


def _listing(columns: Collection[str]) -> str:
    return f"the columns are {', '.join(map(repr, columns)):.400}" if columns else "the rows are empty"
