"""From docs to what the caller is given.

Building ten results field by field takes several times as long as finding them. So a kernel writes them out as
MessagePack, which msgspec turns into objects in one call.
"""

from functools import cache

import msgspec
import numpy as np

from novinka.arrays import Array, inline, kernel
from novinka.corpus import Corpus
from novinka.model.search import Hit
from novinka.search.prefetch import prefetch

_decode = msgspec.msgpack.Decoder(list[Hit]).decode
_GAP = 0xC1  # the one byte that MessagePack, like UTF-8, never uses


class Hits:
    """Holds until a doc arrives."""

    def __init__(self, corpus: Corpus, story_of: Array) -> None:
        catalog, texts = corpus.catalog, corpus.texts
        columns = (
            catalog.article, catalog.ids.bounds, catalog.ids.data, texts.bounds, texts.data,
            catalog.source, catalog.sources.bounds, catalog.sources.data, catalog.published,
        )  # fmt: skip
        self._arrays = (*(column.array for column in columns), story_of)

    def of(self, docs: Array, scores: Array, reason: str) -> list[Hit]:
        return _decode(_pack(docs, scores, _template(reason), *self._arrays).data)


@cache
def _template(reason: str) -> Array:
    """One result, with a gap for each value that `_pack` writes."""
    keys = ("id", "title", "url", "source", "published", "story", "score")
    record = dict.fromkeys(keys, msgspec.Raw(bytes([_GAP]))) | {"reason": reason}
    return np.frombuffer(bytearray(msgspec.msgpack.encode(record)), np.uint8)


@inline
def _put(out: Array, at: int, tag: int, value: int, size: int) -> int:
    """A byte, and then a big-endian number."""
    out[at] = tag
    for i in range(size):
        out[at + size - i] = value >> 8 * i & 0xFF
    return at + size + 1


@kernel
def _pack(
    docs: Array, scores: Array, template: Array, article: Array, id_bounds: Array, ids: Array,
    text_bounds: Array, texts: Array, source: Array, source_bounds: Array, sources: Array,
    published: Array, story_of: Array,
) -> Array:  # fmt: skip
    spans, size = np.empty((len(docs), 4, 2), np.int64), 5
    for d, doc in enumerate(docs):
        for edge in range(2):
            spans[d, 0, edge], spans[d, 1, edge] = id_bounds[article[doc] + edge], text_bounds[3 * doc + edge]
            spans[d, 2, edge], spans[d, 3, edge] = text_bounds[3 * doc + 2 + edge], source_bounds[source[doc] + edge]
        prefetch(ids, spans[d, 0, 0])
        for field in (1, 2):
            for at in range(spans[d, field, 0], spans[d, field, 0] + 192, 64):
                prefetch(texts, at)
        prefetch(published, doc)
        prefetch(story_of, doc)
        for field in range(4):
            size += spans[d, field, 1] - spans[d, field, 0]
    out = np.empty(size + len(docs) * (len(template) + 64), np.uint8)
    at, bits = _put(out, 0, 0xDD, len(docs), 4), scores.view(np.uint32)
    for d, doc in enumerate(docs):
        field = 0
        for byte in template:
            if byte != _GAP:
                out[at] = byte
                at += 1
                continue
            if field < 4:
                start, length = spans[d, field, 0], spans[d, field, 1] - spans[d, field, 0]
                at = _put(out, at, 0xDB, length, 4)
                data = ids if field == 0 else sources if field == 3 else texts
                for i in range(np.uint64(length)):
                    out[np.uint64(at) + i] = data[np.uint64(start) + i]
                at += length
            elif field == 4:  # a 96-bit timestamp with no nanoseconds
                at = _put(out, _put(out, at, 0xC7, 0x0CFF000000, 5), 0, published[doc], 8)
            elif field == 5:  # the story's number, as text
                story, digits = np.int64(story_of[doc]), 1
                while story >= 10**digits:
                    digits += 1
                at = _put(out, at, 0xD9, digits, 1) + digits
                for i in range(digits):
                    out[at - 1 - i], story = ord("0") + story % 10, story // 10
            else:
                at = _put(out, at, 0xCA, int(bits[d]), 4)
            field += 1
    return out[:at]
