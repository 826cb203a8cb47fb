"""Expectation maximisation: of every parameter offline, of a reader's from their past, of a visit's as it goes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from novinka.arrays import Array
from novinka.navigation.model import (
    DOUBTS,
    Block,
    Level,
    Model,
    Term,
    bias_terms,
    click_terms,
    log_sigmoid,
    posterior,
    sigmoid,
    vector_terms,
)
from novinka.navigation.regression import Parameters
from novinka.navigation.rows import Rows, Vectors, gains, places
from novinka.navigation.weights import Weights

ROUNDS, VISIT_ROUNDS, READER_ROUNDS = 50, 3, 5
CONVERGED = 1e-5  # relative gain
PERMANENT = 50  # sightings, for a row to have a learned vector
HELD_OUT = 4  # one visit in so many: see `_doubts`
RESTRAINT = 0.5  # see `_surprise`
PLAIN_ROUNDS, START_SWEEPS = 5, 5
SOLVED, MOST_SWEEPS = 1e-5, 30  # when the M-step of a visit stops


def train(rows: Rows, accident: float = 0.0) -> Model:
    """Fit everything. Visits are over, so their parameters are left out."""
    held_out = np.unique(rows.visit, return_inverse=True)[1] % HELD_OUT == HELD_OUT - 1
    fit = Fit(Model(accident=accident), rows.at(~held_out), ("shared", "reader", "visit"))
    fit.start()
    for _ in range(ROUNDS):
        before = fit.objective
        fit.round()
        if fit.objective - before < CONVERGED * abs(before):
            break
    model = Model(fit.weights("shared"), fit.weights("reader"), accident=accident)
    if held_out.any():
        (codes, values), doubts = model.shared.items(), _doubts(model, rows.at(held_out))
        model.shared.replace(np.append(codes, DOUBTS), np.append(values, doubts))
    return model


def for_reader(model: Model, past: Rows) -> Model:
    """With the parameters of the readers of these earlier visits, in place of any that it had."""
    fit = Fit(model, past, ("reader", "visit"))
    for _ in range(READER_ROUNDS):
        fit.round()
    return replace(model, reader=fit.weights("reader"))


def for_visit(model: Model, seen: Rows, rounds: int = VISIT_ROUNDS) -> Model:
    """With the parameters of the visits in which these rows were seen. Nothing else changes."""
    fit = Fit(model, seen, ["visit"])
    for _ in range(rounds):
        fit.round(MOST_SWEEPS)
    return replace(model, visit=fit.weights("visit"))


class Fit:
    """The parameters of the `free` levels start at 0, and the model's others are held. `objective` never falls."""

    def __init__(self, model: Model, rows: Rows, free: Collection[Level]) -> None:
        self._rows, self._accident, self._free = rows, model.accident, free
        held = replace(model, **{level: Weights() for level in free})  # type: ignore[arg-type]
        if "shared" in free:
            self._identities, self._kind, sightings = np.unique(rows.identity, return_inverse=True, return_counts=True)
            self._deltas = np.zeros(len(self._identities))
        learned, self._offsets = held.learned_vector(rows), None
        if "shared" in free and "visit" in free:
            permanent = np.broadcast_to((sightings >= PERMANENT)[self._kind, None], learned.codes.shape)
            block = Block.ROW_VECTOR
            self._offsets = Parameters(Term(block, block.codes(learned.codes, rows.identity), permanent), rows.size)
            self._offsets.values += np.random.default_rng(0).normal(0, 0.1, len(self._offsets.values))  # 0 is a saddle
            self._offsets.restrain(RESTRAINT * _surprise(model, rows) ** 2)
            learned = Vectors(learned.codes, self._offsets.spread())

        plain, latent = bias_terms(rows) + vector_terms(rows, rows.vector), vector_terms(rows, learned)
        self._interest, self._scroll = held.total(plain + latent, rows.size), held.scroll_logits(rows)
        self._plain, self._latent = self._parameters(plain, rows.size), self._parameters(latent, rows.size)
        start, terms = click_terms(rows, gains(rows.cards), places(rows.cards.row))
        self._click, self._taste = start + held.total(terms, len(start)), self._parameters(terms, len(start))
        self._all = [*self._plain, *self._latent, *self._taste, *filter(None, [self._offsets])]
        self.interested: Array  # per row, from the last E-step
        self._expect()

    def start(self) -> None:
        """Begin as if only rows that were scrolled or clicked in had held interest.

        With clicks as the only evidence, a dull row could be put down to its cards as well as to interest.
        Only interest carries over to other rows, so that is the reading to start from.
        """
        rows = self._rows
        self.interested = 1.0 * (rows.scrolled == 1)
        self.interested[rows.cards.row[rows.cards.clicked]] = 1
        shared = [block for block in self._plain if block.block.level == "shared"]
        for _ in range(START_SWEEPS):
            for block in shared:
                block.ascend(self._interest, self.interested, np.ones(rows.size))
        self.round(START_SWEEPS)

    def round(self, sweeps: int = 1) -> None:
        """An M-step of so many sweeps over the parameters, and the next E-step."""
        rows, interested, everyone = self._rows, self.interested, np.ones(self._rows.size)
        clicked, given_interest = rows.cards.clicked.astype(np.float64), interested[rows.cards.row]
        for _ in range(sweeps):
            steps = [block.ascend(self._interest, interested, everyone) for block in self._plain + self._latent]
            steps += [block.ascend(self._click, clicked, given_interest) for block in self._taste]
            if max(steps, default=0) < SOLVED:
                break
        if self._offsets and self._latent:
            self._offsets.multiply(np.sum([block.spread() for block in self._latent], axis=0))
            self._offsets.ascend(self._interest, interested, everyone)
            for block in self._latent:
                block.multiply(self._offsets.spread())
        if "shared" in self._free:
            scrolls, skips = (np.bincount(self._kind, interested * (rows.scrolled == did)) for did in (1, 0))
            self._deltas = np.log((scrolls + 1) / (skips + 1))
            self._scroll = self._deltas[self._kind]
        self._expect()

    @property
    def residuals(self) -> Array:
        found: Array = self.interested - sigmoid(self._interest)
        return found

    def weights(self, level: Level) -> Weights:
        found = [(np.zeros(0, np.int64), np.zeros(0))]
        found += [(block.codes, block.values) for block in self._all if block.block.level == level]
        if level == "shared":
            found.append((Block.SCROLL.codes(owner=self._identities)[:, 0], self._deltas))
        return Weights().replace(*map(np.concatenate, zip(*found, strict=True)))

    def _parameters(self, terms: list[Term], cases: int) -> list[Parameters]:
        return [Parameters(term, cases) for term in terms if term.block.level in self._free and term.values.any()]

    def _expect(self) -> None:
        self.interested, likelihood = posterior(self._rows, self._interest, self._scroll, self._click, self._accident)
        self.objective = likelihood - sum(block.penalty for block in self._all)
        if "shared" in self._free:  # one scroll and one skip in every row are assumed
            self.objective += float((log_sigmoid(self._deltas) + log_sigmoid(-self._deltas)).sum())


