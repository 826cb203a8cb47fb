"""What a word as written stands for: its term, and its flags. Worked out once for each distinct word."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import repeat

import numpy as np
import Stemmer

from novinka.arrays import Array
from novinka.text import wordlists

STOP, NUMBER, CAPITALISED, LOWER_CASE, NEGATION, ABBREVIATION, SYMBOL = (1 << bit for bit in range(7))

MAX_STEMMED = 64  # longer "words" are hashes and the like, on which a stemmer can be slow
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\ufe0f]")
_ACCENTS = re.compile("[\u0300-\u036f]+")
_STROKED = (("ł", "l"), ("ø", "o"), ("đ", "d"), ("ı", "i"), ("ß", "ss"), ("ς", "σ"), ("œ", "oe"), ("æ", "ae"))
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_INITIALS = re.compile(r"\.(?<=\D\.)")
_ELIDED = re.compile(r"^(?:[cdjlmnst]|qu|un|[dn]ell|[ds][au]ll|all)'", re.MULTILINE)


def describe(words: list[str], language: str) -> tuple[list[str], Array]:
    """The words' terms (stems in lower case, without accents) and flags."""
    written, terms = _stems(words, language)
    flags = np.fromiter(map(_listed_flags(language).get, written, repeat(0)), np.uint8, len(words))
    initials = np.array(words, "U1")
    digit = np.strings.isnumeric(initials) & ~np.strings.isalpha(initials)
    upper, lower = np.strings.isupper(initials), np.strings.islower(initials)
    shortened = np.fromiter((len(word) == 1 or "." in word for word in words), bool, len(words)) & (upper | lower)
    flags[digit] = NUMBER
    flags[upper] |= CAPITALISED
    flags[lower] |= LOWER_CASE
    flags[shortened] |= ABBREVIATION
    for i in np.flatnonzero(flags & (STOP | NUMBER) * ~digit).tolist():
        if words[i] in wordlists.NOT_STOP_WORDS:
            flags[i] &= ~np.uint8(STOP)
        terms[i] = wordlists.NUMBER_WORDS.get(language, {}).get(written[i], terms[i])
    return terms, flags


def term_of(word: str, language: str) -> tuple[str, bool]:
    """One word's term, and whether it is a stop word in lower case. For a query, which needs no other flag."""
    (written,), (term,) = _stems([word], language)
    is_stop = bool(_listed_flags(language).get(written, 0) & STOP) and not written[:1].isdigit()
    return wordlists.NUMBER_WORDS.get(language, {}).get(written, term), is_stop


def _stems(words: list[str], language: str) -> tuple[list[str], list[str]]:
    """The words in lower case, and their stems without accents."""
    # One long string, so that each step is one call however many words there are.
    lines = "\n".join(words)
    if not lines.isascii():
        lines = _INVISIBLE.sub("", unicodedata.normalize("NFKC", lines))
        lines = lines.replace("’", "'").replace("−", "-").replace("–", "-")
    lines = lines.lower()
    if language in wordlists.ELIDING:
        lines = _ELIDED.sub("", lines)
    written = lines.split("\n")
    if language in wordlists.DECIMAL_POINT and "," in lines:
        lines = _THOUSANDS.sub("", lines)
    plain = (_INITIALS.sub("", lines) if "." in lines else lines).split("\n")
    stems = _stemmer(language)([word[:MAX_STEMMED] for word in plain] if max(map(len, plain)) > MAX_STEMMED else plain)
    return written, without_accents("\n".join(stems)).split("\n")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    for letter, plain in _STROKED:
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """A new one for each use, since they are cheap to make and not safe to share between threads."""
    if language == "sk":  # Snowball has no Slovak stemmer, and its Czech one fails on Slovak
        import simplemma

        return lambda words: [simplemma.lemmatize(word, "sk").lower() if word else word for word in words]
    try:
        return Stemmer.Stemmer(wordlists.STEMMED_AS.get(language, language), 0).stemWords  # type: ignore[no-any-return]
    except (KeyError, UnicodeError):
        return list


@cache
def _listed_flags(language: str) -> dict[str, int]:
    flags: dict[str, int] = {}
    for flag, words in (
        (STOP, wordlists.stop_words(language)),
        (NUMBER, wordlists.NUMBER_WORDS.get(language, {})),
        (NEGATION, wordlists.NEGATIONS.get(language, "").split()),
        (SYMBOL | STOP | NUMBER, wordlists.UNITS),
        (SYMBOL | STOP | NEGATION, "-"),
        (ABBREVIATION, wordlists.ABBREVIATIONS.get(language, "").split() + wordlists.ABBREVIATIONS[""].split()),
    ):
        for word in words:
            flags[word] = flags.get(word, 0) | flag
    return flags
