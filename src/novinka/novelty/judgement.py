"""What one doc adds to what is known."""

from typing import NamedTuple

from novinka.corpus import Texts
from novinka.model import Novelty, Verdict
from novinka.novelty.compare import CHANGED, REWORDED, Comparison
from novinka.novelty.quoting import DEPENDENT, FRAGMENT, FURNITURE, GRADES, STANDALONE, appraise

HALF_NOVEL = 2.0  # the expected number of unknown facts that scores 0.5
MOST_CHANGES = 8  # among the highlights


class Finding(NamedTuple):
    """A new sentence."""

    sentence: int  # its number in the corpus
    doc: int
    place: int  # in the doc
    facts: float  # how many unknown facts to expect in it
    changes: bool  # a figure, name or negation in a known sentence
    revises: bool  # an article that was read


class Judgement:
    """Sentences go by their place in the doc. They are decoded only when needed, since a list shows few of them."""

    __slots__ = "_found", "_notes", "_texts", "doc", "revises", "verdict"

    def __init__(
        self, texts: Texts, doc: int, found: Comparison, same_story: bool, revises: bool, may_fold: bool
    ) -> None:
        self.doc = doc
        self.revises = revises  # an article that was read, as it stood earlier
        self._texts, self._notes, self._found = texts, texts.notes(), found
        self.verdict: Verdict = "new"
        if same_story:
            self.verdict = "repeat" if may_fold and not any(map(self._is_news, found.new)) else "update"

    @property
    def changes(self) -> bool:
        """Whether it gives another figure, name or negation than a known sentence did."""
        status = self._found.status
        return CHANGED in status and any(self._is_news(i) for i in self._found.new if status[i] == CHANGED)

    @property
    def only_rewords(self) -> bool:
        """Whether all that keeps it from being a repeat is a word replaced here and there."""
        status = self._found.status
        return REWORDED in status and all(status[i] == REWORDED or not self._is_news(i) for i in self._found.new)

    @property
    def score(self) -> float:
        """From 0, for a copy, towards 1. It grows with the expected number of unknown facts."""
        facts = sum(facts for i, facts in enumerate(self._found.facts.tolist()) if facts and self._is_news(i))
        return facts / (facts + HALF_NOVEL)

    def novelty(self) -> Novelty:
        return Novelty(self.score, self.verdict, self.new_sentences())

    def new_sentences(self) -> list[str]:
        """In the article's order. The headline is among them only if it changed, or nothing else is new."""
        new, found = sorted(filter(self._is_news, self._found.new)), self._found
        return [self._text(i) for i in new if len(new) == 1 or found.status[i] == CHANGED or i != found.title]

    def highlights(self, count: int) -> list[str]:
        """The new sentences most worth quoting, the best first. Changes may exceed the count."""
        best = self._quotable(max(count, min(self._found.status.count(CHANGED), MOST_CHANGES)))
        if self._found.title < 0:  # with no headline to say what the news is, the article's own order says it best
            best.sort()
        return [self._text(i) for i in best] or self.new_sentences()[:count]

    def findings(self, count: int) -> list[Finding]:
        """The same sentences, for a caller that chooses among several docs'."""
        found = self._found
        return [
            Finding(found.first + i, self.doc, i, found.facts.item(i), found.status[i] == CHANGED, self.revises)
            for i in self._quotable(count)
        ]

    def _quotable(self, count: int) -> list[int]:
        """Changes, then statements that can stand alone, then other statements."""
        best: list[int] = []
        found, weaker = self._found, []
        for i in found.new:
            if len(best) == count:
                return best
            grade = self._note(i) % GRADES
            if grade == STANDALONE or (found.status[i] == CHANGED and grade != FURNITURE):
                best.append(i)
            elif grade == DEPENDENT:
                weaker.append(i)
        return (best + weaker)[:count]

    def _is_news(self, i: int) -> bool:
        return self._note(i) != FURNITURE

    def _text(self, i: int) -> str:
        """Less any dateline."""
        return self._texts.sentence(self._found.first + i)[self._note(i) // GRADES :]

    def _note(self, i: int) -> int:
        """Appraising is slow, and the same articles are on offer again and again."""
        number = self._found.first + i
        if not (note := self._notes[number]):
            note = FRAGMENT if i == self._found.title else appraise(self._texts.sentence(number), i)
            self._notes[number] = note
        return note
