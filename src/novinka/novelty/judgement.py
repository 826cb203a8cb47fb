"""What one doc adds to what is known."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from novinka.corpus import TITLE, Texts
from novinka.model import Novelty, Verdict
from novinka.novelty.compare import CHANGED, TOLD, Comparison
from novinka.novelty.furniture import dateline_length, is_furniture

HALF_NOVEL = 2.0  # the expected number of unknown facts that scores 0.5
OPENING = 4  # sentences, the title included, that may carry a dateline
FADE = 0.08  # news puts what matters first: each sentence further down is worth this much less


class Judgement:
    """Sentences are decoded only when asked for, since a list of picks shows few of them."""

    def __init__(
        self, texts: Texts, doc: int, comparison: Comparison, *, same_story: bool, revises: bool, may_fold: bool
    ) -> None:
        self.doc = doc
        self.revises = revises  # an article that was read, as it stood earlier
        self._texts, self._sentences = texts, texts.sentences(doc)
        self._status: list[int] = comparison.status.tolist()
        self._facts = comparison.facts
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
        return CHANGED in self._status and any(self._status[i] == CHANGED for i in self._new())

    @property
    def score(self) -> float:
        """From 0, for a copy, towards 1. It grows with the expected number of unknown facts."""
        facts = sum(self._facts[i] for i in np.flatnonzero(self._facts).tolist() if self._text(i))
        return float(facts / (facts + HALF_NOVEL))

    def novelty(self) -> Novelty:
        return Novelty(self.score, self.verdict, self.new_sentences())

    def new_sentences(self) -> list[str]:
        """In the article's order. The headline is among them only if it changed, or nothing else is new."""
        new = list(self._new())
        return [self._text(i) for i in new if len(new) == 1 or self._status[i] == CHANGED or not self._is_title(i)]

    def highlights(self, count: int) -> list[str]:
        """The new sentences most worth quoting, in the article's order."""
        best = sorted(islice(self.quotable(), count))
        return [self._text(s - self._sentences.start) for s in best] or self.new_sentences()[:count]

    def quotable(self) -> Iterator[int]:
        """The numbers of the new sentences that can stand alone: changes first, then the most telling."""
        worth = self._facts / (1 + FADE * np.arange(len(self._facts)))
        for i in sorted((-worth).argsort(kind="stable").tolist(), key=lambda i: self._status[i] != CHANGED):
            if self._status[i] == CHANGED or (self._status[i] and not self._is_title(i)):
                text = self._text(i)
                if text and (self._status[i] == CHANGED or _is_statement(text)):
                    yield self._sentences[i]

    def is_change(self, sentence: int) -> bool:
        return self._status[sentence - self._sentences.start] == CHANGED

    def _new(self) -> Iterator[int]:
        return (i for i, status in enumerate(self._status) if status != TOLD and self._text(i))

    def _is_title(self, i: int) -> bool:
        return i == 0 and bool(self._texts.flags.array[self._sentences.start] & TITLE)

    def _text(self, i: int) -> str:
        """The news in the doc's sentence i: none in a byline, and what follows a dateline."""
        if i not in self._news:
            text = self._texts.sentence(self._sentences[i])
            if not self._is_title(i):
                text = "" if is_furniture(text) else text[dateline_length(text) if i < OPENING else 0 :]
            self._news[i] = text
        return self._news[i]


def _is_statement(text: str) -> bool:
    """As against a heading, a caption or a table's cell."""
    return len(text.encode()) >= 30 and (not text[-1].isalnum() or len(text) >= 120) and text[-1] not in ":?"
