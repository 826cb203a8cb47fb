"""The one gate: which docs may be shown, and which an editor favours. Every call passes through it."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from novinka.arrays import Array, Column, Columns
from novinka.corpus import Corpus
from novinka.corpus.catalog import ALWAYS, NEVER, SECOND
from novinka.engine.state.carriage import Carriage
from novinka.model import Filter, Rule
from novinka.model.fields import microseconds
from novinka.text import language_code

HOUR = 3600 * SECOND
_CACHED_FILTERS = 32

# A line of the rule book: an id, and its rule from now on.
_read_lines = msgspec.json.Decoder(tuple[str, Rule | None]).decode_lines


class Passage(NamedTuple):
    """What the gate says at one time. The masks are per doc."""

    known: Array  # a request may start from it: it is the newest revision, and not taken down, embargoed or expired
    visible: Array  # it may be offered or quoted: known, and not filtered out
    boosts: Array | None  # what its score is multiplied by; None if nothing is boosted
    pinned: Array  # visible docs, the latest pin first
    holds: range  # the times at which all this is so


class Gate(Columns):
    def __init__(self, carriage: Carriage) -> None:
        self.book = Column(np.uint8)  # JSON Lines
        self._carriage = carriage
        self._sizes = 0, 0
        self._rules: dict[str, Rule] | None = None
        self._passages: dict[Filter | None, Passage] = {}

    @property
    def rules(self) -> dict[str, Rule]:
        """Those in the book, by id, oldest first."""
        if self._rules is None:
            self._rules = {}
            self._note(self.book.array.tobytes())
        return self._rules

    def write(self, line: bytes) -> None:
        self._note(line)
        self.book.extend(np.frombuffer(line + b"\n", np.uint8))
        self.clear()

    def clear(self) -> None:
        self._passages.clear()

    def passage(self, corpus: Corpus, now: int, where: Filter | None = None) -> Passage:
        """`now` is in microseconds. The answer is kept until a doc or a rule arrives, or a time limit passes."""
        sizes = len(corpus), len(self._carriage.feed)
        if sizes != self._sizes or len(self._passages) > _CACHED_FILTERS:
            self._sizes, self._passages = sizes, {}
        passage = self._passages.get(where)
        if passage is None or now not in passage.holds:
            passage = self._filtered(corpus, now, where) if where else self._ruled(corpus, now)
            self._passages[where] = passage
        return passage

    def takedowns(self, corpus: Corpus, now: int) -> list[tuple[Rule, Array]]:
        """Each takedown, past, present or future, with its docs."""
        return [(rule, docs) for rule, docs in self._matches(corpus, _Clock(now)) if rule.action == "takedown"]

    def _note(self, lines: bytes) -> None:
        for id, rule in _read_lines(lines):
            self.rules.pop(id, None)
            if rule:
                self.rules[id] = rule

    def _ruled(self, corpus: Corpus, now: int) -> Passage:
        catalog, clock = corpus.catalog, _Clock(now)
        known = catalog.live.array.copy()
        known[catalog.timed.array] &= clock.passed(catalog.embargo.array) & ~clock.passed(catalog.expires.array)
        allowed, boosts, pinned = np.ones(len(corpus), bool), None, list[int]()
        for rule, docs in self._matches(corpus, clock):
            if (rule.since and not clock.reached(microseconds(rule.since))) or (
                rule.until and clock.reached(microseconds(rule.until))
            ):
                continue
            if rule.action == "takedown":
                known[docs] = False
            elif rule.action == "block":
                allowed[docs] = False
            elif rule.action == "pin":
                pinned += docs.tolist()
            else:
                boosts = np.ones(len(corpus), np.float32) if boosts is None else boosts
                boosts[docs] = np.clip(boosts[docs] * (rule.factor or 1), 1e-9, 1e9)
        visible, pins = known & allowed, np.array(list(dict.fromkeys(reversed(pinned))), np.int64)
        return Passage(known, visible, boosts, pins[visible[pins]], range(clock.since, clock.until))

    def _filtered(self, corpus: Corpus, now: int, where: Filter) -> Passage:
        passage, carriage = self.passage(corpus, now), self._carriage
        known, clock = passage.known, _Clock(now, passage.holds)
        if where.feeds is not None:
            reached, kept = carriage.read_with(where.feeds, corpus), corpus.catalog.docs_of(where.kept)
            reached[kept[kept >= 0]] = True
            known = known & reached
        visible = passage.visible & known & labelled(corpus, where, slice(None))
        if where.max_age:
            visible &= ~clock.passed(corpus.catalog.published.array * SECOND + int(where.max_age * HOUR))
        pinned = passage.pinned[visible[passage.pinned]]
        return Passage(known, visible, passage.boosts, pinned, range(clock.since, clock.until))

    def _matches(self, corpus: Corpus, clock: "_Clock") -> list[tuple[Rule, Array]]:
        rules = list(self.rules.values())
        named = corpus.catalog.docs_of([rule.article for rule in rules]) if rules else np.zeros(0, np.int32)
        matches = []
        for i, rule in enumerate(rules):
            docs = named[i : i + (named[i] >= 0)] if rule.article else np.arange(len(corpus))
            if rule.source or rule.category or rule.language:
                wanted = Filter(*[(value,) if value else () for value in (rule.source, rule.category, rule.language)])  # type: ignore[arg-type]
                docs = docs[labelled(corpus, wanted, docs)]
            if rule.older_than:
                docs = docs[clock.passed(corpus.catalog.published.array[docs] * SECOND + int(rule.older_than * HOUR))]
            matches.append((rule, docs))
        return matches


class _Clock:
    """Compares times with now, and notes for how long its answers stay the same."""

    def __init__(self, now: int, holds: range = range(ALWAYS, NEVER)) -> None:
        self.now, self.since, self.until = now, holds.start, holds.stop

    def passed(self, times: Array) -> Array:
        past = times <= self.now
        self.since = int(times.max(initial=self.since, where=past))
        self.until = int(times.min(initial=self.until, where=~past))
        return past

    def reached(self, time: int) -> bool:
        return bool(self.passed(np.array([time]))[0])


def labelled(corpus: Corpus, where: Filter, docs: Array | slice) -> Array:
    """Which of these docs have a source, a category and a language that the filter lists."""
    catalog = corpus.catalog
    matching = np.ones(len(catalog.source.array[docs]), bool)
    values: Sequence[str]
    for names, column, values in (
        (catalog.sources, catalog.source, where.sources),
        (catalog.categories, catalog.category, where.categories),
        (corpus.lexicon.languages, corpus.texts.language, [language_code(given) for given in where.languages]),
    ):
        if values:
            matching &= np.isin(column.array[docs], names.find_all(values))
    return matching
