"""An editor's pins and boosts, on a list that any method has ranked."""

from collections.abc import Callable

from msgspec.structs import replace

from novinka.arrays import Array
from novinka.model import Pick
from novinka.ranking.picks import to_pick
from novinka.ranking.view import View

PINNED = "Pinned by the editors"
DEPTH = 3  # a boost can lift a pick from this many times as far down as the list is long


def edited(
    view: View, ranked: Callable[[int], list[Pick]], pinned: Array, boosts: Array | None, limit: int
) -> list[Pick]:
    """`ranked` gives the method's best so many."""
    picks = ranked(limit if boosts is None else DEPTH * limit)
    if boosts is not None:
        factors = boosts[view.corpus.catalog.docs_of([pick.id for pick in picks])].tolist()
        picks = [replace(pick, score=pick.score * factor) for pick, factor in zip(picks, factors, strict=True)]
        picks.sort(key=lambda pick: -pick.score)
    if len(pinned) and len(pinned := pinned[view.welcome(pinned)][:limit]):
        ceiling = max([1.0, *[pick.score for pick in picks]])
        leaders = [to_pick(view, found, ceiling, PINNED) for found in view.judge(pinned)]
        ids = {pick.id for pick in leaders}
        picks = leaders + [pick for pick in picks if pick.id not in ids]
    return picks[:limit]
