"""An article's text for the page, with some sentences marked and no image loaded unasked."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from html import escape, unescape
from itertools import accumulate

from markupsafe import Markup

from novinka.formats.markup import html_of
from novinka.model import Article

# For sanitised HTML, where every attribute has double quotes.
_TAG = re.compile(r'(</?\w+(?: [\w-]+="[^"]*")*>)')
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')
_MOST_MISSES = 50  # each one scans the rest of the text


def body(article: Article, marked: Iterable[str], *, images: bool) -> Markup:
    """`marked` are sentences of its text, in order. One may run across tags, so spaces are ignored in finding it."""
    parts = _TAG.split(article.html or html_of(article.text))
    texts = [unescape(part) for part in parts[::2]]
    squeezed = [_squeezed(text) for text in texts]
    edges = _edges("".join(squeezed), marked)
    starts = accumulate(map(len, squeezed), initial=0)
    parts[::2] = [_with_marks(text, start, edges) for text, start in zip(texts, starts, strict=False)]
    parts[1::2] = [_image(tag, images) if tag.startswith("<img") else tag for tag in parts[1::2]]
    return Markup("".join(parts))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _edges(whole: str, sentences: Iterable[str]) -> list[int]:
    """Where each mark starts and stops."""
    edges, misses = [0], 0
    for sentence in map(_squeezed, sentences):
        start = whole.find(sentence, edges[-1])
        if start < 0 and (misses := misses + 1) > _MOST_MISSES:
            break
        if start == edges[-1] and len(edges) > 1:
            edges[-1] += len(sentence)
        elif start >= 0:
            edges += start, start + len(sentence)
    return edges[1:]


def _with_marks(text: str, start: int, edges: list[int]) -> str:
    """`start` is where the text begins among the characters that are not spaces."""
    places = [found.start() for found in re.finditer(r"\S", text)] if edges else []
    pieces, done = list[str](), 0
    for i in range(bisect_right(edges, start) // 2 * 2, len(edges), 2):
        first, stop = max(edges[i] - start, 0), min(edges[i + 1] - start, len(places))
        if first >= stop:
            break
        first, stop = places[first], places[stop - 1] + 1
        pieces += escape(text[done:first]), '<mark class="new">', escape(text[first:stop]), "</mark>"
        done = stop
    return "".join(pieces) + escape(text[done:])


def _image(tag: str, loaded: bool) -> str:
    if loaded:
        return tag.replace("<img", '<img loading="lazy"', 1)
    described = unescape(dict(_ATTRIBUTE.findall(tag)).get("alt", "")).strip()
    return f'<span class="unloaded">Image not loaded{": " if described else ""}{escape(described)}</span>'
