"""Words, terms, sentences and languages."""

from novinka.text.languages import detect_language, language_code
from novinka.text.lexicon import Analysis, Lexicon, find_words, terms_of, words_of
from novinka.text.words import (
    ABBREVIATION,
    CAPITALISED,
    LOWER_CASE,
    NEGATION,
    NUMBER,
    STOP,
    SYMBOL,
    term_of,
    without_accents,
)

__all__ = [
    "ABBREVIATION",
    "CAPITALISED",
    "LOWER_CASE",
    "NEGATION",
    "NUMBER",
    "STOP",
    "SYMBOL",
    "Analysis",
    "Lexicon",
    "detect_language",
    "find_words",
    "language_code",
    "term_of",
    "terms_of",
    "without_accents",
    "words_of",
]
