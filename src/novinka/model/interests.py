"""What readers are interested in. A subject is an article's category, or its source if it has none."""

from datetime import date

import msgspec

MAX_DAYS = 36_500  # of a period or a half-life
LEAST_CLICKS = 10  # in a period, for a reader's own distribution to count


class Drift(msgspec.Struct, frozen=True):
    """The mean distance between one reader's click distributions, this many periods apart."""

    periods: int
    d1: float  # the sum of the differences: 0 to 2
    d_infinity: float  # the largest difference: 0 to 1
    pairs: int


class Region(msgspec.Struct, frozen=True):
    """One public's trend, and how closely its readers follow it."""

    name: str  # empty for all readers together
    clicks: int
    shares: list[list[float | None]]  # per subject and period; None where the period has no clicks
    to_own: float | None  # the mean d1 from a reader to the rest of this public, in the same period
    to_others: float | None  # and to the other regions' publics


class Interests(msgspec.Struct, frozen=True):
    """The log study of Liu, Dolan and Pedersen, on this store's clicks."""

    days: int  # in a period
    periods: list[date]  # the first day of each, in UTC
    clicks: int
    readers: int
    subjects: list[str]  # the most clicked
    drift: list[Drift]
    regions: list[Region]  # everyone first, then the largest


class Interest(msgspec.Struct, frozen=True):
    subject: str
    clicks: int
    share: float  # of the reader's clicks
    public: float  # of the public's clicks just now; with no public, of the articles
    lift: float  # lasting interest, once past trends are divided out: 1 for an average reader
    predicted: float  # of the reader's next clicks


class ReaderInterests(msgspec.Struct, frozen=True):
    """One reader against the public."""

    reader: str
    region: str
    clicks: int
    interests: list[Interest]  # the likeliest next first
