"""One request to the reader, as a page's function sees it."""

import asyncio
import hmac
import re
import secrets
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeAlias, TypeVar
from urllib.parse import urlencode

from litestar import Request, Response

from novinka.api.service import Service
from novinka.engine import Engine
from novinka.errors import FieldError
from novinka.model import Pick
from novinka.model.account import Account, Pass
from novinka.model.views import Marks
from novinka.web.rendering import address, render
from novinka.web.site import Site

T = TypeVar("T")
Answer: TypeAlias = Response[Any]

_HASHING = threading.Semaphore(4)  # Argon2 takes 64 MB each time
_TOKEN = re.compile(r"[0-9a-f]{32}")
_OWN_PAGE = re.compile(r"(?:\./|[a-z-]+)(?:\?[\w%&=+.~-]*)?(?:#[\w-]+)?", re.ASCII)


class Visit:
    """A page's function runs in a thread, and may call the engine as it likes."""

    def __init__(self, request: Request[Any, Any, Any], site: Site) -> None:
        self.request, self.site, self.headers = request, site, request.headers
        self.service: Service = request.app.state.service
        self.form: Mapping[str, Any] = {}
        self.session: Pass | None = None
        self.signed_in: Account | None = None
        self.began = datetime.now(UTC)  # before anything is looked up, so a correction that it misses comes later
        self._loop = asyncio.get_running_loop()
        # Before signing in, the cookie is a random value that only ties forms to this browser.
        sent = request.cookies.get(site.cookie(self.headers, "").key, "")
        self.token = sent if _TOKEN.fullmatch(sent) else secrets.token_hex(16)
        # Another site's form or image comes without the cookie, and must not replace it.
        # Over plain HTTP a browser sends no Sec-Fetch headers, and only what it accepts gives an image away.
        likely = "image" if self.headers.get("accept", "").startswith("image/") else "document"
        self._is_page = request.method == "GET" and self.headers.get("sec-fetch-dest", likely) == "document"
        self.sets_cookie = self.token != sent and self._is_page

    def identify(self) -> None:
        engine = self.service.engine
        self.session = engine.find_pass(self.token, "session")
        self.signed_in = engine.account(self.session.account) if self.session else None

    @property
    def account(self) -> Account:
        assert self.signed_in, "only a route for anyone runs without an account"
        return self.signed_in

    @property
    def reader(self) -> str:
        return self.account.reader

    @cached_property
    def engine(self) -> Engine:
        """The store as this account may see it."""
        return self.service.engine.as_account(self.account)

    @property
    def csrf(self) -> str:
        return hmac.new(self.token.encode(), b"form", "sha256").hexdigest()

    @property
    def is_on_screen(self) -> bool:
        """Not fetched ahead, nor asked for as an image: an article's image may have one of our own addresses."""
        return self._is_page and "prefetch" not in self.headers.get("sec-purpose", "") + self.headers.get("purpose", "")

    @property
    def is_deliberate(self) -> bool:
        """Whether the reader opened this page, as against another site sending them to it."""
        return self.is_on_screen and self.headers.get("sec-fetch-site", "none") in ("same-origin", "none")

    @property
    def here(self) -> str:
        """This page's address, for a form to come back to."""
        return address(self.request.scope["path"].strip("/") or "./", **dict(self.request.query_params))

    def get(self, name: str) -> str:
        """A field of the form, or else of the query; empty if it is in neither."""
        value = self.form.get(name, self.request.query_params.get(name, ""))
        if not isinstance(value, str):
            raise FieldError(name, "is not text")
        return value

    def number(self, name: str) -> int:
        if not re.fullmatch(r"[0-9]{0,9}", text := self.get(name)):
            raise FieldError(name, f"{text!r:.60} is not a whole number")
        return int(text or 0)

    def record(self, *events: Mapping[str, Any]) -> None:
        self.service.engine.record_as(self.account, events)

    def marks(self, picks: Iterable[Pick]) -> Marks:
        return self.engine.marks(self.reader, [pick.id for pick in picks])

    def in_background(self, work: Callable[[], T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self.service.slow(work), self._loop)

    def check_password(self, name: str, password: str) -> Account:
        """Throttled by the address that the request really comes from."""
        peer, forwarded = self.request.client, ",".join(self.headers.getall("x-forwarded-for", []))
        client = self.service.proxies.client(peer.host if peer else "", forwarded)
        with _HASHING:
            return self.service.engine.sign_in(name, password, address=client)

    def start_session(self, name: str) -> None:
        """Always with a new token, so that one known beforehand is worth nothing."""
        self.end_session()
        self.token = str(self.service.engine.issue_pass(name, "session").token)

    def end_session(self) -> None:
        if self.session and self.service.engine.find_pass(self.token, "session"):
            self.service.engine.revoke_pass(self.session.account, self.session.id)
        self.token, self.sets_cookie = secrets.token_hex(16), True

    def page(self, template: str, **values: Any) -> Answer:
        return Response(render(template, visit=self, account=self.signed_in, **values), media_type="text/html")

    def nothing(self) -> Answer:
        return Response(b"", status_code=204)

    def go(self, page: str, **query: object) -> Answer:
        """To one of our own pages. Any other address leads to the front page."""
        target = f"{page}?{urlencode(query)}" if query else page
        return Response(b"", status_code=303, headers={"Location": target if _OWN_PAGE.fullmatch(target) else "./"})


def download(content: bytes, name: str, media_type: str) -> Answer:
    return Response(content, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})
