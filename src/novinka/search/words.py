"""A query's words, read in every language that the store holds."""

import math
import struct
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
import xxhash
from msgspec import Struct

from novinka.arrays import Array, Column, Columns
from novinka.corpus import Corpus
from novinka.search.compounds import Compounds
from novinka.text import STOP, Lexicon, term_of, without_accents, words_of
from novinka.text.wordlists import NOT_STOP_WORDS, SYMBOLS

T = TypeVar("T")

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


class Accented(Columns):
    """The stored words that have accents, by their plain spelling: a stemmer does not know them without."""

    def __init__(self) -> None:
        self.words = Column(np.int32)
        self.spellings = Column(np.uint64)  # hashed
        self.seen = Column(np.int64, [0], mutable=True)

    def add(self, lexicon: Lexicon) -> None:
        first = int(self.seen.array[0])
        words = enumerate(lexicon.words.since(first), first)
        lowered = {number: word.lower() for number, word in words if not word.isascii()}
        found = {number: plain for number, word in lowered.items() if (plain := without_accents(word)) != word}
        self.words.extend(list(found))
        self.spellings.extend([xxhash.xxh3_64_intdigest(plain.encode()) for plain in found.values()])
        self.seen.array[0] = len(lexicon.words)

    def spelled(self, plain: str) -> list[int]:
        places = (self.spellings.array == np.uint64(xxhash.xxh3_64_intdigest(plain.encode()))).nonzero()[0]
        return self.words.array[places].tolist() if len(places) else []


class _TwoFacedError(Exception):
    """A piece has no entries of its own, since they depend on the rest of the query."""


class _Kept(dict[str, T]):
    def __init__(self, make: Callable[[str], T]) -> None:
        self._make = make

    def __missing__(self, key: str) -> T:
        if len(self) >= KEPT:
            self.clear()
        value = self[key] = self._make(key)
        return value


class Dictionary:
    """Reads each piece of a query, from space to space, once. It holds until a doc arrives."""

    def __init__(self, corpus: Corpus, accented: Accented) -> None:
        self._corpus, self._accented = corpus, accented
        self._languages = corpus.lexicon.languages.since(0)
        self._all = sum({_bit(language) for language in range(len(self._languages))})
        self._population, self._compounds = corpus.vectors.population, Compounds(corpus.lexicon.terms)
        self._words, self._packed = _Kept(self._split), _Kept(self._pack)
        self._has_content = _Kept(lambda piece: any(word.is_content for word in self._words[piece]))

    def words(self, text: str) -> list[Word]:
        return [word for piece in text.lower().split() for word in self._words[piece]]

    def packed(self, text: str) -> bytearray:
        """The entries of free text; none unless it has a content word, and none if its language must be guessed."""
        pieces = text.lower().split()
        try:
            packed = bytearray().join(map(self._packed.__getitem__, pieces))
        except _TwoFacedError:
            return bytearray()
        return packed if any(map(self._has_content.__getitem__, pieces)) else bytearray()

    def _pack(self, piece: str) -> bytes:
        words = self._words[piece]
        if any(word.as_content for word in words):
            raise _TwoFacedError
        return b"".join([word.packed for word in words])

    def _split(self, piece: str) -> tuple[Word, ...]:
        bare = piece.strip(_PUNCTUATION)
        words = [bare] if bare.isascii() and bare.isalnum() else [w for w in words_of(bare) if w not in SYMBOLS]
        return (self._word(piece),) if words == [piece] else tuple(chain(*map(self._words.__getitem__, words)))

    def _word(self, text: str) -> Word:
        plain = without_accents(text)
        terms: dict[int, int] = {}
        frequency, stopping = 0, set()
        for term, language, is_stop in self._readings(text, plain):
            if is_stop:
                stopping.add(language)
            if term >= 0:
                terms[term] = terms.get(term, 0) | _bit(language)
                frequency = max(frequency, self._corpus.vectors.frequency.array.item(term))
        # "Die" is a content word if more docs have it indexed than there are docs in German.
        stopped = sum(self._language_sizes[language] for language in stopping)
        is_content = not stopping or stopped < frequency
        is_ranked = is_content or plain in _SOMETIMES_NAMES
        terms = {term: EVERY_LANGUAGE if bits == self._all else bits for term, bits in terms.items()}
        word = Word(text, terms, frequency, bm25_idf(frequency, self._population), not stopping, is_content, is_ranked)
        # Its term may also be another word's, as "will" is of "willing"; so it takes docs in other languages too.
        if not is_ranked and min(frequency, len(self._corpus) - stopped) > TWO_FACED * self._population:
            others = self._all & ~sum({_bit(language) for language in stopping})
            elsewhere = {term: bits & others for term, bits in terms.items() if bits & others}
            if elsewhere:
                word.stopping = stopping
                word.as_content = _with_entries(Word(text, elsewhere, frequency, word.idf, True, True, True))
        return _with_entries(word) if is_ranked and frequency else word

    def _readings(self, text: str, plain: str) -> Iterator[tuple[int, int, bool]]:
        """(term or -1, language, whether a stop word), for every way to take the word."""
        lexicon = self._corpus.lexicon
        numbers: dict[str, int] = {}
        for language, code in enumerate(self._languages):
            for spelling in (text,) if text == plain else (text, plain):
                term, is_stop = term_of(spelling, code)
                if term not in numbers:
                    numbers[term] = lexicon.terms.find(term)
                yield numbers[term], language, is_stop
        for word in self._accented.spelled(plain):
            is_stop = bool(lexicon.flags.array[word] & STOP)
            yield lexicon.term_of.array.item(word), lexicon.words.tags.array.item(word), is_stop
        for compound in self._compounds.holding(plain):
            yield from ((compound, language, False) for language in range(len(self._languages)))

    @cached_property
    def _language_sizes(self) -> list[int]:
        sizes: Array = np.bincount(self._corpus.texts.language.array, minlength=len(self._languages))
        return list(sizes.tolist())


def _with_entries(word: Word) -> Word:
    word.packed = b"".join([_pack(*entry) for entry in word.entries(word.idf)])
    return word


def bm25_idf(frequency: int, population: int) -> float:
    return math.log1p((max(population - frequency, 0) + 0.5) / (frequency + 0.5))


def _bit(language: int) -> int:
    return 1 << min(language, LAST_BIT)
