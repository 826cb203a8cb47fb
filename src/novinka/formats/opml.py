"""Lists of feeds, as readers exchange them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.rows import BadRow
from novinka.formats.streams import Stream
from novinka.formats.web_text import TagReader, decoded, mended, root_of
from novinka.model.feed import Feed, Subscription

_NAMESPACE = "urn:novinka"
_MAX_FOLDER_DEPTH = 20


def is_opml(head: bytes) -> bool:
    text = head.decode(json.detect_encoding(head), "ignore").lstrip()
    return text.startswith("<") and root_of(text)[0] == "opml"


def read_opml(name: str, file: BinaryIO) -> Iterator[Subscription | BadRow]:
    """Folders within folders are joined, as in "News/Europe"."""
    try:
        stream = Stream.unpacked(name, file)
        text = decoded(stream.whole(limits.MAX_FEED))
        if stream.damage or root_of(text)[0] != "opml":
            raise InputError(stream.damage or "is not OPML; to follow one feed, use `novinka feeds add URL`")
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None
    outlines = _Outlines()
    outlines.feed(mended(text))
    for subscription in outlines.found:
        try:
            yield subscription.checked()
        except InputError as error:
            yield BadRow(f"{name}, {subscription.title or 'a feed'!r:.100}", str(error))
    if not re.search(r"</opml\s*>", text, re.IGNORECASE):
        yield BadRow(name, "has no closing </opml>, so the file may be cut short")


def write_opml(feeds: Iterable[Feed], out: BinaryIO) -> None:
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<opml version="2.0" xmlns:novinka="{_NAMESPACE}">',
        "  <head><title>Novinka feeds</title></head>",
        "  <body>",
    ]
    for folder, members in groupby(sorted(feeds, key=attrgetter("folder")), attrgetter("folder")):
        outlines = [f"    {_outline(feed)}" for feed in members]
        if folder:
            label = quoteattr(folder)
            outlines = [f"    <outline text={label} title={label}>", *[f"  {o}" for o in outlines], "    </outline>"]
        lines += outlines
    out.write("\n".join([*lines, "  </body>", "</opml>", ""]).encode())


def _outline(feed: Feed) -> str:
    attributes = {"type": "rss", "text": feed.title, "title": feed.title, "xmlUrl": feed.url, "htmlUrl": feed.site}
    attributes["novinka:fullText"] = "true" if feed.full_text else ""
    return f"<outline {' '.join(f'{name}={quoteattr(value)}' for name, value in attributes.items() if value)}/>"


class _Outlines(TagReader):
    """Exports are often not well-formed XML, which an HTML parser does not mind."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Subscription] = []
        self._folders: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag != "outline":
            return
        given = {name: " ".join((value or "").split()) for name, value in attrs}
        title = given.get("text") or given.get("title", "")
        url = given.get("xmlurl") or (given.get("url") if given.get("type", "").lower() in ("rss", "atom") else "")
        if url:
            folder = "/".join(filter(None, self._folders[:_MAX_FOLDER_DEPTH]))
            folder = folder or given.get("category", "").partition(",")[0].strip("/ ")
            full_text = given.get("novinka:fulltext") == "true" or None
            self.found.append(Subscription(url, "" if title == url else title, folder, full_text))
        self._folders.append("" if url else title)

    def handle_endtag(self, tag: str) -> None:
        if tag == "outline":
            del self._folders[-1:]
