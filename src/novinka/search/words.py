"""A query's words, read in every language that the store holds."""

import math
import struct
from collections.abc import Container
from itertools import chain

import numpy as np
from msgspec import Struct

from novinka.arrays import Column, Columns, Names
from novinka.corpus import Corpus
from novinka.search.compounds import Compounds
from novinka.text import STOP, term_of, without_accents, words_of
from novinka.text.wordlists import NOT_STOP_WORDS, SYMBOLS

LAST_BIT = 62  # languages are bits of a number; those from this one on share a bit
EVERY_LANGUAGE = -1
TWO_FACED = 0.005  # a stop word that this share of the docs have indexed is a word of another language too
KEPT = 50_000  # pieces of queries
_PUNCTUATION = ".,:;?!()'\"‘’“”"

# Stop words that are indexed when written in capitals, such as WHO. A query's case cannot be trusted to tell.
_SOMETIMES_NAMES = frozenset(word.lower() for word in NOT_STOP_WORDS)

# A term to be scored, in the docs of some languages.
ENTRY = np.dtype([("term", np.int32), ("weight", np.float32), ("languages", np.int64)])
_pack = struct.Struct("=ifq").pack


class Word(Struct, eq=False):
    text: str  # in lower case
    terms: dict[int, int]  # each known term that it can stand for -> the languages in which it does
    frequency: int  # how many docs have it in the index
    idf: float  # BM25's
    is_indexed: bool  # in every language, so that the postings list all its uses
    is_content: bool  # mostly no stop word
    is_ranked: bool  # a content word, or one that may be a name
    packed: bytes = b""  # its entries with the weight `idf`; none unless it is ranked and some doc has it
    stopping: Container[int] = ()  # with `as_content`: the languages in which it is a stop word
    as_content: "Word | None" = None  # the same in the other languages alone, if it is much used in those

    def stands_for(self, language: int) -> set[int]:
        return {term for term, languages in self.terms.items() if languages & _bit(language)}

    def entries(self, weight: float) -> list[tuple[int, float, int]]:
        return [(term, weight, languages) for term, languages in self.terms.items()]


class Usage(Columns):
    """What a query's words must be looked up in, besides the lexicon."""

    def __init__(self) -> None:
        # The stored words that have accents, by their plain spelling: a stemmer does not know them without.
        self.spellings = Names()
        self.newest = Column(np.int32, fill=-1, mutable=True)  # per spelling: the last of its chain
        self.words, self.earlier = Column(np.int32), Column(np.int32)
        self.seen = Column(np.int64, [0], mutable=True)
        self.language_sizes = Column(np.int64, mutable=True)  # in docs

    def add(self, corpus: Corpus, first_doc: int) -> None:
        lexicon, first = corpus.lexicon, int(self.seen.array[0])
        words = enumerate(lexicon.words.since(first), first)
        lowered = {number: word.lower() for number, word in words if not word.isascii()}
        found = {number: plain for number, word in lowered.items() if (plain := without_accents(word)) != word}
        spellings = self.spellings.add_all(list(found.values())).tolist()
        self.newest.pad(len(self.spellings))
        for place, spelling in enumerate(spellings, len(self.words)):
            self.earlier.append(self.newest.array[spelling])
            self.newest.array[spelling] = place
        self.words.extend(list(found))
        self.seen.array[0] = len(lexicon.words)
        self.language_sizes.pad(len(lexicon.languages))
        np.add.at(self.language_sizes.array, corpus.texts.language.array[first_doc:], 1)

    def accented(self, plain: str) -> list[int]:
        """The stored words that are spelled so but for their accents, oldest first."""
        if (spelling := self.spellings.find(plain)) < 0:
            return []
        words, place = [], self.newest.array.item(spelling)
        while place >= 0:
            words.append(self.words.array.item(place))
            place = self.earlier.array.item(place)
        return words[::-1]


