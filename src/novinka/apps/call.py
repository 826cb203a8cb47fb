"""One signed-in request: its account, and its parameters read as the engine's terms."""

import re
from contextlib import suppress
from functools import cached_property
from urllib.parse import parse_qs

from novinka.api.service import Service
from novinka.apps import names
from novinka.errors import FieldError, NotFoundError
from novinka.model.account import Account
from novinka.model.feed import Feed
from novinka.model.inbox import Stream

MAX_FIELDS, MAX_STREAMS = 50_000, 500


class Form:
    """The query and the body together. Any field may repeat."""

    def __init__(self, *encoded: bytes) -> None:
        try:
            text = b"&".join(encoded).decode(errors="replace")
            self._fields = parse_qs(text, keep_blank_values=True, max_num_fields=MAX_FIELDS)
        except ValueError:
            raise FieldError("request", f"has more than {MAX_FIELDS:,} fields; send them in batches") from None

    def all(self, name: str) -> list[str]:
        return self._fields.get(name, [])

    def get(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def required(self, name: str) -> str:
        if not self.get(name):
            raise FieldError(name, "is missing")
        return self.get(name)

    def number(self, name: str) -> int | None:
        """A fraction is dropped, and the size is capped, so that no number that an app sends is an error."""
        if not (text := self.get(name).strip()):
            return None
        if not (found := re.fullmatch(r"(-?[0-9]{1,40})(?:\.[0-9]*)?", text)):
            raise FieldError(name, f"{text!r:.60} is not a number")
        return min(max(int(found[1]), 0), 2**62)


class Call:
    """It is answered in a thread, so it may use the engine freely."""

    def __init__(self, service: Service, account: Account, form: Form, body: bytes, path_stream: str) -> None:
        self.service, self.engine, self.account = service, service.engine, account
        self.form, self.body, self.path_stream = form, body, path_stream

    @cached_property
    def feeds(self) -> list[Feed]:
        return self.engine.feeds(owner=self.account.name)

    @cached_property
    def folders(self) -> dict[str, list[int]]:
        return self.engine.folders(owner=self.account.name)

    def feed(self, name: str) -> Feed:
        return self.engine.feed(name.removeprefix("feed/"), owner=self.account.name)

    def streams(self, field: str) -> tuple[Stream, ...]:
        if len(named := dict.fromkeys(filter(None, self.form.all(field)))) > MAX_STREAMS:
            raise FieldError(field, f"name at most {MAX_STREAMS:,} streams at a time")
        return tuple(dict.fromkeys(map(self.stream, named)))

    def stream(self, name: str) -> Stream:
        """One that does not exist is empty: an app may not have heard yet that it has gone."""
        if folder := names.folder_in(name):  # some apps write a space as + even in a path
            return Stream(tuple(self.folders.get(folder) or self.folders.get(folder.replace("+", " "), ())))
        match names.state_in(name):
            case "reading-list":
                return Stream()
            case "read":
                return Stream(state="read")
            case "unread" | "kept-unread":
                return Stream(state="unread")
            case "starred":
                return Stream(state="starred")
        if found := re.fullmatch(r"feed/([0-9]{1,9})", name):  # another account's feed has no items for this one
            return Stream((int(found[1]),))
        with suppress(NotFoundError):
            return Stream((self.feed(name).id,))
        return Stream(())
