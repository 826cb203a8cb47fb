"""The kinds of fact in the log, and their bodies. This is a stored format: change it only with a migration."""

import msgspec
import xxhash

from novinka.corpus import Revision
from novinka.model import Article, Event
from novinka.model.fields import microseconds
from novinka.store import Entry, Fact

ARTICLE, EVENT, MERGE = "article", "event", "merge"

encode = msgspec.json.Encoder().encode
digest = xxhash.xxh3_64_intdigest


class _Filed(msgspec.Struct):
    """An article as given, with what the writer decided about it."""

    language: str
    story: int
    article: msgspec.Raw


_filed = msgspec.json.Decoder(_Filed).decode
_article = msgspec.json.Decoder(Article).decode
read_event = msgspec.json.Decoder(Event).decode
read_merge = msgspec.json.Decoder(tuple[int, int]).decode


def article_fact(revision: Revision, encoded: bytes, story: int) -> Fact:
    return Fact(ARTICLE, revision.article.id, None, encode(_Filed(revision.language, story, msgspec.Raw(encoded))))


def read_article(entry: Entry) -> tuple[Revision, int]:
    """The revision, and its story."""
    filed = _filed(entry.body)
    revision = Revision(_article(filed.article), filed.language, digest(filed.article), entry.logged, entry.position)
    return revision, filed.story


def event_fact(event: Event) -> Fact:
    body = encode(event)
    if event.id or event.time is None:
        key = b"i" + xxhash.xxh3_128_digest(encode((event.reader, event.id)))
    else:  # led by the time, so that the index of keys grows at its end
        key = microseconds(event.time).to_bytes(8, signed=True) + xxhash.xxh3_64_digest(body)
    return Fact(EVENT, event.reader, key, body)


def merge_fact(absorbed: int, survivor: int) -> Fact:
    return Fact(MERGE, "", None, encode((absorbed, survivor)))
