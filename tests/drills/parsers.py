"""Every parser and scanner of ours, as a function of bytes, with inputs to start from.

Each may refuse its input with an InputError. Anything else that it raises is a fault.
"""

import gzip
import io
import json
import zlib
from base64 import urlsafe_b64encode
from datetime import UTC
from functools import cache
from pathlib import Path

import numpy as np
from drills.harness import NOW, SAMPLE

from novinka import Engine, metrics
from novinka.arrays import packed
from novinka.formats import BadRow, mind, read_articles, read_events, write_lines
from novinka.formats.feeds import parse_feed
from novinka.formats.markup import sanitised, text_of
from novinka.formats.opml import read_opml
from novinka.formats.queries import read_queries
from novinka.formats.times import parse_time
from novinka.model import Article
from novinka.model.page import checked_layout
from novinka.ranking.page.cursor import Cursor
from novinka.search import syntax
from novinka.search.models import MODELS
from novinka.text import Lexicon
from novinka.web.body import body

PARSERS = {}  # name -> (function, seeds)

# A compiled kernel gives the fuzzer no coverage to steer by, so each byte above 127 stands for a piece that matters.
PIECES = [
    *"’“”«»…。！？।€£−–é中文かなไทยßİﬁ½²𠀀😀\u00ad\u200d\u0301\u200b\u2028\x85\ufeff",
    "U.S.",
    "Dr. ",
    "3.5",
    "-$5",
    "\n\n",
]
PROSE = b'Dr. Lee said "it\'s -5%, not 50,000." The U.S. agreed.\n\nNo. 5 \x80\x8f\x90\x91\x86 went\non!'
QUERIES = ['harbour AND (bridge OR "city council") -ferry', "title:(a b) source:x after:2026-03 NOT +c", "bridge"]
HTML = '<p dir=rtl>One <a href="/x?utm_source=y">two</a>.<img src="i.png" width=1><table><td>3 &amp; <svg><p>4</table>'


def parser(*seeds):
    def register(function):
        PARSERS[function.__name__] = function, [seed if isinstance(seed, bytes) else seed.encode() for seed in seeds]
        return function

    return register


def _text(data):
    return data.decode(errors="ignore")


def _prose(data):
    return "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data)


def _file(data, name="input"):
    (path := Path(name)).write_bytes(data)
    return path


def _read_twice(read, data):
    """Whatever is read can be written, and reads back whole."""
    records, written = [row for row in read(io.BytesIO(data)) if not isinstance(row, BadRow)], io.BytesIO()
    write_lines(records, written)
    again = list(read(io.BytesIO(written.getvalue())))
    assert len(again) == len(records)
    assert not any(isinstance(row, BadRow) for row in again)


@cache
def _engine():
    engine = Engine.open(":memory:")
    engine.add_articles(SAMPLE[:40])
    return engine


@parser(PROSE, b"l'\x8b 3. Mai\0\x8c\x8d")
def text_scanner(data):
    buffer, bounds = packed(texts := _prose(data).split("\0"))
    fields, languages = np.stack([bounds[:-1], bounds[1:]], 1), [("en", "de", "fr")[len(t) % 3] for t in texts]
    found = Lexicon().analyse(buffer, fields, languages, np.arange(len(texts)) % 3 == 2)
    edges = np.stack([found.sentence_starts, found.sentence_stops], 1).ravel()
    assert (np.diff([0, *edges, bounds[-1]]) >= 0).all(), "sentences overlap"
    assert (buffer[edges] & 0xC0 != 0x80).all(), "a character is split"


@parser(*QUERIES)
def query_syntax(data):
    syntax.read(_text(data), True)


@parser(*[chr(model) + query for model in range(len(MODELS)) for query in QUERIES])
def search(data):
    model = list(MODELS)[sum(data[:1]) % len(MODELS)]
    _engine().search(_prose(data[1:]), model=model, snippets=True, explain=True, at=NOW)


@parser(PROSE + b"\0" + PROSE[20:] + b"\0The bridge is shut. " + PROSE)
def articles_to_verdicts(data):
    rows = [
        {"id": str(n), "title": text[:20], "text": text, "published": NOW, "language": "en"}
        for n, text in enumerate(_prose(data).split("\0")[:4])
    ]
    with Engine.open(":memory:") as engine:
        engine.add_articles(rows)
        engine.record([{"reader": "ana", "article": "0", "time": NOW}])
        for call in (engine.novelty, engine.read_next, engine.catch_up):
            call(rows[-1]["id"], reader="ana", at=NOW)


