"""Feeds, OPML and HTML, from bytes."""

import io
import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from novinka import BadRowsError, InputError
from novinka.formats import BadRow
from novinka.formats.feeds import parse_feed
from novinka.formats.markup import sanitised, text_of
from novinka.formats.opml import read_opml, write_opml
from novinka.model.feed import Subscription
from novinka.model.urls import untracked

LINK = "https://gazette.example/most"
RSS = f"""<rss version="2.0"><channel><title>Noviny</title><item><title>Most je zatvorený</title><link>{LINK}</link>
    <description>Opravy potrvajú.</description>
    <pubDate>Mon, 03 Mar 2025 10:00:00 CET</pubDate></item></channel></rss>"""
FEEDS = {
    "rss": RSS,
    "rss 0.91": '<!DOCTYPE rss SYSTEM "rss-0.91.dtd">' + RSS.replace("2.0", "0.91").replace("ý", "&yacute;"),
    "after a warning": "\n<br />\n<b>Warning</b>: headers already sent\n" + RSS,
    "rdf": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Noviny</title></channel>
        <item rdf:about="{LINK}"><title>Most je zatvorený</title><link>{LINK}</link>
        <description>Opravy potrvajú.</description><dc:date>2025-03-03T09:00:00Z</dc:date></item></rdf:RDF>""",
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Noviny</title><entry><id>urn:1</id>
        <title type="html">Most je &lt;b>zatvorený&lt;/b></title><link href="{LINK}?utm_medium=feed"/>
        <summary>Opravy</summary>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Opravy potrvajú.</p></div></content>
        <updated>2025-03-03T10:00:00+01:00</updated></entry></feed>""",
    "json": json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "title": "Noviny",
            "items": [
                None,
                {
                    "id": 1,
                    "url": LINK,
                    "title": "Most je zatvorený",
                    "content_text": "Opravy potrvajú.",
                    "date_published": "2025-03-03T09:00:00Z",
                    "tags": {},
                },
            ],
        }
    ),
}
SAVED = {name: text.encode() for name, text in FEEDS.items()} | {
    "utf-16": RSS.encode("utf-16"),
    "with a mark": RSS.encode("utf-8-sig"),
    "declared": f'<?xml version="1.0" encoding="windows-1250"?>{RSS}'.encode("cp1250"),
    "wrongly declared": f'<?xml version="1.0" encoding="iso-8859-1"?>{RSS}'.encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_article(articles, name):
    [a] = articles(SAVED[name])
    assert (a.id, a.url, a.source, a.title, a.text) == (LINK, LINK, "Noviny", "Most je zatvorený", "Opravy potrvajú.")
    assert a.published == datetime(2025, 3, 3, 9, tzinfo=UTC)


def test_the_servers_charset_is_used_when_the_feed_names_none():
    [item] = parse_feed(RSS.replace("Most", "Мост").encode("koi8-r", "ignore"), charset="KOI8-R").items
    assert item.article.title == "Мост je zatvoren"


@pytest.mark.parametrize(
    ("base", "link", "image"),
    [
        ("", "https://feeds.example/blog/post/", "https://feeds.example/blog/post/pic.png"),
        ('xml:base="https://cdn.example/a/"', "https://cdn.example/blog/post/", "https://cdn.example/a/pic.png"),
        ('xml:base="a/"', "https://feeds.example/blog/post/", "https://feeds.example/main/a/pic.png"),
    ],
)
def test_links_resolve_against_xml_base_or_the_item_or_the_feed(base, link, image):
    feed = f"""<feed xmlns="http://www.w3.org/2005/Atom" {base}><entry><link href="/blog/post/"/>
        <content type="html">&lt;img src="pic.png"></content></entry></feed>"""
    [item] = parse_feed(feed.encode(), "https://feeds.example/main/atom").items
    assert (item.article.url, item.article.html) == (link, f'<img src="{image}">')


def test_entities_are_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    declared = f'<!DOCTYPE rss [\n<!ENTITY a "classified">\n<!ENTITY b SYSTEM "{secret.as_uri()}">\n]>'
    [item] = parse_feed((declared + RSS.replace("Opravy", "&a; &b;")).encode()).items
    assert "classified" not in item.article.text
    assert item.article.text.endswith("potrvajú.")


def test_a_feed_cut_short_gives_its_whole_items_only():
    cut = RSS.replace("</channel></rss>", "<item><title>Second</title><description>Half a sen")
    assert [item.article.url for item in parse_feed(cut.encode()).items] == [LINK]


def test_paragraphs_of_plain_text_are_kept():
    [item] = parse_feed(RSS.replace("Opravy ", "Raz\ndva\n\nTri &amp; ").encode()).items
    assert item.article.text == "Raz dva\n\nTri & potrvajú."


@pytest.mark.parametrize("content", ["<item></item>" * 10_001, "&" * 2_000_001], ids=["items", "markup"])
def test_a_feed_past_a_limit_is_refused(content):
    with pytest.raises(InputError, match="more than the limit"):
        parse_feed(f"<rss>{content}</rss>".encode())


def test_items_that_share_a_link_get_ids_of_their_own(articles):
    items = "".join(f"<item><title>{n}</title><link>{LINK}</link></item>" for n in (1, 2, 2))
    assert len({article.id for article in articles(f"<rss><channel>{items}</channel></rss>")}) == 2


@given(st.sampled_from(list(SAVED.values())), st.integers(0, 600), st.integers(0, 30), st.binary(max_size=4))
def test_damage_gives_items_or_a_clear_error(feed, at, length, junk):
    try:
        listing = parse_feed(feed[:at] + junk + feed[at + length :])
    except InputError:
        return
    assert len(listing.items) <= 2


def test_html_loses_scripts_and_trackers_however_it_comes_in(engine, articles):
    html = """<p onclick="x()" style="color:red">One <a href="/b?id=7&utm_source=x#top">link</a>.</p>
        <script>x()</script>
        <a href="javascript:x()">Two</a><iframe src="https://ads.example"></iframe><img src="a.png" width="10">
        <img src="https://t.example/p.gif" width="1" height="1"><img src="https://pixel.wp.com/b.gif">"""
    row = {"url": LINK, "html": html}
    engine.add_articles([row])
    [stored] = engine.export_articles()
    assert [stored] == articles(json.dumps(row))
    assert re.findall(r'(?:href|src|style|onclick)="(.*?)"', stored.html) == [
        "https://gazette.example/b?id=7#top",
        "https://gazette.example/a.png",
    ]
    assert stored.text == "One link.\n\nTwo"
    assert engine.add_articles([stored]).unchanged == 1


PIECES = """<p> </p> <a> <table> <td> </table> <object> <pre> <svg> <math> <script> </script> <style> <!-- --> < > & " x
    &lt;b&gt; <b> </b> <li> <h1> <img src=x onerror=y> <form> <noscript>"""


@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=25).map("".join))
def test_sanitising_twice_changes_nothing(html):
    clean = sanitised(html, LINK)
    assert sanitised(clean, LINK) == clean
    assert not re.search(r"<(script|style|svg|form)|<[^>]* onerror=", clean)


