"""Where words and sentences begin and end, found in UTF-8 bytes without making a string."""

import unicodedata
from functools import cache

import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.text.wordlists import DASHES, UNITS
from novinka.text.words import ABBREVIATION, CAPITALISED, LOWER_CASE, NUMBER, STOP

# Kinds of character. The first three make words; a mark only continues one.
LETTER, DIGIT, MARK, UNSPACED, APOSTROPHE, FULL_STOP, WIDE_STOP, CLOSER, SPACE, LINE_BREAK, OTHER, UNIT, DASH = range(
    13
)

# Thai and Lao, Myanmar, Khmer, kana, and the Han blocks: scripts with no spaces between words.
_UNSPACED_BLOCKS = ((0xE00, 0xF00), (0x1000, 0x10A0), (0x1780, 0x1800), (0x3005, 0x3100), (0x3400, 0xA000),
                    (0xF900, 0xFB00), (0xFF66, 0xFFA0))  # fmt: skip
_PLANE_2 = 0x20000


@cache
def character_kinds() -> Array:
    """The kind of each code point."""
    by_category = {"L": LETTER, "N": DIGIT, "M": MARK, "Z": SPACE}
    kinds = np.full(0x110000, OTHER, np.uint8)
    kinds[:_PLANE_2] = [
        by_category.get(name[0], OTHER) for name in map(unicodedata.category, map(chr, range(_PLANE_2)))
    ]
    kinds[_PLANE_2 : 2 * _PLANE_2] = UNSPACED
    for start, stop in _UNSPACED_BLOCKS:
        block = kinds[start:stop]
        block[(block == LETTER) | (block == MARK)] = UNSPACED
    for characters, kind in (
        ("\u00ad\u200c\u200d", MARK),
        ("'’", APOSTROPHE),
        (".!?…؟۔։።", FULL_STOP),
        ("。！？｡।॥။។", WIDE_STOP),  # these need no space after them
        ('")]“”‘»«›」』）】', CLOSER),
        ("\t\r\x0b\x0c\u200b\ufeff", SPACE),
        ("\n\x85\u2028\u2029", LINE_BREAK),
        (UNITS, UNIT),
        (DASHES, DASH),
    ):
        kinds[list(map(ord, characters))] = kind
    return kinds


@inline
def _character(buffer: Array, at: int, kinds: Array) -> tuple[int, int]:
    """The kind and the byte length of the character here."""
    at = np.uint64(at)  # type: ignore[assignment]  # unsigned, so that Numba adds no test for a negative index
    lead = np.int64(buffer[at])
    if lead < 0x80:
        return kinds[np.uint64(lead)], 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> size)
    for i in range(1, size):
        point = point << 6 | buffer[at + np.uint64(i)] & 0x3F
    return kinds[np.uint64(point)], size


@inline
def _joins(buffer: Array, start: int, at: int, after: int, end: int, kinds: Array) -> bool:
    """Does the word that began at `start` go on past the punctuation between `at` and `after`?"""
    if after >= end or buffer[after] == ord(" "):
        return False
    following, size = _character(buffer, after, kinds)
    if _character(buffer, at, kinds)[0] == APOSTROPHE:
        return following == LETTER
    if ord("0") <= buffer[at - 1] <= ord("9"):
        return following == DIGIT and (buffer[at] == ord(".") or buffer[at] == ord(","))
    if buffer[at] != ord(".") or following != LETTER or not (at - 1 == start or buffer[at - 2] == ord(".")):
        return False
    return after + size >= end or _character(buffer, after + size, kinds)[0] > MARK  # initials


@inline
def _is_minus(buffer: Array, start: int, at: int, after: int, end: int, kinds: Array) -> bool:
    """Does a dash that follows no word sign a figure, as in "-5" and "-$5", but not in "3%-5%" or "--5"?"""
    if after >= end:
        return False
    following, before = _character(buffer, after, kinds)[0], buffer[at - 1] if at > start else ord(" ")
    opens = before <= ord(" ") or before >= 0x80 or before == ord("(") or before == ord("[") or before == ord("=")
    return bool(opens and (following == DIGIT or following == UNIT))  # noqa: SIM109


