"""An account's feeds and folders."""

import asyncio
import io
from itertools import zip_longest
from typing import Any

from litestar import Response

from novinka.apps import names
from novinka.apps.call import Call
from novinka.errors import FieldError, InputError, UnknownChoiceError
from novinka.formats import BadRow
from novinka.formats.opml import read_opml, write_opml
from novinka.model.feed import Feed, without_login


def tag_list(call: Call) -> dict[str, Any]:
    return {"tags": [{"id": names.STARRED}, *[_label(folder) | {"type": "folder"} for folder in call.folders]]}


def subscription_list(call: Call) -> dict[str, Any]:
    return {
        "subscriptions": [
            {
                "id": names.feed_name(feed.id),
                "title": feed.title,
                "url": without_login(feed.url),
                "htmlUrl": feed.site,
                "iconUrl": "",
                "categories": [_label(feed.folder)] if feed.folder else [],
            }
            for feed in call.feeds
        ]
    }


def quickadd(call: Call) -> dict[str, Any]:
    url = call.form.required("quickadd")
    try:
        feed = _follow(call, url)
    except InputError as error:
        return {"numResults": 0, "query": url, "error": str(error)}
    return {"numResults": 1, "query": url, "streamId": names.feed_name(feed.id), "streamName": feed.title}


def edit(call: Call) -> None:
    form, owner = call.form, call.account.name
    action, joined = form.required("ac"), names.folder_in(form.get("a"))
    form.required("s")
    for name, title in zip_longest(form.all("s"), form.all("t")[: len(form.all("s"))], fillvalue=""):
        if action == "subscribe":
            _follow(call, name, title, joined)
        elif action == "unsubscribe":
            call.engine.remove_feed(call.feed(name).id, owner=owner)
        elif action == "edit":
            feed = call.feed(name)
            leaves = feed.folder in map(names.folder_in, form.all("r"))
            call.engine.edit_feed(feed.id, title=title or None, folder=joined or ("" if leaves else None), owner=owner)
        else:
            raise UnknownChoiceError("ac", action, ("subscribe", "edit", "unsubscribe"))


def rename_tag(call: Call) -> None:
    old, new = (_folder(field, call.form.required(field)) for field in ("s", "dest"))
    call.engine.rename_folder(old, new, owner=call.account.name)


def disable_tag(call: Call) -> None:
    call.form.required("s")
    for name in call.form.all("s"):
        call.engine.rename_folder(_folder("s", name), "", owner=call.account.name)


def import_opml(call: Call) -> None:
    """The good entries are followed, since an app has no way to show a list of bad ones."""
    rows = list(read_opml("the file", io.BytesIO(call.body)))
    wishes = [row for row in rows if not isinstance(row, BadRow)]
    if rows and not wishes:
        raise InputError(str(rows[0]))
    call.engine.subscribe(reversed(wishes), owner=call.account.name)  # a feed in two folders gets the first


def export_opml(call: Call) -> Response[bytes]:
    out = io.BytesIO()
    write_opml(call.feeds, out)
    return Response(out.getvalue(), media_type="text/xml")


def _follow(call: Call, name: str, title: str = "", folder: str = "") -> Feed:
    from novinka.feeds import FetchError, Poller

    url = name.removeprefix("feed/")
    if url.isdecimal():
        url = call.feed(url).url
    poller = Poller(call.engine, allow_hosts=call.service.settings.allow_hosts)
    try:
        return asyncio.run(poller.add(url, title=title, folder=folder, owner=call.account.name))
    except FetchError as error:
        raise FieldError("url", str(error)) from None


def _label(folder: str) -> dict[str, str]:
    return {"id": names.folder_name(folder), "label": folder}


def _folder(field: str, name: str) -> str:
    if folder := names.folder_in(name):
        return folder
    raise FieldError(field, f"{name!r:.100} is not a folder; write it as {names.folder_name('NAME')}")
