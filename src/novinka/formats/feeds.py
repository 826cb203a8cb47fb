"""RSS, RDF, Atom and JSON Feed."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from html import unescape
from typing import Any, NamedTuple

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.deadline import within
from novinka.formats.links import resolved, site_of, web_link
from novinka.formats.markup import html_of, sanitised, text_of
from novinka.formats.times import parse_time
from novinka.formats.web_text import decoded, mended, root_of
from novinka.model import Article, fields
from novinka.model.article import MAX_TEXT, MAX_TITLE, MAX_URL
from novinka.model.feed import Item, Listing, without_login

LISTED_BY = "listed_by"  # in metadata: the feed's own title, by which it knows a saved copy of its items
_ROOTS = ("rss", "feed", "rdf")
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_ITEM = re.compile(r"<(?:\w{1,32}:)?(?:item|entry)[\s/>]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_MAX_LABEL = 200
_EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)  # before this, it is some program's way to write "no date"


class NotAFeedError(InputError):
    pass


class _Entry(NamedTuple):
    """An entry as either format gives it."""

    guid: str
    link: str
    title: str
    html: str
    base: str  # its xml:base
    published: datetime | None
    category: str
    author: str
    enclosure: str


def is_feed(head: bytes) -> bool:
    text = head.decode(json.detect_encoding(head), "ignore").lstrip()
    if text.startswith("{"):
        return bool(_JSON_FEED.search(text))
    return text.startswith("<") and root_of(text)[0] in _ROOTS


def parse_feed(body: bytes, url: str = "", charset: str = "") -> Listing:
    """`url` is where the bytes came from. Nothing is fetched or opened."""
    text, url = decoded(body, charset).lstrip(), without_login(url)
    head, entries = _json_feed(text) if text.startswith("{") else _xml_feed(text)
    url = url or web_link("", head["self"]) or web_link("", head["site"])
    site = web_link(url, head["site"])[:MAX_URL]
    listing = Listing(_label(head["title"]) or _label(site_of(site or url)), site, [])
    for number, entry in enumerate(entries, 1):
        _check_count(number)
        try:
            item = _item(entry, url, listing.title)
        except InputError as error:
            listing.problems.append(f"item {number}: {error}")
        else:
            if item.article.title or item.article.html or item.article.url:
                listing.items.append(item)
    return listing


def _check_count(items: int) -> None:
    if items > limits.MAX_ITEMS:
        raise InputError(f"lists more than the limit of {limits.MAX_ITEMS:,} items")


def _item(entry: _Entry, feed_url: str, source: str) -> Item:
    link = web_link(feed_url, _line(entry.link))
    base = resolved(feed_url, entry.base) if entry.base else link or feed_url
    html = sanitised(_UNPRINTABLE.sub("", entry.html), base)
    extra = {"author": _label(entry.author), "enclosure": web_link(base, _line(entry.enclosure))[:MAX_URL]}
    # A feed's own `language` is left out: too many say "en" whatever they are written in.
    article = Article(
        title=_line(entry.title)[:MAX_TITLE],
        text=fields.prose("text", text_of(html), MAX_TEXT),
        html=html,
        url=fields.prose("url", link, MAX_URL),
        source=source,
        published=entry.published,
        category=_label(entry.category),
        metadata={name: value for name, value in (extra | {LISTED_BY: source}).items() if value},
    )
    return Item(_line(entry.guid), article)


def _xml_feed(text: str) -> tuple[dict[str, str], Iterator[_Entry]]:
    import feedparser

    if (root := root_of(text)[0]) not in _ROOTS:
        raise NotAFeedError("is a web page, not a feed" if root == "html" else "is not an RSS, Atom or JSON feed")
    if text.count("<") + text.count("&") > limits.MAX_MARKUP:
        raise InputError(f"holds more than the limit of {limits.MAX_MARKUP:,} tags and entities")
    _check_count(sum(1 for _ in _ITEM.finditer(text)))
    file = io.BytesIO(mended(text).encode())  # given bytes or text, it would open the file or URL that they name
    seconds = limits.FEED_SECONDS + limits.FEED_SECONDS_PER_MB * len(text) / 1e6
    try:
        parsed = within(seconds, lambda: feedparser.parse(file, sanitize_html=False, resolve_relative_uris=False))
    except TimeoutError:
        raise InputError(f"takes longer to read than the limit of {seconds:.0f} s for its size") from None
    except Exception as error:  # its lenient parser fails in many ways
        raise InputError(f"is too damaged to read ({error!r:.100})") from None
    if parsed.bozo and not re.search(rf"</(?:\w+:)?{root}\s*>", text, re.IGNORECASE):
        del parsed.entries[-1:]  # cut short: half an item would revise the whole one
        if not parsed.entries:
            raise InputError("is cut short")
    feed = parsed.feed
    head = {"title": _xml_title(feed), "site": _text(feed, "link"), "self": _related(feed, "self")}
    return head, map(_xml_entry, parsed.entries)


def _xml_entry(entry: Any) -> _Entry:
    summary = entry.get("summary_detail") or {"value": _text(entry, "summary"), "type": "text/html"}
    bodies = [body for body in (*entry.get("content", ()), summary) if re.search("text|html", _text(body, "type"))]
    body = max(bodies, key=lambda body: len(_text(body, "value")), default={})
    content, guid = _text(body, "value"), _text(entry, "id")
    if "html" not in _text(body, "type"):
        content = html_of(content)
    elif "<" not in content:  # RSS cannot say that it is plain text
        content = re.sub(r"\n[ \t\r]*\n", "<p>", content)
    # It takes any GUID for the link, and that would pass for a relative one.
    link = _related(entry, "alternate") or (guid if guid.startswith(("http://", "https://")) else "")
    return _Entry(
        guid=guid,
        link=entry.get("feedburner_origlink") or link,
        title=_xml_title(entry),
        html=content,
        base=body.get("base") or "",
        published=_xml_time(entry, "published") or _xml_time(entry, "created") or _xml_time(entry, "updated"),
        category=next((tag.get("label") or tag.get("term") or "" for tag in entry.get("tags", ())), ""),
        author=_text(entry, "author"),
        enclosure=_related(entry, "enclosure"),
    )


def _related(element: Any, relation: str) -> str:
    links = [link for link in element.get("links", ()) if link.get("rel") == relation and link.get("href")]
    return str(min(links, key=lambda link: "html" not in _text(link, "type"))["href"]) if links else ""


def _xml_title(element: Any) -> str:
    title = _text(element, "title")[: 10 * MAX_TITLE]
    if "html" in element.get("title_detail", {}).get("type", ""):
        with suppress(InputError):
            return text_of(sanitised(title))
    return _unescaped(title)


def _xml_time(entry: Any, name: str) -> datetime | None:
    # Ours knows more zones, and feedparser more languages.
    time = _time(dict.get(entry, name))
    if time is None and (parts := dict.get(entry, f"{name}_parsed")):
        time = _time("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*parts))
    return time


def _json_feed(text: str) -> tuple[dict[str, str], Iterator[_Entry]]:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise NotAFeedError(f"is not valid JSON ({error!s:.100})") from None
    if not isinstance(feed.get("items"), list) or "jsonfeed.org" not in _text(feed, "version"):
        raise NotAFeedError("is JSON, but not a JSON Feed")
    head = {"title": _unescaped(_text(feed, "title")), "site": _text(feed, "home_page_url")}
    return head | {"self": _text(feed, "feed_url")}, map(_json_entry, feed["items"])


def _json_entry(item: object) -> _Entry:
    return _Entry(
        guid=_text(item, "id"),
        link=_text(item, "url") or _text(item, "external_url"),
        title=_unescaped(_text(item, "title")),
        html=_text(item, "content_html") or html_of(_text(item, "content_text") or _text(item, "summary")),
        base="",
        published=_time(_text(item, "date_published")) or _time(_text(item, "date_modified")),
        category=_text(item, "tags", 0),
        author=_text(item, "authors", 0, "name") or _text(item, "author", "name"),
        enclosure=_text(item, "attachments", 0, "url"),
    )


def _text(value: Any, *path: str | int) -> str:
    """The text or number at this path; nothing if the JSON has another shape."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int):
            value = value[step] if isinstance(value, list) and value else value
        else:
            return ""
    return str(value) if isinstance(value, str | int | float) else ""


def _time(text: str | None) -> datetime | None:
    with suppress(InputError, OverflowError, ValueError):
        if text and (time := parse_time(text.strip(), None, UTC).astimezone(UTC)) >= _EARLIEST:
            return time
    return None


def _unescaped(title: str) -> str:
    """Many feeds escape their titles once too often."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), title)


def _line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def _label(text: str) -> str:
    return _line(text)[:_MAX_LABEL].strip()
