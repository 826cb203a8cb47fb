"""Words, terms, sentences and languages."""

from novinka.text.languages import detect_language, language_code
from novinka.text.lexicon import Analysis, Lexicon, terms_of
from novinka.text.words import ABBREVIATION, CAPITALISED, LOWER_CASE, NEGATION, NUMBER, STOP

__all__ = [
    "ABBREVIATION",
    "CAPITALISED",
    "LOWER_CASE",
    "NEGATION",
    "NUMBER",
    "STOP",
    "Analysis",
    "Lexicon",
    "detect_language",
    "language_code",
    "terms_of",
]
