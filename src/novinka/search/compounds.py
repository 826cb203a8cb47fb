"""Parts of the Chinese and Japanese words that the dictionary keeps whole, as 知事 is of 都知事."""

import re
from functools import cached_property

import numpy as np

from novinka.arrays import Names

_HAN, _KATAKANA = "[\u3005\u3400-\u9fff\U00020000-\U0003ffff]", "[\u30a1-\u30fc]"
# One character, or a few syllables, turn up in words that have nothing to do with them: インド in インドネシア.
_TELLING = re.compile(f"{_HAN}{{2,}}|{_KATAKANA}{{4,}}")
_SYLLABLES = re.compile(f"{_KATAKANA}{{2,3}}")


class Compounds:
    """Holds until a doc arrives."""

    def __init__(self, terms: Names) -> None:
        self._terms = terms

    def holding(self, word: str) -> list[int]:
        """The longer terms of which it is a part. A few syllables count only where the script changes around them."""
        if word.isascii():
            return []
        if _TELLING.fullmatch(word):
            return self._containing(word)
        if not _SYLLABLES.fullmatch(word):
            return []
        apart = re.compile(f"(?<!{_KATAKANA}){word}(?!{_KATAKANA})")
        return [term for term in self._containing(word) if apart.search(self._terms[term])]

    def _containing(self, word: str) -> list[int]:
        part, starts, at = word.encode(), [], -1
        while (at := self._data.find(part, at + 1)) >= 0:
            starts.append(at)
        # The terms lie end to end, so a match may run from one into the next.
        terms: list[int] = np.unique(self._terms.bounds.array.searchsorted(starts, "right") - 1).tolist()
        return [term for term in terms if word in self._terms[term] != word]

    @cached_property
    def _data(self) -> bytes:
        return self._terms.data.array.tobytes()
