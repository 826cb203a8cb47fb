"""Which language a text is in."""

import re
from functools import cache, lru_cache

import pycld2

SAMPLE = 300  # characters
_ALIASES = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no"}


@lru_cache(maxsize=1024)
def language_code(given: str) -> str:
    """The ISO 639-1 code for "en-GB", "EN", "pt_BR" or "English"; empty if it names no language that we know."""
    return _codes().get(re.split("[-_ ]", given.lower())[0], "")


def detect_language(title: str, text: str) -> str:
    """Empty where the text is too short or too mixed to tell."""
    sample = f"{title[:SAMPLE]} {text[:SAMPLE]}".replace("\n", " ")
    if not sample.isprintable():  # CLD2 refuses control characters
        sample = "".join(character if character.isprintable() else " " for character in sample)
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    return language_code(guesses[0][1]) if reliable else ""


@cache
def _codes() -> dict[str, str]:
    codes = dict(_ALIASES)
    for name, code in pycld2.LANGUAGES:
        if len(code) == 2 and code not in ("un", "xx"):
            codes[name.lower()] = codes[code] = _ALIASES.get(code, code)
    return codes
