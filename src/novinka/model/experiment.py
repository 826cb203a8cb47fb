"""A live experiment, the lists that readers were given, and a judge's choice between two articles."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import msgspec

from novinka.errors import FieldError, UnknownChoiceError
from novinka.model import fields
from novinka.model.rules import positive

# ab: each reader gets one method. team-draft: the methods take turns in every list. thesis: two picks each, shuffled.
DESIGNS = ("ab", "team-draft", "thesis")
OUTCOMES = ("click_through", "long_reads", "r_score", "visits", "time_spent")
CALLS = ("next", "recommend")
MAX_METHODS = 10
MAX_NAME = 100

QUESTIONS = ("relevance", "novelty", "interest", "read_next")
Side = Literal["first", "second", "neither"]


class Experiment(msgspec.Struct, kw_only=True, frozen=True):
    """The first method is the control. `goal` is the outcome that decides, so it is fixed before the start."""

    name: str
    methods: tuple[str, ...]
    design: str = "ab"
    shares: tuple[float, ...] = ()  # ab: each method's share of the readers; default: equal
    goal: str = "click_through"
    on: str = "next"  # the call whose requests it serves
    started: datetime | None = None
    stopped: datetime | None = None

    @classmethod
    def checked(
        cls,
        name: str,
        methods: Sequence[str],
        design: str = "ab",
        shares: Sequence[float] = (),
        goal: str = "click_through",
        on: str = "next",
    ) -> "Experiment":
        """A clean experiment, whose shares sum to 1. A method may be named twice, for an A/A test."""
        if not (name := fields.name("name", name)):
            raise FieldError("name", "is missing")
        if len(name) > MAX_NAME:
            raise FieldError("name", f"{len(name):,} characters is over the limit of {MAX_NAME}")
        if on not in CALLS:
            raise UnknownChoiceError("on", on, CALLS)
        if isinstance(methods, str) or not 2 <= len(methods) <= MAX_METHODS:
            raise FieldError("methods", f"give from 2 to {MAX_METHODS}, the control first")
        if design not in DESIGNS:
            raise UnknownChoiceError("design", design, DESIGNS)
        if shares and (design != "ab" or len(shares) != len(methods)):
            raise FieldError("shares", "only an ab experiment takes them, one for each method")
        sizes = [positive("shares", share or 0, 1e6) or 0 for share in shares] or [1] * len(methods)
        names = tuple(fields.name("methods", method) for method in methods)
        experiment = cls(
            name=name, methods=names, design=design, shares=tuple(s / sum(sizes) for s in sizes), goal=goal, on=on
        )
        if goal not in experiment.outcomes:
            raise UnknownChoiceError("goal", goal, experiment.outcomes)
        return experiment

    @property
    def outcomes(self) -> tuple[str, ...]:
        """A visit cannot be credited to one method of an interleaved list."""
        return OUTCOMES if self.design == "ab" else tuple(outcome for outcome in OUTCOMES if outcome != "visits")


class ServedList(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """Articles put before one reader, in order. An arm is a method's place in its experiment's `methods`."""

    id: str
    reader: str
    time: datetime
    articles: tuple[str, ...]
    experiment: str = ""
    arms: tuple[int, ...] = ()  # which arm each article is credited to; -1 for none
    rankings: dict[int, tuple[str, ...]] = {}  # each arm that took part: these articles in its own order


class Judgment(msgspec.Struct, kw_only=True, frozen=True):
    """Someone read `article`, and compared two candidates to follow it."""

    reader: str
    article: str
    first: str
    second: str
    choices: dict[str, Side]  # by question
    methods: dict[str, Side]  # the one that each method ranked higher at the time
