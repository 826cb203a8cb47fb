"""Listing items, giving their contents, and marking them."""

import mimetypes
import time
from typing import Any

from novinka.apps import names
from novinka.apps.body import body_of, followable
from novinka.apps.call import Call
from novinka.errors import FieldError
from novinka.model.inbox import Count, InboxItem, ItemIds, Mark, Origin, Selection, Stream

SECOND = 1_000_000
USUAL_PAGE, MOST_IDS, MOST_CONTENTS, MOST_NAMED = 20, 200_000, 1_000, 10_000
_ADDED: dict[str, Mark] = {"read": "read", "kept-unread": "unread", "starred": "star"}
_REMOVED: dict[str, Mark] = {"read": "unread", "starred": "unstar"}


def item_ids(call: Call) -> dict[str, Any]:
    page = _page(call, MOST_IDS)
    return {"itemRefs": [{"id": str(id)} for id in page.ids]} | _continuation(page)


def stream_contents(call: Call) -> dict[str, Any]:
    page = _page(call, MOST_CONTENTS)
    return _envelope(call, page.ids) | _continuation(page)


def item_contents(call: Call) -> dict[str, Any]:
    if len(ids := _named(call)) > MOST_NAMED:
        raise FieldError("i", f"ask for at most {MOST_NAMED:,} items at a time")
    return _envelope(call, ids)


def unread_count(call: Call) -> dict[str, Any]:
    counts = call.engine.unread_counts(call.account)
    streams = {names.feed_name(feed.id): [feed.id] for feed in call.feeds}
    streams |= {names.folder_name(folder): feeds for folder, feeds in call.folders.items()}
    rows = []
    for name, feeds in (streams | {names.READING_LIST: list(counts)}).items():
        unread, newest = zip(Count(0, 0), *[counts[feed] for feed in feeds if feed in counts], strict=True)
        rows.append({"id": name, "count": sum(unread), "newestItemTimestampUsec": str(max(newest))})
    return {"max": rows[-1]["count"], "unreadcounts": rows}


def edit_tag(call: Call) -> None:
    marks = {
        meanings[state]
        for field, meanings in (("a", _ADDED), ("r", _REMOVED))
        for state in map(names.state_in, call.form.all(field))
        if state in meanings
    }
    if "unread" in marks:  # of two that contradict each other, the one that loses nothing
        marks.discard("read")
    if "star" in marks:
        marks.discard("unstar")
    call.engine.mark_items(call.account, _named(call), sorted(marks))


def mark_all_as_read(call: Call) -> None:
    until = call.form.number("ts") or None
    if until and until < 10**15:
        until = _end_of(until) if until < 10**12 else until * 1000 + 999  # seconds, or else milliseconds
    call.form.required("s")
    stream, *others = call.streams("s")
    call.engine.mark_all_read(call.account, Selection(stream, until=until, others=tuple(others)))


def _named(call: Call) -> list[int]:
    return [names.item_id(name.strip()) for name in call.form.all("i") if name.strip()]


def _stream_name(call: Call) -> str:
    return call.path_stream or call.form.get("s") or names.READING_LIST


def _page(call: Call, most: int) -> ItemIds:
    form = call.form
    stream, *others = (call.stream(call.path_stream),) if call.path_stream else call.streams("s") or (Stream(),)
    since, until = form.number("ot"), form.number("nt")
    since, until = since and since * SECOND, _end_of(until) if until else None
    selection = Selection(stream, call.streams("it"), call.streams("xt"), since, until, tuple(others))
    limit, oldest_first = min(form.number("n") or USUAL_PAGE, most), form.get("r") == "o"
    return call.engine.item_ids(
        call.account, selection, limit=limit, oldest_first=oldest_first, after=form.number("c") or None
    )


def _end_of(second: int) -> int:
    return (second + 1) * SECOND - 1


def _continuation(page: ItemIds) -> dict[str, str]:
    return {"continuation": str(page.ids[-1])} if page.more else {}


def _envelope(call: Call, ids: list[int]) -> dict[str, Any]:
    found = call.engine.items(call.account, ids)
    origins = call.engine.origins(call.account, {item.feed for item in found})
    items = [_item(item, origins.get(item.feed)) for item in found]
    return {"id": _stream_name(call), "updated": int(time.time()), "items": items}


def _item(item: InboxItem, feed: Origin | None) -> dict[str, Any]:
    article, url = item.article, followable(item.article.url)
    categories = [names.READING_LIST, *[names.READ] * (not item.unread), *[names.STARRED] * item.starred]
    if feed and feed.folder:
        categories.append(names.folder_name(feed.folder))
    shown = {
        "id": names.item_name(item.id),
        "title": article.title,
        "author": str(article.metadata.get("author") or ""),
        "published": item.published,
        "updated": item.published,
        "crawlTimeMsec": str(item.arrived // 1000),
        "timestampUsec": str(item.arrived),
        "summary": {"content": body_of(item)},
        "alternate": [{"href": url, "type": "text/html"}],
        "canonical": [{"href": url}],
        "categories": categories,
        "origin": {
            "streamId": names.feed_name(item.feed),
            "title": feed.title if feed else article.source,
            "htmlUrl": feed.site if feed else "",
        },
    }
    if enclosure := followable(article.metadata.get("enclosure")):
        kind = mimetypes.guess_type(enclosure.partition("?")[0].rpartition("/")[2])[0]
        shown["enclosure"] = [{"href": enclosure, "type": kind or "application/octet-stream"}]
    return shown
