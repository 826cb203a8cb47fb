"""What a search answers with."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from novinka.errors import FieldError
from novinka.model.answers import Pick

SearchModel = Literal[
    "auto", "bm25", "boolean", "vector", "bir", "fuzzy", "pnorm", "lsi", "neural", "gvsm", "belief", "inference"
]
SearchOrder = Literal["relevance", "date"]
Syntax = bool | Literal["lenient"]

MAX_OFFSET = 100_000


class Highlighted(msgspec.Struct, frozen=True):
    """Plain text, and where in it the query matches: (start, stop) in code points, ascending."""

    text: str
    marks: list[tuple[int, int]]

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole text in order, each piece with whether it is a match."""
        done = 0
        for start, stop in self.marks:
            yield self.text[done:start], False
            yield self.text[start:stop], True
            done = stop
        yield self.text[done:], False


class Hit(Pick, frozen=True):
    """An article that was found. The fields beyond a Pick's are None unless they were asked for."""

    headline: Highlighted | None = None  # the title again, with its matches
    snippet: Highlighted | None = None
    explanation: dict[str, float] | None = None  # what each part of the query gave to the score


class QueryError(FieldError):
    """A malformed query. `place` is the index of the character at fault."""

    def __init__(self, query: str, place: int, cause: str) -> None:
        before, after = query[max(place - 30, 0) : place], query[place : place + 30]
        super().__init__("query", f"{cause}, at character {place + 1}: {before + '▶' + after!r}")
        self.place, self.args = place, (query, place, cause)
