"""A request, as a route sees it."""

import math
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from litestar import Request

from novinka.api import limits, visitors
from novinka.api.problems import BadBatchError, RefusalError
from novinka.api.service import Service
from novinka.engine import Engine
from novinka.errors import FieldError, InputError
from novinka.model import fields
from novinka.model.key import Credential

T = TypeVar("T")

_CHECKED_ON_THE_LOOP = 200  # rows


class Call(Request[Any, Any, Any]):
    """The guard has let it in before a route sees it, and has filled in these attributes."""

    credential: Credential
    engine: Engine  # narrowed by the key, and by the request's filters
    at: datetime | None = None
    visitor: str | None = None  # the reader that a publishable key's token stands for

    @property
    def service(self) -> Service:
        service: Service = self.scope["litestar_app"].state.service
        return service

    @property
    def is_public(self) -> bool:
        return self.credential.key.kind == "publishable"

    @property
    def limits(self) -> limits.Limits:
        return limits.PUBLISHABLE if self.is_public else limits.SECRET

    def reader(self, named: str | None) -> str | None:
        """Whom to answer for: any reader that a secret key names, but only a publishable key's own visitor."""
        if not self.is_public:
            return visitors.no_account("reader", named) if named else None
        if named and named != self.visitor:
            raise RefusalError(403, "reader", "a publishable key speaks for its own visitor only; leave this out")
        return self.visitor

    def required_reader(self, named: str | None) -> str:
        if reader := self.reader(named):
            return reader
        if self.is_public:
            raise FieldError(visitors.HEADER, "this header is missing; POST /v1/visitors gives a token for it")
        raise FieldError("reader", "is missing")

    def spend(self, requests: int) -> None:
        """Count this many requests against the caller's rate."""
        service = self.service
        if self.is_public:
            forwarded = ",".join(self.headers.getall("x-forwarded-for", []))
            rate, caller = (
                service.visitor_rate,
                service.proxies.client(self.client.host if self.client else "", forwarded),
            )
        else:
            rate, caller = service.secret_rate, self.credential.key.id
        if wait := math.ceil(rate.wait(caller, requests, time.monotonic())):
            cause = f"over the limit of {rate.per_minute:,} requests a minute; try again in {wait} s"
            raise RefusalError(429, "rate", cause, {"Retry-After": str(wait)})

    async def parsed(self, shape: type[T]) -> T:
        """The body, as JSON of this shape whatever its Content-Type says: curl's default is a form."""
        body, most = await self.body(), limits.MAX_MARKS
        if len(body) > most and sum(map(body.count, b",[{")) > most:
            raise RefusalError(413, "body", f"is over the limit of {most:,} commas and opening brackets; send several")
        try:
            return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=shape)
        except msgspec.ValidationError as error:
            cause, _, place = str(error).partition(" - at `$")
            raise FieldError(place.strip(".`") or "body", cause) from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise FieldError("body", f"is not JSON in UTF-8 ({error})") from None
        except RecursionError:
            raise FieldError("body", f"is nested deeper than the limit of {fields.MAX_NESTING}") from None

    async def rows(self, check: Callable[[object], T]) -> list[T]:
        """The body, as an array whose every row passes the check. So a bad row stores nothing."""
        rows = await self.parsed(list[msgspec.Raw])  # counted before they are built
        if len(rows) > self.limits.rows:
            raise RefusalError(
                413, "body", f"{len(rows):,} rows is over the limit of {self.limits.rows:,}; send several"
            )
        if len(rows) <= _CHECKED_ON_THE_LOOP and sum(map(len, rows)) <= limits.PUBLISHABLE.body:
            return _checked(rows, check)
        return await self.service.slow(_checked, rows, check)

    async def body(self) -> bytes:
        """It can be read once. Litestar's own has one limit for all keys."""
        most, chunks, size = self.limits.body, [], 0
        while max(size, self.content_length or 0) <= most:
            message = await self.receive()
            if message["type"] != "http.request":
                raise FieldError("body", "ended early")
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            if size <= most and not message.get("more_body"):
                return b"".join(chunks)
        raise RefusalError(413, "body", f"is over the limit of {most:,} bytes; send it in several requests")


def _checked(rows: list[msgspec.Raw], check: Callable[[object], T]) -> list[T]:
    good, problems = [], list[tuple[int, InputError]]()
    for number, row in enumerate(rows, 1):
        try:
            good.append(check(msgspec.json.decode(row)))
        except InputError as error:
            problems.append((number, error))
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            problems.append((number, InputError(f"is not usable JSON ({error})")))
    if problems:
        raise BadBatchError(problems)
    return good
