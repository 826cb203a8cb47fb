"""Tomlein's offline study: someone reads an article and compares two candidates, and methods are held to that."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple, cast, get_args

import msgspec
import numpy as np

from novinka.engine import Engine
from novinka.errors import FieldError, UnknownChoiceError
from novinka.metrics import Estimate, Ratio
from novinka.metrics.statistics import LEAST_RESAMPLED, t_interval
from novinka.model import fields
from novinka.model.experiment import QUESTIONS, Judgment, Side
from novinka.novelty.published import PUBLISHED_METHODS
from novinka.ranking.by_novelty import NEXT_METHODS

RECENT, TRIED = 500, 25  # articles to start from, and how many of them are tried for one pair
POOLED, DEPTH = 3, 30  # each method's picks that may be candidates, and those that say which it prefers


class Pair(NamedTuple):
    article: str
    first: str
    second: str


class Question(msgspec.Struct):
    choices: int  # those in which a side was taken
    agreement: dict[str, Estimate]  # by method; chance is 0.5


class Agreement(msgspec.Struct):
    comparisons: int
    judges: int
    questions: dict[str, Question]


def next_pair(engine: Engine, judge: str, random: Random | None = None) -> Pair | None:
    """A recent article, and two candidates that this judge has not compared, and that are not copies of each other."""
    random = random or Random()
    done = {(j.article, frozenset((j.first, j.second))) for j in engine.judgments(judge)}
    recent = [pick.id for pick in engine.latest(limit=RECENT).picks]
    for article in random.sample(recent, min(TRIED, len(recent))):
        pool = _pool(_rankings(engine, article), random)
        pairs = [pair for pair in combinations(pool, 2) if (article, frozenset(pair)) not in done]
        for pair in random.sample(pairs, len(pairs)):
            if not all(engine.novelty(one, read=[other]).verdict == "repeat" for one, other in (pair, pair[::-1])):
                return Pair(article, *random.sample(pair, 2))
    return None


def record(engine: Engine, judge: str, pair: Pair, choices: Mapping[str, str]) -> Judgment:
    """`choices` has "first", "second" or "neither" for each question. It adds nothing to the judge's history."""
    if not (judge := fields.name("judge", judge)):
        raise FieldError("judge", "is missing")
    for question in QUESTIONS:
        if choices.get(question) not in get_args(Side):
            raise UnknownChoiceError(question, choices.get(question, ""), get_args(Side))
    article, first, second = ids = [engine.article(id).id for id in pair]
    if len(set(ids)) < len(ids):
        raise FieldError("pair", "name three different articles")
    judgment = Judgment(
        reader=judge,
        article=article,
        first=first,
        second=second,
        choices={question: cast(Side, choices[question]) for question in QUESTIONS},
        methods={method: _higher(ranking, first, second) for method, ranking in _rankings(engine, article).items()},
    )
    engine.keep_judgment(judgment)
    return judgment


def agreement(judgments: Iterable[Judgment]) -> Agreement:
    """How often each method ranked the chosen candidate higher. One that ranked neither gets half, as a guess would."""
    given = list(judgments)
    methods = dict.fromkeys(method for judgment in given for method in judgment.methods)
    questions = {}
    for question in QUESTIONS:
        decided = [judgment for judgment in given if judgment.choices[question] != "neither"]
        questions[question] = Question(len(decided), {method: _share(decided, question, method) for method in methods})
    return Agreement(len(given), len({judgment.reader for judgment in given}), questions)


def _rankings(engine: Engine, article: str) -> dict[str, list[str]]:
    """For someone who has read only this article, which is what the judge is asked to suppose."""
    return {m: [pick.id for pick in engine.read_next(article, limit=DEPTH, method=m)] for m in NEXT_METHODS}


def _pool(rankings: Mapping[str, Sequence[str]], random: Random) -> list[str]:
    """The published methods order one set of candidates. So one of them stands for all, or they would crowd it."""
    published = random.choice(PUBLISHED_METHODS)
    methods = [method for method in rankings if method == published or method not in PUBLISHED_METHODS]
    return sorted({id for method in methods for id in rankings[method][:POOLED]})


def _higher(ranking: Sequence[str], first: str, second: str) -> Side:
    sides: dict[str, Side] = {first: "first", second: "second"}
    return next((sides[id] for id in ranking if id in sides), "neither")


def _share(judgments: Sequence[Judgment], question: str, method: str) -> Estimate:
    """Comparisons that start from one article are not independent, so articles are the interval's units."""
    sides = [(j.article, j.methods[method], j.choices[question]) for j in judgments if method in j.methods]
    points = np.array([0.5 if side == "neither" else float(side == chosen) for _, side, chosen in sides])
    articles, units = np.unique([article for article, _, _ in sides], return_inverse=True)
    ratio = Ratio(points, np.ones(len(points))).summed_by(units, len(articles))
    if len(articles) < LEAST_RESAMPLED:
        return Estimate(ratio.mean, math.nan, math.nan)
    found = t_interval(ratio)
    return Estimate(found.value, max(found.low, 0), min(found.high, 1))
