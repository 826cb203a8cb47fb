"""The model against worked examples, and EM against a general optimiser and data of known origin."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit

from novinka.navigation import TOUCH, Model, em
from novinka.navigation.model import VARIETY, Block, posterior
from novinka.navigation.rows import UNKNOWN, Cards, Rows, Vectors, codes_of, gains, summed
from novinka.navigation.weights import Weights

XY = codes_of("xy")
ZERO = np.zeros(1, np.int64)


def close(expected):
    return pytest.approx(expected, abs=1e-4)


def vectors(lines):
    values = np.array(lines, float)
    return Vectors(np.broadcast_to(codes_of("xyzuvw")[: values.shape[1]], values.shape).copy(), values)


def make_rows(names, vector, scrolled, sizes, *, features=None, clicked=(), visit=None, reader=None, passed_over=None):
    row, nobody = np.arange(len(names)).repeat(sizes), np.zeros(len(names), np.int64)
    never = np.zeros(len(row), np.int64)
    cards = Cards(
        row,
        vectors(np.zeros((len(row), 2)) if features is None else features),
        never if passed_over is None else np.array(passed_over),
        never > 0,
        np.isin(np.arange(len(row)), clicked),
    )
    reader, visit = (nobody if given is None else np.array(given) for given in (reader, visit))
    return Rows(codes_of(names), reader, visit, vectors(vector), np.array(scrolled), cards)


def weights(*pairs):
    return Weights().replace(*(np.concatenate([np.ravel(part) for part in side]) for side in zip(*pairs, strict=True)))


def example_model(accident=0.0):
    """κ = 0.6 in every row; the first card has p = 0.10 and the others 0.05; row C has b = 0.1."""
    return Model(
        weights(
            (Block.SCROLL.codes(owner=codes_of("ABCD")), [logit(0.6)] * 4),
            (Block.POSITION.codes(np.arange(4)), logit([0.10, 0.05, 0.05, 0.05]) + 3),
            (Block.ROW_BIAS.codes(owner=codes_of("C")), [0.1]),
        ),
        accident=accident,
    )


SEEN = make_rows("AB", [[1, 0], [0, 1]], [0, 1], [2, 4])
UNSEEN = make_rows("CD", [[0.9, 0.1], [0.1, 0.9]], [UNKNOWN] * 2, [4, 4])


def interested(model, rows):
    logits = logit(model.interest(rows)), model.scroll_logits(rows), model.click_logits(rows)
    return posterior(rows, *logits, model.accident)[0]


def visit_vector(model):
    return model.visit[Block.VISIT_INTEREST.codes(XY[None], ZERO)][0]


def test_example_1_a_second_card_of_one_kind_gains_less():
    row = make_rows("A", [[0, 0]], [0], [3], features=[[1, 0], [1, 0], [0, 1]])
    model = Model(weights((Block.TASTE.codes(XY), [0.5, 0.2]), (Block.VARIETY.codes(XY), [1 - VARIETY] * 2)))
    assert gains(row.cards).sum(axis=1) == close([0.6931, 0.4055, 0.6931])
    assert model.click_logits(row) == close([-1.8069, -2.0945, -2.1069])
    assert expit(model.click_logits(row)) == close([0.1410, 0.1096, 0.1084])
    assert model.arrange(row, np.zeros(3), 3) == ([0, 1, 2], close([0.1410, 0.1096, 0.1084]))
    assert model.arrange(row, np.array([0, 0, 0.02]), 3)[0] == [0, 2, 1]  # a nudge is enough to pass the duplicate


@pytest.mark.parametrize(("accident", "expected"), [(0, [0.2548, 1]), (TOUCH, [0.2647, 0.9025])])
def test_example_2_one_e_step(accident, expected):
    assert interested(example_model(accident), SEEN) == close(expected)


@pytest.mark.parametrize(
    ("rounds", "vector", "objective"),
    [
        (0, (0, 0), -1.86220),
        (1, (-0.1963, 0.4011), -1.73448),
        (3, (-0.2285, 0.4011), -1.73390),
        (30, (-0.2291, 0.4011), -1.73390),
    ],
)
def test_example_3_the_update_within_a_visit(rounds, vector, objective):
    assert visit_vector(em.for_visit(example_model(), SEEN, rounds)) == close(vector)
    fit = em.Fit(example_model(), SEEN, ("visit",))
    for _ in range(rounds):
        fit.round(em.MOST_SWEEPS)
    assert fit.objective == close(objective)


def test_example_4_the_row_like_the_scrolled_one_overtakes():
    assert example_model().scores(UNSEEN, visible=2) == close([0.1024, 0.0975])
    assert em.for_visit(example_model(), SEEN, 30).scores(UNSEEN, visible=2) == close([0.0943, 0.1138])


def test_a_click_proves_interest_and_a_short_row_has_no_scroll_factor():
    rows = make_rows("AB", [[1, 0], [0, 1]], [0, UNKNOWN], [2, 2], clicked=[1])
    assert interested(example_model(TOUCH), rows) == close([1, 0.855 / 1.855])


def test_evidence_does_not_reach_a_row_with_nothing_in_common():
    model = em.for_visit(Model(), make_rows("A", [[1, 0]], [1], [2]))
    assert model.interest(make_rows("CD", [[0, 1], [0.2, 1]], [UNKNOWN] * 2, [1, 1])) == close(
        [0.5, expit(0.2 * 0.4011)]
    )


def test_cards_tire_up_to_ten_showings():
    logits = Model().click_logits(make_rows("A", [[1, 0]], [0], [4], passed_over=[0, 1, 10, 50]))
    assert logits[0] == -3
    assert logits[0] > logits[1] > logits[2] == logits[3]


@pytest.mark.parametrize("seed", range(5))
def test_a_visit_ends_where_a_general_optimiser_does(seed):
    rng = np.random.default_rng(seed)
    vector, scrolled = rng.random((8, 2)) * 2, rng.integers(2, size=8)
    rows, model = make_rows("ABABABAB", vector, scrolled, [2] * 8), example_model(TOUCH)

    def loss(w):
        chance = expit(vector @ w)
        either = chance * np.where(scrolled, 0.6, 0.4) * 0.855 + (1 - chance) * np.where(scrolled, TOUCH, 1 - TOUCH)
        return w @ w / 2 - np.log(either).sum()

    assert visit_vector(em.for_visit(model, rows, 60)) == close(minimize(loss, [0, 0], tol=1e-10).x)


def test_sums_keep_the_largest_values_of_each_group():
    given = Vectors(np.array([[5, -7, 9], [-7, 3, 5], [1, 2, 0]]), np.array([[1, 2, 2.5], [2, 0.5, 0.25], [1, 0, 0]]))
    codes, values = summed(given, np.array([0, 0, 2]), 3, 3)
    assert values.tolist() == [[4, 2.5, 1.25], [0, 0, 0], [1, 0, 0]]
    assert (codes[0].tolist(), codes[2, 0]) == ([-7, 9, 5], 1)


@pytest.fixture(scope="module")
def crowd():
    """A and C go together, as do B and D, with no feature to say so. Reader 1 wants A. Tired cards go unread."""
    rng, visits = np.random.default_rng(0), 1500
    mood, reader = rng.random(visits) < 0.5, rng.integers(2, 300, visits)
    mood[:30], reader[:30] = True, 1
    wanted = (rng.random((visits, 4)) < np.where(mood[:, None] == [True, False, True, False], 0.7, 0.05)).ravel()
    tired = rng.integers(2, size=12 * visits) * 5
    clicked = wanted.repeat(3) & (rng.random(12 * visits) < np.where(tired, 0.02, np.tile([0.5, 0.3, 0.1], 4 * visits)))
    return make_rows(
        "ABCD" * visits,
        np.tile(np.eye(4), (visits, 1)),
        1 * (wanted & (rng.random(4 * visits) < np.tile([0.8, 0.8, 0.4, 0.4], visits))),
        3,
        features=rng.random((12 * visits, 2)),
        clicked=np.flatnonzero(clicked),
        visit=np.arange(visits).repeat(4),
        reader=reader.repeat(4),
        passed_over=tired,
    )


@pytest.mark.parametrize("accident", [0, TOUCH])
def test_the_objective_never_falls_and_variety_stays_a_reward(crowd, accident):
    fit, objectives = em.Fit(Model(accident=accident), crowd, ("shared", "reader", "visit")), []
    for _ in range(15):
        objectives.append(fit.objective)
        fit.round()
    assert all(after >= before for before, after in pairwise(objectives))
    assert objectives[-1] > objectives[0] + 1000
    assert (VARIETY + fit.weights("shared")[Block.VARIETY.codes(XY)] >= 0).all()


def test_training_finds_what_the_data_was_made_from(crowd):
    model = em.train(crowd)
    page = make_rows("ABCD", np.eye(4), [UNKNOWN] * 4, 3, features=[[0.5, 0.5]] * 12, reader=[-1] * 4)
    assert expit(model.scroll_logits(page)) == pytest.approx([0.8, 0.8, 0.4, 0.4], abs=0.15)  # EM leans high here
    assert expit(model.click_logits(page))[:3] == pytest.approx([0.5, 0.3, 0.1], abs=0.08)
    tired = page._replace(cards=page.cards._replace(passed_over=np.full(12, 5)))
    assert expit(model.click_logits(tired)).max() < 0.08

    for seen, partner, other in ((0, 2, 3), (1, 3, 2)):
        scrolled = make_rows("ABCD"[seen], np.eye(4)[[seen]], [1], [0], reader=[-1])
        change = em.for_visit(model, scrolled).interest(page) - model.interest(page)
        assert change[partner] > 0.05 > -0.05 > change[other]

    regular = page._replace(reader=np.ones(4, np.int64))
    for personal in (model, em.for_reader(replace(model, reader=Weights()), crowd)):
        change = personal.interest(regular) - personal.interest(page)
        assert change[0] > 0.05 > -0.05 > change[1]
