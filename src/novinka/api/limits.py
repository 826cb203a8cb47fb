"""How much one request may ask. The rates are settings."""

from typing import NamedTuple


class Limits(NamedTuple):
    body: int  # bytes
    rows: int  # articles or events in a batch
    counts: dict[str, int]  # query parameters that are capped below the engine's own limit


SECRET = Limits(body=32_000_000, rows=10_000, counts={})
PUBLISHABLE = Limits(body=64_000, rows=50, counts={"limit": 50, "words": 500, "rows": 20})

MAX_MARKS = 2_000_000  # commas and opening brackets in a body. Each can start a value, which takes 30 times the memory
VISITOR_COST = 10  # a new visitor counts as this many requests, so that one address cannot pose as a crowd
MAX_DWELL = 1_800  # seconds; a visitor who claims more has left the page open