def test_escaped_markup_stays_text():
    assert text_of(sanitised('<p title="a>b">1 &lt;b&gt; 2<br>3</p><ul><li>4<li>5</ul>')) == "1 <b> 2\n3\n\n4\n\n5"


def test_html_nested_past_the_limit_is_refused(engine):
    with pytest.raises(BadRowsError, match="html: is nested deeper"):
        engine.add_articles([{"id": "deep", "html": "<div></b>" * 100_000}])


def test_only_tracking_parameters_go():
    assert (
        untracked("https://a.example/?q=a%20b&fbclid=1&UTM_Term=2&outmost=3") == "https://a.example/?q=a%20b&outmost=3"
    )


def test_opml_is_read_as_exported_and_written_back(engine):
    opml = """<opml><body><outline text="News & views"><outline text="Európa">
        <outline text='The "A"' xmlUrl="https://a.example/rss?x=1&copy=2"/></outline>
        <outline title="B" xmlurl="feed://b.example/rss"></outline></outline>
        <outline text="C" xmlUrl="ftp://c.example/"/><outline text="D" xmlUrl="http://d.example/"/></body></opml>"""
    a, b, bad, d = read_opml("subs", io.BytesIO(opml.encode()))
    assert a == Subscription("https://a.example/rss?x=1&copy=2", 'The "A"', "News & views/Európa")
    assert (b, d) == (
        Subscription("https://b.example/rss", "B", "News & views"),
        Subscription("http://d.example/", "D"),
    )
    assert isinstance(bad, BadRow)
    engine.subscribe([a, b, d])
    engine.edit_feed(d.url, full_text=True)
    write_opml(engine.feeds(), out := io.BytesIO())
    assert set(read_opml("again", io.BytesIO(out.getvalue()))) == {a, b, Subscription(d.url, "D", "", True)}


def test_opml_is_not_taken_for_articles(articles):
    with pytest.raises(InputError, match="novinka feeds import"):
        articles("<opml><body/></opml>")
