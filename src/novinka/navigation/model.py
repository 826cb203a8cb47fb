"""Wu, Alvino, Smola and Basilico's model of a page: hidden interest in a row, then scrolling it, then clicks in it.

Each logit is a sum of terms. A term is a block of parameters, the codes that pick some of them, and what they multiply.
"""

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

import numpy as np

from novinka.arrays import Array, kernel
from novinka.navigation.rows import UNKNOWN, Cards, Rows, Vectors, codes_of, gains, greedy, places
from novinka.navigation.weights import Weights, numbered

Level = Literal["shared", "reader", "visit"]

TOUCH = 0.05  # the chance of a swipe that was not meant
VISIBLE = 4  # cards that show without scrolling
MOST_COUNTED = 10  # impressions, and positions
LATENT = 8  # dimensions of the learned part of a row's vector

# Where a new installation starts. What is fitted is the difference from these.
CLICK_BIAS, VARIETY, TIRING, REREADING = -3.0, 0.5, -0.25, -1.0

_LATENT_CODES = codes_of(f"latent {i}" for i in range(LATENT))
_ONE = np.zeros((1, 1), np.int64)


class Block(Enum):
    """Whose parameters they are, the penalty on their squares, and the paper's name for them."""

    INTEREST_BIAS = "shared", 0.01, "b"
    ROW_BIAS = "shared", 1, "b_row"
    ROW_VECTOR = "shared", 1, "v_row"
    INTEREST = "shared", 10, "w_0"
    READER_INTEREST = "reader", 10, "w_u"
    VISIT_INTEREST = "visit", 1, "w_s"
    DOUBT = "shared", 4, "doubt"  # the share of a visit's effect that is dropped: through features, and learned vectors
    SCROLL = "shared", 0, "delta"
    CLICK_BIAS = "shared", 0.01, "beta"
    POSITION = "shared", 1, "beta_i"
    FATIGUE = "shared", 1, "phi"
    REREAD = "shared", 1, "eta"
    VARIETY = "shared", 10, "psi"
    TASTE = "shared", 10, "theta_0"
    ROW_TASTE = "shared", 10, "theta_row"
    READER_TASTE = "reader", 10, "theta_u"
    READER_ROW_TASTE = "reader", 10, "theta_u_row"

    def __init__(self, level: Level, penalty: float, symbol: str) -> None:
        self.level, self.penalty, self._salt = level, penalty, codes_of([symbol]).item() | 1

    @property
    def floor(self) -> float:
        """Variety is never held against a card."""
        return -VARIETY if self is Block.VARIETY else -np.inf

    def codes(self, features: Array = _ONE, owner: Array | None = None) -> Array:
        """Names one parameter for each feature, and with an `owner` per line, for each owner."""
        salted: Array = features + self._salt if owner is None else _owned(features, owner, self._salt)
        return salted


DOUBTS = Block.DOUBT.codes(np.arange(2))


class Term(NamedTuple):
    block: Block
    codes: Array  # (cases, any width), or one line for all cases
    values: Array  # likewise


@dataclass(frozen=True)
class Model:
    shared: Weights = field(default_factory=Weights)
    reader: Weights = field(default_factory=Weights)
    visit: Weights = field(default_factory=Weights)
    accident: float = 0.0  # the chance of a scroll without interest

    def weights(self, block: Block, codes: Array) -> Array:
        table: Weights = getattr(self, block.level)
        return table[codes] if table else np.zeros(codes.shape)

    def total(self, terms: list[Term], cases: int) -> Array:
        logits = np.zeros(cases)
        for block, codes, values in terms:
            if table := getattr(self, block.level):
                table.add_products(codes, values, logits)
        return logits

    def learned_vector(self, rows: Rows) -> Vectors:
        """It is 0 for a row that was not seen often enough to have one."""
        codes = _LATENT_CODES[None].repeat(rows.size, axis=0)
        return Vectors(codes, self.weights(Block.ROW_VECTOR, Block.ROW_VECTOR.codes(codes, rows.identity)))

    def interest(self, rows: Rows) -> Array:
        usual, shifts = self.interest_logits(rows)
        return sigmoid(usual + (1 - self.weights(Block.DOUBT, DOUBTS)) @ shifts)

    def interest_logits(self, rows: Rows) -> tuple[Array, Array]:
        """Per row: the logit before the visit; and what the visit adds through features, and the learned vector."""
        (*given, by_features), (*learned, by_vector) = (
            vector_terms(rows, vector) for vector in (rows.vector, self.learned_vector(rows))
        )
        shifts = np.array([self.total([term], rows.size) for term in (by_features, by_vector)])
        return self.total(bias_terms(rows) + given + learned, rows.size), shifts

    def scroll_logits(self, rows: Rows) -> Array:
        """Given interest."""
        return self.weights(Block.SCROLL, Block.SCROLL.codes(owner=rows.identity))[:, 0]

    def click_logits(self, rows: Rows) -> Array:
        """Per card, given interest."""
        start, terms = click_terms(rows, gains(rows.cards), places(rows.cards.row))
        logits: Array = start + self.total(terms, len(start))
        return logits

    def scores(self, rows: Rows, visible: int = VISIBLE) -> Array:
        """Each row's chance of at least one click."""
        row, unclicked = rows.cards.row, log_sigmoid(-self.click_logits(rows))
        in_all = -np.expm1(np.bincount(row, unclicked, rows.size))
        in_view = -np.expm1(np.bincount(row, unclicked * (places(row) < visible), rows.size))
        scrolling = sigmoid(self.scroll_logits(rows))
        scores: Array = self.interest(rows) * (scrolling * in_all + (1 - scrolling) * in_view)
        return scores

    def mood(self, rows: Rows) -> Array:
        """Per card, how well it goes with what this visit has shown an interest in."""
        (codes, values), visit = rows.cards.features, rows.visit[rows.cards.row]
        return self.total([Term(Block.VISIT_INTEREST, Block.VISIT_INTEREST.codes(codes, visit), values)], len(visit))

    def arrange(self, row: Rows, appeal: Array, count: int) -> tuple[list[int], list[float]]:
        """Fill one row from its cards, each time taking the likeliest click. `appeal` is added to their logits.

        Returns the places of the cards taken, and their chances by the model alone.
        """
        codes, values = row.cards.features
        start, terms = click_terms(row, np.zeros_like(values), np.zeros(len(values), np.int64))
        logits = start + self.total(terms, len(start)) + appeal
        variety = VARIETY + self.weights(Block.VARIETY, Block.VARIETY.codes(codes))
        table, slots = numbered(codes.ravel())
        taken, found = greedy(logits, variety, values, slots.reshape(codes.shape), len(table), count)
        return taken.tolist(), sigmoid(found - appeal[taken]).tolist()


