"""A private feed as Atom."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from novinka.apps.body import body_of, followable
from novinka.model.fields import from_microseconds
from novinka.model.inbox import InboxItem, PrivateFeed

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def atom_of(feed: PrivateFeed, items: list[InboxItem]) -> bytes:
    """It does not hold its own address, which is the secret."""
    root, id = Element("feed", xmlns="http://www.w3.org/2005/Atom"), f"urn:novinka:{feed.id}"
    updated = from_microseconds(max(item.arrived for item in items)) if items else feed.created
    _add(root, id=id, title=f"{feed.title} · Novinka", updated=updated.isoformat())
    for item in items:
        article, entry = item.article, SubElement(root, "entry")
        published, arrived = from_microseconds(item.published * 1_000_000), from_microseconds(item.arrived)
        _add(entry, id=f"{id}:{item.id}", title=article.title)
        _add(entry, published=published.isoformat(), updated=arrived.isoformat())
        _add(SubElement(entry, "author"), name=article.source or "Novinka")
        for relation, url in (("alternate", article.url), ("enclosure", article.metadata.get("enclosure"))):
            if href := followable(url):
                SubElement(entry, "link", rel=relation, href=href)
        SubElement(entry, "content", type="html").text = body_of(item)
    return ('<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_IN_XML.sub("", tostring(root, "unicode"))).encode()


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = text
