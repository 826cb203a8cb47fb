"""The measures that are not user models. Each gives a value for every list of a block, and that list's weight."""

import numpy as np

from novinka.errors import FieldError
from novinka.metrics.rankings import Array, Block

Weighted = tuple[Array, Array | float]


def average_precision(block: Block, k: int | None, rel: float = 1) -> Weighted:
    """Over all the relevant items that are known, found or not."""
    hits = block.grades >= rel
    return _share(np.vecdot(hits.cumsum(1) * hits, 1 / block.rank), (block.known >= rel).sum(1)), 1


def ndcg(block: Block, k: int | None) -> Weighted:
    """The gain is the grade, as in trec_eval."""
    found, ideal = np.fmax(block.grades, 0), _best_first(block.known)[:, :k]
    return _share(*(gains @ (1 / np.log2(np.arange(gains.shape[1]) + 2)) for gains in (found, ideal))), 1


def recall(block: Block, k: int | None, rel: float = 1) -> Weighted:
    return _share((block.grades >= rel).sum(1), (block.known >= rel).sum(1)), 1


def success(block: Block, k: int | None, rel: float = 1) -> Weighted:
    """The hit rate."""
    return np.asarray((block.grades >= rel).any(1), float), 1


def r_precision(block: Block, k: int | None, rel: float = 1) -> Weighted:
    relevant = (block.known >= rel).sum(1)
    return _share(((block.grades >= rel) & (block.rank <= relevant[:, None])).sum(1), relevant), 1


def judged(block: Block, k: int | None) -> Weighted:
    return _share((block.grades >= 0).sum(1), block.lengths), 1


def auc(block: Block, k: int | None, rel: float = 1) -> Weighted:
    """The chance that a relevant item stands above another of its list. Lists without both kinds do not count."""
    hits = block.grades >= rel
    found = hits.sum(1)
    pairs = found * (block.lengths - found)
    return _share(pairs - (hits @ block.rank - found * (found + 1) / 2), pairs), pairs > 0


def r_score(block: Block, k: int | None, alpha: float = 5, d: float = 0) -> Weighted:
    """Half-life utility (Breese, Heckerman and Kadie, 1998), 0 to 100. Each list weighs as much as it could gain."""
    if not alpha > 1:
        raise FieldError("alpha", f"must be above 1, not {alpha:g}")
    found, ideal = np.fmax(block.grades - d, 0), _best_first(block.known - d)
    utility, most = (votes @ 0.5 ** (np.arange(votes.shape[1]) / (alpha - 1)) for votes in (found, ideal))
    return 100 * _share(utility, most), most


def _best_first(known: Array) -> Array:
    return -np.sort(-np.fmax(known, 0), axis=1)


def _share(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)
