"""What one doc adds to what is known."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from novinka.corpus import TITLE, Texts
from novinka.model import Novelty, Verdict
from novinka.novelty.compare import CHANGED, REWORDED, TOLD, Comparison
from novinka.novelty.furniture import dateline_length, is_furniture
from novinka.novelty.quoting import is_heading, is_statement, leans_back

HALF_NOVEL = 2.0  # the expected number of unknown facts that scores 0.5
OPENING = 4  # sentences, the title included, that may carry a dateline
MOST_CHANGES = 8  # among the highlights
FADE = 0.12  # news puts what matters first: each sentence further down is worth this much less


class Finding(NamedTuple):
    """A new sentence."""

    sentence: int  # its number in the corpus
    doc: int
    place: int  # in the doc
    facts: float  # how many unknown facts to expect in it
    changes: bool  # a figure, name or negation in a known sentence
    revises: bool  # an article that was read


class Judgement:
    """Sentences are decoded only when asked for, since a list of picks shows few of them."""

    def __init__(
        self, texts: Texts, doc: int, comparison: Comparison, *, same_story: bool, revises: bool, may_fold: bool
    ) -> None:
        self.doc = doc
        self.revises = revises  # an article that was read, as it stood earlier
        self._texts, self._sentences = texts, texts.sentences(doc)[: len(comparison.status)]
        self._status: list[int] = comparison.status.tolist()
        self._facts: list[float] = comparison.facts.tolist()
        self._same_story, self._may_fold = same_story, may_fold
        self._news: dict[int, str] = {}

    @cached_property
    def verdict(self) -> Verdict:
        if not self._same_story:
            return "new"
        return "repeat" if self._may_fold and next(self._new(), None) is None else "update"

    @cached_property
    def changes(self) -> bool:
        """Whether it gives another figure, name or negation than a known sentence did."""
        return next(self._changed(), None) is not None

    @property
    def only_rewords(self) -> bool:
        """Whether all that keeps it from being a repeat is a word replaced here and there."""
        return REWORDED in self._status and all(self._status[i] == REWORDED for i in self._new())

    @property
    def score(self) -> float:
        """From 0, for a copy, towards 1. It grows with the expected number of unknown facts."""
        facts = sum(facts for i, facts in enumerate(self._facts) if facts and self._text(i))
        return facts / (facts + HALF_NOVEL)

    def novelty(self) -> Novelty:
        return Novelty(self.score, self.verdict, self.new_sentences())

    def new_sentences(self) -> list[str]:
        """In the article's order. The headline is among them only if it changed, or nothing else is new."""
        new = list(self._new())
        return [self._text(i) for i in new if len(new) == 1 or self._status[i] == CHANGED or not self._is_title(i)]

    def highlights(self, count: int) -> list[str]:
        """The new sentences most worth quoting, in the article's order. Changes may exceed the count."""
        best = sorted(islice(self._quotable(), max(count, min(self._status.count(CHANGED), MOST_CHANGES))))
        return [self._text(i) for i in best] or self.new_sentences()[:count]

    def findings(self, count: int) -> list[Finding]:
        """The same sentences, for a caller that chooses among several docs'."""
        return [
            Finding(self._sentences[i], self.doc, i, self._facts[i], self._status[i] == CHANGED, self.revises)
            for i in islice(self._quotable(), count)
        ]

    def _quotable(self) -> Iterator[int]:
        """The new sentences that can stand alone: changes first, then the most telling."""
        status, weaker = self._status, []
        yield from self._changed()
        for i in sorted(
            range(len(status)), key=[facts / (-1 - FADE * i) for i, facts in enumerate(self._facts)].__getitem__
        ):
            if TOLD < status[i] < CHANGED and not self._is_title(i) and is_statement(text := self._text(i)):
                if is_heading(text) or leans_back(text):
                    weaker.append(i)
                else:
                    yield i
        yield from weaker

    def _changed(self) -> Iterator[int]:
        if CHANGED in self._status:
            yield from (i for i, status in enumerate(self._status) if status == CHANGED and self._text(i))

    def _new(self) -> Iterator[int]:
        return (i for i, status in enumerate(self._status) if status != TOLD and self._text(i))

    def _is_title(self, i: int) -> bool:
        return i == 0 and bool(self._texts.flags.array.item(self._sentences.start) & TITLE)

    def _text(self, i: int) -> str:
        """The news in the doc's sentence i: none in a byline, and what follows a dateline."""
        if i not in self._news:
            text = self._texts.sentence(self._sentences[i])
            if not self._is_title(i):
                text = "" if is_furniture(text) else text[dateline_length(text) if i < OPENING else 0 :]
            self._news[i] = text
        return self._news[i]
