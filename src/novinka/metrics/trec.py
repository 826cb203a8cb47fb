"""TREC judgments and runs, from files or nested mappings, joined into rankings."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from novinka.errors import InputError
from novinka.metrics.rankings import Array, Ragged, Rankings
from novinka.model.wording import counted

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Mapping[str, float]]

MAX_INFLATION = 100  # runs pack about 5 to 1
_FREE_INFLATION = 16_000_000
_FIRST_ROW = re.compile(rb"^[^#\n].*", re.MULTILINE)
_SCHEMA = {"query": pl.String, "doc": pl.String, "value": pl.Float64}

# What a line holds, by how many fields it has. The shorter judgments are BEIR's.
_JUDGMENTS = {4: "query iteration doc grade", 3: "query doc grade"}
_RUNS = {6: "query Q0 doc rank score tag", 5: "query Q0 doc rank score"}


class Run(NamedTuple):
    rankings: Rankings  # one for every judged query
    unanswered: int  # judged queries that the run lacks; each is an empty list
    unjudged: int  # the run's queries that have no judgments; they are left out


class Judgments:
    def __init__(self, source: Source) -> None:
        table = _table(source, _JUDGMENTS)
        if table.is_empty():
            raise InputError(f"{_name(source)}: holds no judgments")
        if not (finite := table["value"].is_finite()).all():
            raise InputError(f"{_name(source)}: the grade of {table.filter(~finite)[0, 'doc']!r:.60} is infinite")
        self.queries = table["query"].unique(maintain_order=True)
        numbers = self._numbers(table["query"])
        table = table.with_columns(number=numbers, key=_keys(numbers, table["doc"])).sort("number")
        if table["key"].n_unique() < len(table):
            table = table.unique(maintain_order=True)
            if (twice := table.select("number", "doc").is_duplicated()).any():
                query, doc = table.filter(twice).row(0)[:2]
                raise InputError(f"{_name(source)}: {doc!r:.60} has two grades for query {query!r:.60}; keep one")
        self._table = table.drop("query").with_row_index("judgment")
        self._known = Ragged(table["value"].to_numpy(), np.bincount(table["number"].to_numpy()))
        # A Bloom filter with one hash. Most of a run is unjudged, and this spares those rows the join.
        self._sieve = np.zeros(16 << len(table).bit_length(), bool)
        self._sieve[table["key"].to_numpy() & (len(self._sieve) - 1)] = True

    def of(self, source: Source) -> Run:
        """Grade a run. Its order is trec_eval's: by score, and then by id, both descending."""
        table = _table(source, _RUNS)
        number = self._numbers(table["query"])
        unjudged = table["query"].filter(number < 0).n_unique()
        table = table.select("doc", score="value", number=number).filter(number >= 0)
        if table.is_empty() and unjudged:
            raise InputError(
                f"{_name(source)}: none of its queries is judged; judged ones are like {self.queries[0]!r}"
            )
        docs, numbers = table["doc"], table["number"].to_numpy()
        order = _order(numbers, table["score"].to_numpy(), docs)
        keys = _keys(numbers, docs)[order]
        places = np.flatnonzero(self._sieve[keys & (len(self._sieve) - 1)])
        found = (
            pl.DataFrame({"place": places, "key": keys[places], "listed": docs.gather(order[places])})
            .join(self._table, on="key", maintain_order="left")
            .filter(pl.col("listed") == pl.col("doc"))
        )
        grades = np.full(len(order), np.nan)
        first = found["judgment"].is_first_distinct()  # an item listed again keeps its place, but gains nothing
        grades[found["place"].to_numpy()] = found["value"].zip_with(first, found["value"].clip(None, 0)).to_numpy()
        lengths = np.bincount(numbers, minlength=len(self.queries))
        rankings = Rankings(Ragged(grades, lengths), self._known, self.queries.to_list())
        return Run(rankings, int((lengths == 0).sum()), unjudged)

    def _numbers(self, queries: pl.Series) -> Array:
        """Each query's place among the judged ones, or -1."""
        stretches = queries.rle().struct.unnest()
        numbers = stretches["value"].cast(pl.Enum(self.queries), strict=False).to_physical().cast(pl.Int32)
        return numbers.fill_null(-1).to_numpy().repeat(stretches["len"].to_numpy())


def _keys(numbers: Array, docs: pl.Series) -> Array:
    """A hash of each query and doc. One doc never has the same key under two queries."""
    return docs.hash().to_numpy().view(np.int64) + numbers  # type: ignore[no-any-return]


