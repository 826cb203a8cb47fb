"""The stretch of an article that best shows why it was found, with the matches marked."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from novinka.arrays import packed
from novinka.corpus import TITLE
from novinka.model.search import Highlighted
from novinka.search.query import Query
from novinka.search.words import Word
from novinka.text import SYMBOL, find_words
from novinka.text.wordlists import SYMBOLS

WIDTH = 36  # words
LEAD_IN = 12  # words before a match, if its sentence starts further back
LONGEST_GAP = 40  # characters kept between two words, and of one word


class _Match(NamedTuple):
    start: int  # in the doc's words
    stop: int
    phrase: int


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._corpus = query.collection.corpus
        self._phrases: list[list[Word]] = [query.words_of(phrase) for phrase in dict.fromkeys(query.phrases)]
        if 1 < len(query.free_text) <= WIDTH:  # where it stands as typed it is marked whole, stop words too
            self._phrases.append(query.free_text)
        self._worth = [sum(word.idf if word.is_content else 0.01 for word in words) for words in self._phrases]
        self._by_first: dict[int, dict[int, list[tuple[int, list[set[int]]]]]] = {}

    def of(self, doc: int) -> tuple[Highlighted, Highlighted]:
        """The title, and the snippet. With no match in the text, that is its beginning."""
        texts = self._corpus.texts
        sentences = texts.sentences(doc)
        edges = texts.sentence_words.array[sentences.start : sentences.stop + 1]
        lexicon, words = self._corpus.lexicon, texts.words.array[edges[0] : edges[-1]]
        searched = np.flatnonzero(lexicon.flags.array.take(words) & SYMBOL == 0)
        terms, edges = lexicon.term_of.array.take(words[searched]).tolist(), searched.searchsorted(edges - edges[0])
        body = int(edges[1]) if sentences and texts.flags.array[sentences.start] & TITLE else 0
        language = int(texts.language.array[doc])
        title = texts.title(doc)
        headline = Highlighted(title, _marks(_spans(title), self._matches(terms, 0, body, language), 0))
        if body == len(terms):
            return headline, Highlighted("", [])

        matches = self._matches(terms, body, len(terms), language)
        anchor = self._anchor(matches) if matches else body
        first = int(edges.searchsorted(anchor, "right")) - 1
        start = int(edges[first]) if anchor - edges[first] <= 2 * LEAD_IN else anchor - LEAD_IN
        stop = min(start + WIDTH, len(terms))
        last = int(edges.searchsorted(stop - 1, "right")) - 1
        quoted = texts.data.array[texts.starts.array[sentences[first]] : texts.stops.array[sentences[last]]]
        text = " ".join(quoted.tobytes().decode().split())
        spans = _spans(text)[start - edges[first] : stop - edges[first]]
        opening = "… " if start > edges[first] else ""
        cut_from = spans[0][0] if opening else 0
        cut_at = len(text) if stop == edges[last + 1] else spans[-1][1]
        cut_at = min(cut_at, cut_from + WIDTH * LONGEST_GAP)
        shift = len(opening) - cut_from
        marks = [(a + shift, b + shift) for a, b in _marks(spans, matches, start) if b <= cut_at]
        return headline, Highlighted(opening + text[cut_from:cut_at] + " …" * (cut_at < len(text)), marks)

    def _matches(self, terms: list[int], start: int, stop: int, language: int) -> list[_Match]:
        if language not in self._by_first:
            self._by_first[language] = defaultdict(list)
            for number, (first, *rest) in enumerate(self._phrases):
                for term in first.stands_for(language):
                    self._by_first[language][term].append((number, [word.stands_for(language) for word in rest]))
        by_first = self._by_first[language]
        return [
            _Match(at, at + 1 + len(rest), number)
            for at in range(start, stop)
            if terms[at] in by_first
            for number, rest in by_first[terms[at]]
            if at + len(rest) < stop and all(terms[i] in allowed for i, allowed in enumerate(rest, at + 1))
        ]

    def _anchor(self, matches: list[_Match]) -> int:
        """The first match that has the most of the query close behind it."""

        def worth(i: int) -> float:
            near = {match.phrase for match in matches[i : i + WIDTH] if match.start < matches[i].start + LEAD_IN}
            return sum(self._worth[phrase] for phrase in sorted(near))

        return matches[max(range(len(matches)), key=worth)].start


def _spans(text: str) -> list[tuple[int, int]]:
    """Each word's start and stop, in characters. To a search, a sign or a unit is no word."""
    buffer, bounds = packed([text])
    starts, stops, _ = find_words(buffer, bounds.reshape(1, 2))
    before = np.append(0, (buffer & 0xC0 != 0x80).cumsum())  # characters before each byte
    spans = zip(before[starts].tolist(), before[stops].tolist(), strict=True)
    return [(start, stop) for start, stop in spans if text[start] not in SYMBOLS]


def _marks(spans: list[tuple[int, int]], matches: list[_Match], first: int) -> list[tuple[int, int]]:
    """`spans` are those of the words from `first` on. Marks that overlap or touch are joined."""
    marks: list[tuple[int, int]] = []
    for match in matches:
        if covered := spans[max(match.start - first, 0) : max(match.stop - first, 0)]:
            start, stop = covered[0][0], covered[-1][1]
            if marks and start <= marks[-1][1]:
                start, stop = marks[-1][0], max(stop, marks.pop()[1])
            marks.append((start, stop))
    return marks