def _doubts(model: Model, rows: Rows) -> Array:
    """How much of a visit's effect to drop, so that half of its rows best predict the others, in visits not fitted on.

    Real readers scroll by accident and change their minds, and the model is surer of them than it should be.
    """
    from scipy.optimize import minimize

    shown = np.arange(rows.size) % 2 == 0
    rest = rows.at(~shown)
    usual, shifts = for_visit(model, rows.at(shown)).interest_logits(rest)
    scroll, click, penalty = model.scroll_logits(rest), model.click_logits(rest), Block.DOUBT.penalty

    def loss(guess: Array) -> tuple[float, Array]:
        doubts, logits = guess[:2], usual + guess[2] + (1 - guess[:2]) @ shifts
        interested, likelihood = posterior(rest, logits, scroll, click, model.accident)
        errors = interested - sigmoid(logits)
        slopes = np.append(penalty * doubts + shifts @ errors, -errors.sum())
        return float(penalty / 2 * doubts @ doubts - likelihood), slopes

    doubts: Array = minimize(loss, np.zeros(3), jac=True, bounds=[(0, 1), (0, 1), (-5, 5)]).x[:2]
    return doubts


def _surprise(model: Model, rows: Rows) -> Array:
    """How far each row's interest was from what shared parameters alone lead one to expect.

    A visit's parameters fit its noise too, and a row's vector would grow to make use of that. A penalty in step with
    the square of this offsets what a row explains of itself, and leaves what rows say about each other.
    """
    fit = Fit(model, rows, ["shared"])
    fit.start()
    for _ in range(PLAIN_ROUNDS):
        fit.round()
    return fit.residuals