class Dictionary:
    """Reads each piece of a query, from space to space, once. It holds until a doc arrives."""

    def __init__(self, corpus: Corpus, usage: Usage) -> None:
        self._corpus, self._usage = corpus, usage
        self._languages = [
            (number, code, _bit(number)) for number, code in enumerate(corpus.lexicon.languages.since(0))
        ]
        self._all = sum({bit for _, _, bit in self._languages})
        self._population, self._compounds = corpus.vectors.population, Compounds(corpus.lexicon.terms)
        self._words: dict[str, tuple[Word, ...]] = {}
        self._packed: dict[str, bytes] = {}  # not for a piece whose entries depend on the rest of the query
        self._padding: set[str] = set()  # the pieces with no content word

    def words(self, text: str) -> list[Word]:
        if len(self._words) > KEPT:
            self._forget()
        return [word for piece in text.lower().split() for word in self._read(piece)]

    def packed(self, text: str) -> bytearray:
        """The entries of free text; none unless it has a content word, and none if its language must be guessed."""
        if len(self._words) > KEPT:
            self._forget()
        pieces, packed = text.lower().split(), bytearray()
        for piece in pieces:
            if (entries := self._packed.get(piece)) is None:
                self._read(piece)
                if (entries := self._packed.get(piece)) is None:
                    return bytearray()
            packed += entries
        return bytearray() if self._padding.issuperset(pieces) else packed

    def _forget(self) -> None:
        for kept in (self._words, self._packed, self._padding):
            kept.clear()

    def _read(self, piece: str) -> tuple[Word, ...]:
        if (words := self._words.get(piece)) is not None:
            return words
        bare = piece.strip(_PUNCTUATION)
        parts = [bare] if bare.isascii() and bare.isalnum() else [w for w in words_of(bare) if w not in SYMBOLS]
        words = (self._word(piece),) if parts == [piece] else tuple(chain(*map(self._read, parts)))
        packed, has_content, is_settled = b"", False, True
        for word in words:
            packed += word.packed
            has_content |= word.is_content
            is_settled &= word.as_content is None
        self._words[piece] = words
        if is_settled:
            self._packed[piece] = packed
        if not has_content:
            self._padding.add(piece)
        return words

    def _word(self, text: str) -> Word:
        plain = without_accents(text)
        terms: dict[int, int] = {}
        frequency, stopping = 0, set()
        for term, language, is_stop in self._readings(text, plain):
            if is_stop:
                stopping.add(language)
            if term >= 0:
                bits = terms.get(term, 0) | self._languages[language][2]
                terms[term] = EVERY_LANGUAGE if bits == self._all else bits
                frequency = max(frequency, self._corpus.vectors.frequency.array.item(term))
        # "Die" is a content word if more docs have it indexed than there are docs in German.
        stopped = sum(map(self._usage.language_sizes.array.item, stopping)) if stopping else 0
        is_content = not stopping or stopped < frequency
        is_ranked = is_content or plain in _SOMETIMES_NAMES
        word = Word(text, terms, frequency, bm25_idf(frequency, self._population), not stopping, is_content, is_ranked)
        # Its term may also be another word's, as "will" is of "willing"; so it takes docs in other languages too.
        if not is_ranked and min(frequency, len(self._corpus) - stopped) > TWO_FACED * self._population:
            others = self._all & ~sum({_bit(language) for language in stopping})
            elsewhere = {term: bits & others for term, bits in terms.items() if bits & others}
            if elsewhere:
                word.stopping = stopping
                word.as_content = _with_entries(Word(text, elsewhere, frequency, word.idf, True, True, True))
        return _with_entries(word) if is_ranked and frequency else word

    def _readings(self, text: str, plain: str) -> list[tuple[int, int, bool]]:
        """(term or -1, language, whether a stop word), for every way to take the word."""
        lexicon, readings = self._corpus.lexicon, []
        numbers: dict[str, int] = {}
        for language, code, _ in self._languages:
            for spelling in (text,) if text == plain else (text, plain):
                term, is_stop = term_of(spelling, code)
                if term not in numbers:
                    numbers[term] = lexicon.terms.find(term)
                readings.append((numbers[term], language, is_stop))
        for word in self._usage.accented(plain):
            is_stop = bool(lexicon.flags.array[word] & STOP)
            readings.append((lexicon.term_of.array.item(word), lexicon.words.tags.array.item(word), is_stop))
        for compound in self._compounds.holding(plain):
            readings += [(compound, language, False) for language, _, _ in self._languages]
        return readings


def _with_entries(word: Word) -> Word:
    for term, languages in word.terms.items():
        word.packed += _pack(term, word.idf, languages)
    return word


def bm25_idf(frequency: int, population: int) -> float:
    return math.log1p((max(population - frequency, 0) + 0.5) / (frequency + 0.5))


def _bit(language: int) -> int:
    return 1 << min(language, LAST_BIT)