def _order(numbers: Array, scores: Array, docs: pl.Series) -> Array:
    """Most runs come with each query's lines together and best first, and then only their ties need sorting."""
    order = numbers.argsort(kind="stable")
    same_query, scores = np.diff(numbers[order]) == 0, scores[order]
    breaks = ~same_query
    if not (same_query & (scores[1:] > scores[:-1])).any():
        breaks |= scores[1:] != scores[:-1]
    unsettled = np.flatnonzero(~(np.append(True, breaks) & np.append(breaks, True))[: len(order)])
    rows = order[unsettled]
    keys = pl.DataFrame({"number": numbers[rows], "score": scores[unsettled], "doc": docs.gather(rows), "row": rows})
    order[unsettled] = keys.sort("number", "score", "doc", descending=[False, True, True])["row"].to_numpy()
    return order


def _name(source: Source) -> str:
    return "the mapping" if isinstance(source, Mapping) else os.fspath(source)


def _table(source: Source, layouts: dict[int, str]) -> pl.DataFrame:
    if not isinstance(source, Mapping):
        return _parsed(_name(source), _single_spaced(_text(Path(source))), layouts)
    try:
        rows = [(str(query), str(doc), float(value)) for query in source for doc, value in source[query].items()]
    except (AttributeError, TypeError, ValueError):
        raise InputError("expected a path, or a mapping like {query: {doc: number}}") from None
    table = pl.DataFrame(rows, _SCHEMA, orient="row")
    if table["value"].is_nan().any():
        raise InputError("a score or grade cannot be NaN")
    return table


def _parsed(name: str, text: bytes, layouts: dict[int, str]) -> pl.DataFrame:
    if not (first := _FIRST_ROW.search(text)):
        return pl.DataFrame(schema=_SCHEMA)
    width, above = len(first[0].rstrip(b" ").split(b" ")), text.count(b"\n", 0, first.start())
    layout = layouts.get(min(width, 6))  # a run's lines may go on after their tag
    if layout is None:
        raise InputError(
            f"{name}, line {above + 1}: expected `{layouts[max(layouts)]}` with spaces or tabs between, "
            f"not {counted(width, 'field')}; judgments come first, and then runs"
        )
    fields = layout.replace("grade", "value").replace("score", "value").split()
    fields += [f"extra {number}" for number in range(len(fields), first[0].count(b" ") + 2)]
    # A field after the grade means that another has a space in it, so that what was read as the grade is not.
    checked = [fields[width]] if layouts is _JUDGMENTS else []
    try:
        table = pl.read_csv(
            text[first.start() :],
            has_header=False,
            separator=" ",
            quote_char=None,
            schema={field: _SCHEMA.get(field, pl.String) for field in fields},
            columns=[fields.index(field) for field in (*_SCHEMA, *checked)],
            truncate_ragged_lines=True,
            missing_columns="insert",
            ignore_errors=True,
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name}: cannot be read ({str(error).splitlines()[0]:.100})") from None
    used = (table["query"].str.starts_with("#").not_()).fill_null(False)
    if len(table) > 1 and not re.search(rb"\d", first[0].replace(b"Q0", b"")):  # a header
        used[0] = False
    wrong = pl.any_horizontal(pl.col("value").is_nan().fill_null(True), *(pl.col(f).is_not_null() for f in checked))
    bad = used & table.select(wrong).to_series()
    if bad.any():
        raise InputError(f"{name}, line {above + bad.arg_true()[0] + 1}: expected `{layout}`, with a number like 1.5")
    return table.drop(checked).filter(used)


def _text(path: Path) -> bytes:
    """As UTF-8 with Unix line ends."""
    try:
        text = path.read_bytes()
        if text.startswith(b"\x1f\x8b"):
            text = _inflated(path, io.BytesIO(text))
        if not text.isascii():
            wide = text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell redirects output
            text = text.decode("utf-16" if wide else "utf-8-sig").encode()
    except UnicodeError:
        raise InputError(f"{path}: is not UTF-8 text; save it as that") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _inflated(path: Path, packed: io.BytesIO) -> bytes:
    text = io.BytesIO()
    with gzip.open(packed) as file:
        while text.write(file.read(1 << 20)):
            if text.tell() > max(_FREE_INFLATION, MAX_INFLATION * packed.tell()):
                raise InputError(f"{path}: unpacks to over {MAX_INFLATION} times its size; unpack it first")
    return text.getvalue()


def _single_spaced(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ").lstrip(b" ")
    codes = np.frombuffer(text, np.uint8)
    pieces = (codes[start : start + (1 << 18) + 1] for start in range(0, len(codes), 1 << 18))
    if not any(_spare(piece).any() for piece in pieces):
        return text
    return bytes(codes[np.append(True, ~_spare(codes))].data)


def _spare(codes: Array) -> Array:
    """For each byte but the first: is it a space that follows a space or a line end?"""
    return (codes[1:] == 32) & (codes[:-1] <= 32)  # type: ignore[no-any-return]
