"""Measures of what was offered and what readers did with it. Each is NaN if nothing was offered."""

import math
from collections.abc import Hashable, Iterable

from novinka.errors import InputError

LONG_READ = 15  # seconds


def is_long_read(dwell: float | None) -> bool:
    return dwell is not None and dwell > LONG_READ


def click_through_rate(shown: int, dwells: Iterable[float | None], *, long_reads: bool = False) -> float:
    """Clicks per item shown. `dwells` has each click's seconds, or None; `long_reads` counts only those over 15."""
    clicks = list(dwells)
    if len(clicks) > shown:
        raise InputError(f"there are {len(clicks):,} clicks on {shown:,} items; count each item's click once")
    return _share(sum(map(is_long_read, clicks)) if long_reads else len(clicks), shown)


def repeat_rate(verdicts: Iterable[str | None]) -> float:
    """The share of picks that told their reader nothing new."""
    judged = [verdict for verdict in verdicts if verdict]
    return _share(judged.count("repeat"), len(judged))


def coverage(lists: Iterable[Iterable[Hashable]], catalog: Iterable[Hashable]) -> float:
    """The share of the catalog that is in at least one list."""
    items = set(catalog)
    return _share(len(items & set().union(*lists)), len(items))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