@parser(
    'id,title,text,date,time\n1,"A, b","one\n""two""",01/02/2025,9:30\n2,c,d,31/01/2025,10:00\n',
    "Export\n\nheadline\tbody\thtml\tpubDate\nA\tb\t<p>c\t1741000000\n".encode("utf-16"),
    '{"id": 1, "text": "a", "source": {"name": "x"}, "k": [1, NaN]}\n{"url": "https://a.example", "expires": 1e9}\n',
    '{"data": {"items": [{"title": "a", "published": "3 Mar 2025"}]}}',
    gzip.compress(b'[{"id": "a"}, {"id": "b"}]', mtime=0),
)
def article_files(data):
    _read_twice(read_articles, data)


@parser(
    "user;item;ts;dwell;shown;scrolled\na;1.0;2025-03-01 10:00;1,5;\"['a' 'b']\";yes\nb;2;;;a|b;0\n",
    '{"reader": "a", "type": "Catch-Up", "quotes": [{"text": "t", "article": "1"}]}\n{"reader": 2, "shown": "[1]"}\n',
)
def event_files(data):
    _read_twice(read_events, data)


@parser("1\tU1\t11/15/2019 8:55:22 AM\tN1 N2\tN3-1 N4-0\n", "N1\tnews\tworld\tTitle\tText\thttps://a.example\n")
def mind_files(data):
    list(mind.read_news(_file(data)))
    list(mind.read_behaviors(_file(data)))


@parser("Fri, 14 Mar 2025 10:30:00 EST", "14.3.25 3:30 pm GMT+2", "20250314153000", "1741000000.5", "2025/3/14T1:02")
def dates(data):
    assert parse_time(_text(data), (None, "dmy", "mdy")[len(data) % 3], UTC).tzinfo is UTC


@parser(
    "<rss><channel><title>N&yacute;</title><link>https://a.example</link><item><guid>1</guid><link>/a</link><title>A"
    "</title><description><![CDATA[<p>b]]></description><pubDate>3 Mar 2025 10:00 CET</pubDate></item></channel></rss>",
    '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="//b.example/"><entry><id>1</id><link href="a"/><category term='
    '"c"/><title type="html">&#65;</title><content>b</content><updated>2025-03-03T10:00:00Z</updated></entry></feed>',
    '{"version": "https://jsonfeed.org/version/1", "home_page_url": "http://[::1]/", "items": [{"id": 1, "url": "a", '
    '"content_html": "<p>b", "tags": ["c"], "authors": [{"name": "d"}], "date_published": "2025-03-03"}]}',
    '<feed xmlns=""><entry><title type="html">a</t><cnt>b</content></entry></feed>',
)
def feeds(data):
    parse_feed(data, "https://a.example/feed")
    list(read_articles(io.BytesIO(data)))


@parser(
    '<opml><body><outline text="A &amp; b"><outline xmlUrl="https://a.example/f"/></outline><![CDATA[]]></opml>',
    f'<opml><![x]><outline text="<![CDATA[&#{"1" * 5000};]]>"></opml>',
)
def opml(data):
    list(read_opml("feeds.opml", io.BytesIO(data)))


@parser(HTML)
def html(data):
    clean = sanitised(_text(data), "https://a.example/b")
    text = text_of(clean)
    assert "<script" not in body(Article(html=clean, text=text), text.split(".")[::2], images=False).split('"')[0]


@parser("1\ta b\n2\tc", "qid,query\n1,a", '{"_id": 1, "text": "a"}', "<top><num> Number: 1 <title> a </top>", "1: a")
def query_files(data):
    read_queries(_file(data))


@parser("P@10", "RBP(p=0.8)", "AP(rel=2)@100", "INST(T=3,depth=5,min_rel=-1,max_rel=2)", "RScore(alpha=5)", "nDCG")
def metric_names(data):
    metrics.means(_rankings(), [_text(data)])


@cache
def _rankings():
    return metrics.read_rankings({"q": {"a": 2, "b": 0, "c": 1}}, {"q": {"a": 1, "b": 2, "d": 3}})


@parser(
    "1 0 a 2\n1 0 b 0\n2 0 a 1\n\x001 Q0 a 1 1.5 t\n1 Q0 b 2 1.5 t\n",
    "# c\nq\td\ts\n1\ta\t1\n\x001 Q0  a 1 -1e3\r\n",
    "q\td\x0bs\n",
)
def trec_files(data):
    judgments, _, run = data.partition(b"\0")
    metrics.evaluate(_file(judgments, "judgments"), _file(run), ["AP", "nDCG@3", "RBP(p=0.5)"])


@parser(b"\x93\x01\x91\x02\x92\x03\x04")
def cursors(data):
    Cursor.decode(urlsafe_b64encode(zlib.crc32(data).to_bytes(4) + data).decode().rstrip("=")).encode()


@parser('[{"kind": "top", "title": "Top"}, {"kind": "custom", "categories": ["a"], "weight": 2}]')
def layouts(data):
    try:
        given = json.loads(data)
    except (ValueError, RecursionError):
        return
    checked_layout(given)