@kernel
def find_words(buffer: Array, fields: Array, kinds: Array) -> tuple[Array, Array, Array, Array]:
    """Each word's start and stop, each field's first word, and which "words" are whole runs of an unspaced script.

    `fields` has a (start, stop) row per text. "Don't", "3.5", "50,000" and "U.S" are one word each. "-$5" is three.
    """
    most = len(buffer) // 2 + len(fields) + 1  # and one for each symbol, which needs no gap around it
    for at in range(len(buffer)):
        most += (buffer[at] >= 0xC2) | (buffer[at] == ord("$")) | (buffer[at] == ord("%")) | (buffer[at] == ord("-"))
    starts, stops = np.empty(most, np.int64), np.empty(most, np.int64)
    runs, firsts = np.empty(len(buffer) // 3 + 1, np.int64), np.empty(len(fields) + 1, np.int64)
    plain = np.full(256, 2, np.uint8)  # per byte: 1 in a word, 0 outside, 2 if that depends on its neighbours
    for byte in range(0x80):
        if byte != ord("'") and byte != ord(".") and byte != ord(",") and kinds[byte] <= OTHER:
            plain[byte] = kinds[byte] <= DIGIT
    opened = closed = run_count = 0
    for field in range(len(fields)):
        firsts[field] = opened
        at, end, inside = fields[field, 0], fields[field, 1], False
        while at < end:
            sort, size = plain[buffer[np.uint64(at)]], 1
            wordy = sort == 1
            if sort == 2:
                kind, size = _character(buffer, at, kinds)
                if kind == UNSPACED:
                    stops[closed] = at
                    closed += inside
                    starts[opened], runs[run_count] = at, opened
                    while at < end and _character(buffer, at, kinds)[0] == UNSPACED:
                        at += _character(buffer, at, kinds)[1]
                    stops[closed] = at
                    opened, closed, run_count, inside = opened + 1, closed + 1, run_count + 1, False
                    continue
                if kind == UNIT or (
                    kind == DASH and not inside and _is_minus(buffer, fields[field, 0], at, at + size, end, kinds)
                ):
                    stops[closed] = at
                    closed += inside
                    starts[opened], stops[closed] = at, at + size
                    at, opened, closed, inside = at + size, opened + 1, closed + 1, False
                    continue
                wordy = kind <= DIGIT
                if inside and not wordy:
                    wordy = kind == MARK or _joins(buffer, starts[opened - 1], at, at + size, end, kinds)
            # No branch on where a word ends: the CPU cannot guess it.
            starts[np.uint64(opened)] = stops[np.uint64(closed)] = at
            opened += wordy > inside
            closed += wordy < inside
            at, inside = at + size, wordy
        stops[closed] = end
        closed += inside
    firsts[len(fields)] = opened
    return starts[:opened], stops[:opened], firsts, runs[:run_count]


@inline
def _ends_sentence(before: int, after: int, length: int, spaced: bool, ordinals: bool) -> bool:
    """Does a full stop end the sentence? `before` and `after` are the flags of the words around it."""
    if not spaced:  # scraped text often loses the space: "he said.The"
        return bool(before & LOWER_CASE and not before & ABBREVIATION and after & CAPITALISED and length > 2)
    if before & ABBREVIATION or (ordinals and before & (NUMBER | STOP) == NUMBER and length <= 2):
        return bool(after & STOP and after & CAPITALISED and not after & ABBREVIATION)  # "in the U.S. The"
    return not (after & NUMBER and not after & CAPITALISED and before & CAPITALISED and length <= 3)  # "No. 5"


@kernel
def find_sentences(
    buffer: Array, fields: Array, kinds: Array, starts: Array, stops: Array, firsts: Array,
    flags: Array, whole: Array, ordinals: Array,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    """Each sentence's first word, start and stop, and each field's first sentence.

    `flags` are per word found. Per field, `whole` keeps it as one sentence, and `ordinals` reads "3." as "3rd".
    """
    most = len(starts) + 1
    words, opens, closes = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    field_sentences, count = np.empty(len(fields) + 1, np.int64), 0
    for field in range(len(fields)):
        field_sentences[field] = count
        first, last = firsts[field], firsts[field + 1]
        if first == last:
            continue
        for word in range(first, last + 1):
            # Look at the gap before this word, or after the last one.
            at = stops[word - 1] if word > first else fields[field, 0]
            end = starts[word] if word < last else fields[field, 1]
            inner = first < word < last
            if inner and (whole[field] or (end - at == 1 and buffer[at] == ord(" "))):
                continue
            gap, close, opening = at, at, -1  # were a sentence to end here: its stop, and the next one's start
            stop_kind, lines, spaced = OTHER, 0, False
            while at < end:
                kind, size = _character(buffer, at, kinds)
                if kind == LINE_BREAK:
                    lines += 1
                    opening, spaced = -1, True
                elif kind == SPACE:
                    spaced = spaced or stop_kind != OTHER
                elif opening >= 0:
                    pass
                elif word == first or lines or (word < last and (spaced or (stop_kind == WIDE_STOP and kind >= OTHER))):
                    opening = at
                else:
                    close = at + size
                    if FULL_STOP <= kind <= WIDE_STOP:
                        stop_kind = kind
                    elif buffer[at] == ord(",") or buffer[at] == ord(";"):
                        stop_kind = OTHER
                at += size
            if inner and lines < 2 and stop_kind != WIDE_STOP:
                if flags[word] & LOWER_CASE:  # it goes on, even past a line break: the text is hard-wrapped
                    continue
                if not lines:
                    if stop_kind == OTHER:
                        continue
                    length = stops[word - 1] - starts[word - 1]
                    if buffer[gap] == ord(".") and close == gap + 1:
                        if not _ends_sentence(flags[word - 1], flags[word], length, spaced, ordinals[field]):
                            continue
                    elif not spaced:
                        continue
            if word > first:
                closes[count - 1] = close
            if word < last:
                words[count], opens[count] = word, end if opening < 0 else opening
                count += 1
    field_sentences[len(fields)] = count
    return words[:count], opens[:count], closes[:count], field_sentences
