"""The one analysis of text: bytes in, numbered words and sentences out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from novinka.arrays import Array, Column, Columns, Names, packed
from novinka.text import scanner, wordlists
from novinka.text.unspaced import split_runs
from novinka.text.words import describe


class Analysis(NamedTuple):
    words: Array  # every word's number, in order
    sentence_words: Array  # each sentence's first place in `words`
    sentence_starts: Array  # and its bytes
    sentence_stops: Array
    field_sentences: Array  # each field's first sentence, and the total


class Lexicon(Columns):
    """Every distinct word as written (per language), with its flags and its term. Terms are shared by languages."""

    def __init__(self) -> None:
        self.languages = Names()
        self.words = Names()
        self.terms = Names()
        self.term_of = Column(np.int32)
        self.flags = Column(np.uint8)

    def analyse(self, buffer: Array, fields: Array, languages: Sequence[str], whole: Array) -> Analysis:
        """Scan fields, given as (start, stop) rows into a padded buffer. A `whole` field, a title, is one sentence."""
        starts, stops, firsts = find_words(buffer, fields)
        tags = np.repeat(self.languages.add_all(languages).astype(np.uint16), np.diff(firsts))
        words = self.words.number_spans(buffer, starts, stops, tags, add=True)
        self._describe_new_words()
        ordinals = np.array([language in wordlists.ORDINAL_FULL_STOP for language in languages], bool)
        flags, kinds = self.flags.array.take(words), scanner.character_kinds()
        sentences = scanner.find_sentences(buffer, fields, kinds, starts, stops, firsts, flags, whole, ordinals)
        return Analysis(words, *sentences)

    def _describe_new_words(self) -> None:
        first = len(self.flags)
        words, tags = np.array(self.words.since(first), object), self.words.tags.array[first:]
        terms, flags = np.empty(len(words), object), self.flags.grow(len(words))
        # ASCII words go by themselves, since Unicode normalisation then has nothing to do.
        groups = 2 * tags.astype(np.int64) + np.fromiter(map(str.isascii, words), bool, len(words))
        for group in set(groups.tolist()):
            among = groups == group
            terms[among], flags[among] = describe(words[among].tolist(), self.languages[group // 2])
        self.term_of.extend(self.terms.add_all(terms.tolist()))


def terms_of(text: str, language: str) -> tuple[list[str], Array]:
    """The term and the flags of each word of a text that is not to be stored, such as a query."""
    words = words_of(text)
    return describe(words, language) if words else ([], np.zeros(0, np.uint8))


def words_of(text: str) -> list[str]:
    """The words of a text, as written."""
    buffer, bounds = packed([text])
    starts, stops, _ = find_words(buffer, bounds.reshape(1, 2))
    raw = buffer.tobytes()
    return [raw[start:stop].decode() for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]


def find_words(buffer: Array, fields: Array) -> tuple[Array, Array, Array]:
    starts, stops, firsts, runs = scanner.find_words(buffer, fields, scanner.character_kinds())
    return split_runs(buffer, starts, stops, firsts, runs) if len(runs) else (starts, stops, firsts)
