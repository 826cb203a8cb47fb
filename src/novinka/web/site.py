"""The names by which the reader may be reached, and the cookie that goes with them."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from litestar.datastructures import Cookie, Headers

from novinka.api.problems import RefusalError
from novinka.engine import Engine
from novinka.errors import FieldError
from novinka.model.account import LIFETIMES
from novinka.model.key import origin_of
from novinka.settings import Settings


class Site:
    def __init__(self, settings: Settings) -> None:
        self.url = settings.public_url.rstrip("/")
        self._names = {"localhost", settings.host.lower()}
        if self.url:
            try:
                self._names.add(_name(urlsplit(origin_of(self.url)).netloc))
            except FieldError:
                raise FieldError("public_url", "write the address in full, like https://news.example.org") from None

    def check_host(self, host: str) -> None:
        """Or another site could point its own name at this server, and pass for it in a browser."""
        name = _name(host)
        with suppress(ValueError):
            ip_address(name)
            return
        if name not in self._names:
            cause = f"Novinka is not set up to answer as {name!r:.100}; put its address in the setting public_url"
            raise RefusalError(421, "Host", cause)

    def cookie(self, headers: Headers, value: str) -> Cookie:
        """The prefix keeps other hosts of the domain, and anything sent in clear, from setting it."""
        secure = self.url.lower().startswith("https:") or headers.get("x-forwarded-proto", "").startswith("https")
        lifetime = LIFETIMES["session"]
        return Cookie(
            "__Host-novinka" if secure else "novinka",
            value=value,
            max_age=int(lifetime.total_seconds()) if lifetime and value else 0,
            secure=secure,
            httponly=True,
            samesite="lax",
        )

    def link(self, token: str, listening: str) -> str:
        """The address at which a one-time pass is spent."""
        local = listening.replace("//0.0.0.0:", "//localhost:").replace("//[::]:", "//localhost:")
        return f"{self.url or local}/welcome?token={token}"


def first_run_notice(engine: Engine, settings: Settings, listening: str) -> str | None:
    token = engine.first_run_link()
    return token and f"to read in your browser, make your account at {Site(settings).link(token, listening)}"


def _name(host: str) -> str:
    with suppress(ValueError):
        return (urlsplit(f"//{host}").hostname or "").rstrip(".")
    return ""
