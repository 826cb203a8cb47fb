"""A saved feed, as a file of articles."""

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.feeds import parse_feed
from novinka.formats.identity import distinct, ids_for, shared_links
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.streams import Stream
from novinka.model import fields


def feed_rows(stream: Stream) -> Rows:
    try:
        listing = parse_feed(stream.whole(limits.MAX_FEED))
    except InputError as error:
        raise InputError(f"{stream.name}: {error}") from None
    yield from (BadRow(stream.name, problem) for problem in listing.problems)
    items, taken = distinct(listing.items), set[str]()
    shared = shared_links(items, listing.site)
    for number, (marks, item) in enumerate(items.items(), 1):
        item.article.id = next(id for id in ids_for(item, marks, marks.link in shared) if id not in taken)
        taken.add(item.article.id)
        yield Row(f"{stream.name}, item {number}", fields.to_row(item.article))
