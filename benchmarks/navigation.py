"""The test of Wu, Alvino, Smola and Basilico: see the first rows of a visit, and rank the rest.

A row is relevant if it was clicked in. A visit counts if one of the rest was.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.common import Figure
from benchmarks.visits import ROWS, VISITORS, Globo, Split, Visits, simulated
from novinka.arrays import Array
from novinka.navigation import Model, em

SEEN = (2, 5, 10, 20)
GLOBO_TIMES = [f"2017-10-{day}T15:00:00Z" for day in ("08", "09", "10")]  # constants were chosen on 5 October
METHODS = ("static", "adaptive", "FM")

Ranker = Callable[[Visits, int], Array]  # scores for the rows after the first so many: (visits, rows)


def run(data: Path) -> Iterator[Figure]:
    globo = Globo(data)
    yield from compare("Globo", [globo.at(time, 3_000, 2_000) for time in GLOBO_TIMES])
    yield from compare("Globo, day-old model", [globo.overnight("2017-10-09", "2017-10-10", 3_000, 10_000)])
    for seed, visitors in enumerate(VISITORS):
        yield from compare(f"simulated, {visitors}", [simulated(visitors, seed)])


def compare(name: str, splits: list[Split]) -> Iterator[Figure]:
    """Adaptation must raise MRR, and by more with each step in the rows seen."""
    trials, last_gain = list(map(_trial, splits)), 0.0
    for seen in SEEN:
        known, found = (np.concatenate(parts, axis=-1) for parts in zip(*[t[seen] for t in trials], strict=True))
        for readers, among in (("new", ~known), ("known", known)):
            for i, measure in enumerate(("MRR", "P@5")):
                for method, values in zip(METHODS, found[:, i, among], strict=True):
                    yield Figure(f"{name}, {seen} seen, {readers}, {measure}, {method}", 100 * values.mean(), "%")
        gains = 100 * (found[1, 0] - found[0, 0]) / found[0, 0].mean()
        yield Figure(f"{name}, {seen} seen, gain in MRR", gains.mean(), "%", at_least=round(last_gain, 2))
        yield Figure(f"{name}, {seen} seen, its standard error", gains.std() / np.sqrt(len(gains)), "%")
        last_gain = max(gains.mean(), 0)


def _trial(split: Split) -> dict[int, tuple[Array, Array]]:
    """By rows seen: whether each visit's reader is known, and (method, measure, visit) figures."""
    shared = Model(em.train(split.fitted.rows(range(ROWS), seen=True)).shared)
    model = em.for_reader(shared, split.past.rows(range(ROWS), seen=True))  # as when serving
    rankers, found = (_ours(model, adapt=False), _ours(model, adapt=True), _factorization_machine(split)), {}
    for seen in SEEN:
        visits = split.tested.at(split.tested.clicked[:, seen:].any(axis=(1, 2)))
        measures = [_measures(rank(visits, seen), visits.clicked[:, seen:].any(axis=2)) for rank in rankers]
        found[seen] = np.isin(visits.reader, split.past.reader), np.stack(measures)
    return found


def _measures(scores: Array, relevant: Array) -> Array:
    """Each visit's reciprocal rank, and its precision at 5. Ties keep the page's order."""
    hits = np.take_along_axis(relevant, (-scores).argsort(axis=1, kind="stable"), axis=1)
    return np.stack((1 / (1 + hits.argmax(axis=1)), hits[:, :5].mean(axis=1)))


def _ours(model: Model, adapt: bool) -> Ranker:
    def rank(visits: Visits, seen: int) -> Array:
        adapted = em.for_visit(model, visits.rows(range(seen), seen=True)) if adapt else model
        return adapted.scores(visits.rows(range(seen, ROWS), seen=False)).reshape(-1, ROWS - seen)

    return rank


def _factorization_machine(split: Split) -> Ranker:
    """It learns from the same visits: whether a row is clicked in, from the row, the reader and the rows seen."""
    from myfm import MyFMClassifier

    visits = split.fitted
    if not np.array_equal(visits.reader, split.past.reader):
        visits = Visits(*map(np.concatenate, zip(visits[:3], split.past[:3], strict=True)), visits.features)
    readers = np.unique(visits.reader)

    def design(visits: Visits, seen: int) -> sparse.csr_matrix:
        place = readers.searchsorted(visits.reader).clip(max=len(readers) - 1)
        who = sparse.diags(1.0 * (readers[place] == visits.reader)) @ sparse.eye(len(readers), format="csr")[place]
        did = np.hstack((visits.scrolled == 1, visits.clicked.any(axis=2))) & np.tile(np.arange(ROWS) < seen, 2)
        context = sparse.hstack((who, did, np.tile(np.equal(SEEN, seen), (len(did), 1))), format="csr", dtype=float)
        visit, row = np.arange(len(did)).repeat(ROWS - seen), np.tile(np.arange(seen, ROWS), len(did))
        return sparse.hstack((context[visit], sparse.eye(ROWS, format="csr")[row]), format="csr")

    parts = [(visits.at(slice(i, None, len(SEEN))), seen) for i, seen in enumerate(SEEN)]
    machine = MyFMClassifier(rank=8).fit(
        sparse.vstack([design(*part) for part in parts], format="csr"),
        np.concatenate([part.clicked[:, seen:].any(axis=2).ravel() for part, seen in parts]),
        n_iter=60,
        n_kept_samples=30,
        group_shapes=[len(readers), ROWS, ROWS, len(SEEN), ROWS],
    )
    return lambda visits, seen: machine.predict_proba(design(visits, seen)).reshape(-1, ROWS - seen)