def bias_terms(rows: Rows) -> list[Term]:
    one = np.ones((1, 1))
    return [_term(Block.INTEREST_BIAS, _ONE, one), _term(Block.ROW_BIAS, _ONE, one, rows.identity)]


def vector_terms(rows: Rows, vector: Vectors) -> list[Term]:
    return [
        _term(Block.INTEREST, *vector),
        _term(Block.READER_INTEREST, *vector, rows.reader),
        _term(Block.VISIT_INTEREST, *vector, rows.visit),
    ]


def click_terms(rows: Rows, gained: Array, position: Array) -> tuple[Array, list[Term]]:
    """Per card: its logit before any fit, and the terms that are added to that."""
    cards: Cards = rows.cards
    identity, reader, one = rows.identity[cards.row], rows.reader[cards.row], np.ones((1, 1))
    start, tired, is_tired, reread = _circumstances(gained, cards.passed_over, cards.read_before)
    return start, [
        _term(Block.CLICK_BIAS, _ONE, one),
        _term(Block.POSITION, np.minimum(position, MOST_COUNTED)[:, None], one),
        _term(Block.FATIGUE, tired, is_tired),
        _term(Block.REREAD, _ONE, reread),
        _term(Block.VARIETY, cards.features.codes, gained),
        _term(Block.TASTE, *cards.features),
        _term(Block.ROW_TASTE, *cards.features, identity),
        _term(Block.READER_TASTE, *cards.features, reader),
        _term(Block.READER_ROW_TASTE, *cards.features, reader + identity),
    ]


def posterior(rows: Rows, interest: Array, scroll: Array, click: Array, accident: float) -> tuple[Array, float]:
    """The E-step, from logits: each row's chance of having held interest, and the log likelihood of all of them."""
    return _posterior(rows.scrolled, rows.cards.row, rows.cards.clicked, interest, scroll, click, float(accident))


@kernel
def _posterior(
    scrolled: Array, row_of: Array, clicked: Array, interest: Array, scroll: Array, click: Array, accident: float
) -> tuple[Array, float]:
    chances, likelihood, card = np.empty(len(interest)), 0.0, 0
    for row in range(len(interest)):
        # The log chances of what was done in the row, with interest and without.
        interested, idle = -np.logaddexp(0.0, -interest[row]), -np.logaddexp(0.0, interest[row])
        if scrolled[row] != UNKNOWN:
            interested -= np.logaddexp(0.0, -scroll[row] if scrolled[row] else scroll[row])
            idle += np.log(accident if scrolled[row] else 1 - accident)
        while card < len(row_of) and row_of[card] == row:
            interested -= np.logaddexp(0.0, -click[card] if clicked[card] else click[card])
            idle = -np.inf if clicked[card] else idle
            card += 1
        either = np.logaddexp(interested, idle)
        chances[row] = np.exp(interested - either)
        likelihood += either
    return chances, likelihood


def log_sigmoid(logits: Array) -> Array:
    logs: Array = -np.logaddexp(0, -logits)
    return logs


def sigmoid(logits: Array) -> Array:
    chances: Array = np.exp(log_sigmoid(logits))
    return chances


@kernel
def _circumstances(gained: Array, passed_over: Array, read_before: Array) -> tuple[Array, Array, Array, Array]:
    """Per card: its logit before any fit; and as columns, how often it was passed over, if at all, and if read."""
    start, tired = np.empty(len(gained)), np.empty((len(gained), 1), np.int64)
    is_tired, reread = np.empty((len(gained), 1)), np.empty((len(gained), 1))
    for card in range(len(gained)):
        times, variety = min(passed_over[card], MOST_COUNTED), 0.0
        for i in range(gained.shape[1]):
            variety += gained[card, i]
        start[card] = CLICK_BIAS + VARIETY * variety + TIRING * times + REREADING * read_before[card]
        tired[card, 0], is_tired[card, 0], reread[card, 0] = times, times > 0, read_before[card]
    return start, tired, is_tired, reread


@kernel
def _owned(features: Array, owners: Array, salt: int) -> Array:
    """A single line of features, or a single owner, stands for all."""
    codes = np.empty((len(owners) if len(features) == 1 else len(features), features.shape[1]), np.int64)
    for line in range(len(codes)):
        own = (2 * owners[min(line, len(owners) - 1)] + 1) * salt
        for i in range(codes.shape[1]):
            codes[line, i] = features[min(line, len(features) - 1), i] + own
    return codes


def _term(block: Block, features: Array, values: Array, owner: Array | None = None) -> Term:
    return Term(block, block.codes(features, owner), values)
