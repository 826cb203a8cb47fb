"""The kinds of fact in the log, and their bodies. This is a stored format: change it only with a migration."""

import io
from collections.abc import Mapping
from zipfile import BadZipFile

import msgspec
import numpy as np
import xxhash

from novinka.arrays import Array
from novinka.corpus import Revision
from novinka.model import Article, Event, Rule
from novinka.model.fields import microseconds
from novinka.readers import reader_digest
from novinka.store import Entry, Fact

ARTICLE, EVENT, ERASURE = "article", "event", "erasure"
MERGE, RULE, MODEL, CARRIED, REPEATED = "merge", "rule", "model", "carried", "repeated"
REMOVAL, PRUNED = "removal", "pruned"  # a step of retention, and the end of a run
DELETIONS = (ERASURE, REMOVAL)  # these say that earlier facts are gone

encode = msgspec.json.Encoder().encode
digest = xxhash.xxh3_64_intdigest


class DamagedError(Exception):
    """A body that is not of its fact's kind."""


class _Filed(msgspec.Struct, omit_defaults=True):
    """An article as given, with what the writer decided about it."""

    language: str
    story: int
    article: msgspec.Raw
    removed: int | None = None  # for a stub, the digest of the article that it was


_filed = msgspec.json.Decoder(_Filed).decode
_article = msgspec.json.Decoder(Article).decode
read_event = msgspec.json.Decoder(Event).decode
read_merge = msgspec.json.Decoder(tuple[int, int]).decode


def article_fact(revision: Revision, encoded: bytes, story: int) -> Fact:
    return Fact(ARTICLE, revision.article.id, None, encode(_Filed(revision.language, story, msgspec.Raw(encoded))))


def read_article(entry: Entry) -> tuple[Revision, int]:
    """The revision, and its story."""
    filed = _filed(entry.body)
    article, code = _article(filed.article), digest(filed.article) if filed.removed is None else filed.removed
    return Revision(article, filed.language, code, entry.logged, entry.position, filed.removed is not None), filed.story


def article_in(body: bytes) -> Article | None:
    """None if it has been removed."""
    filed = _filed(body)
    return _article(filed.article) if filed.removed is None else None


def stub_of(body: bytes) -> bytes:
    """What is left of a removed article: its identity, its place among the docs and stories, and its subject."""
    filed = _filed(body)
    if filed.removed is not None:
        return body
    whole = _article(filed.article)
    stub = Article(id=whole.id, source=whole.source, published=whole.published, category=whole.category)
    return encode(_Filed(filed.language, filed.story, msgspec.Raw(encode(stub)), digest(filed.article)))


def event_fact(event: Event) -> Fact:
    body = encode(event)
    # A key is led by what tends to rise, so that the index of keys grows at its end.
    if event.id or event.time is None:
        key = b"i" + event.id.encode()[:24] + xxhash.xxh3_128_digest(encode((event.reader, event.id)))
    else:
        key = microseconds(event.time).to_bytes(8, signed=True) + xxhash.xxh3_64_digest(body)
    return Fact(EVENT, event.reader, key, body)


def merge_fact(absorbed: int, survivor: int) -> Fact:
    return Fact(MERGE, "", None, encode((absorbed, survivor)))


def rule_fact(id: str, rule: Rule | None) -> Fact:
    return Fact(RULE, id, None, encode((id, rule)))


def erasure_fact(reader: str) -> Fact:
    """The tombstone does not name the reader."""
    return Fact(ERASURE, "", None, encode(reader_digest(reader)))


def model_fact(name: str, arrays: Mapping[str, Array]) -> Fact:
    """Its name on one line, then a NumPy .npz archive."""
    body = io.BytesIO()
    np.savez(body, allow_pickle=False, **arrays)
    return Fact(MODEL, name, None, name.encode() + b"\n" + body.getvalue())


def read_model(body: bytes) -> tuple[str, dict[str, Array]]:
    name, _, archive = body.partition(b"\n")
    try:
        return name.decode(), dict(np.load(io.BytesIO(archive), allow_pickle=False))
    except (BadZipFile, EOFError, ValueError) as error:
        raise DamagedError("a model cannot be read") from error
