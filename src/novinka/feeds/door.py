"""The one way out to the network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Mapping
from http.client import responses
from importlib.metadata import version
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from novinka.errors import InputError
from novinka.feeds.addresses import AddressRule
from novinka.feeds.hosts import Hosts
from novinka.formats.limits import MAX_FEED

AGENT = "Novinka"
_HEADERS = {
    "User-Agent": f"{AGENT}/{version('novinka')} (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8",
}
_PERMANENT, _TEMPORARY = (301, 308), (302, 303, 307)


class Limits(NamedTuple):
    seconds: float = 30  # on the network, over all hops
    redirects: int = 5
    size: int = MAX_FEED  # bytes, once unpacked
    connections: int = 200


class FetchError(InputError):
    """An address gave nothing usable."""

    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(cause)
        self.status = status


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    charset: str
    url: str  # where the body came from
    moved_to: str = ""  # where permanent redirects alone have led


class Door:
    def __init__(self, rule: AddressRule, hosts: Hosts, limits: Limits) -> None:
        self._rule, self._hosts, self._limits = rule, hosts, limits
        self._connections = asyncio.Semaphore(limits.connections)

    async def get(
        self,
        address: str,
        headers: Mapping[str, str] = {},
        before_hop: Callable[[URL], Awaitable[None]] | None = None,
    ) -> Response:
        """A success, or a 304. Raises FetchError, or PausedError."""
        url, moved_to, is_permanent = _hop(URL(), address), "", True
        time_left, now = self._limits.seconds, asyncio.get_running_loop().time
        for _ in range(self._limits.redirects + 1):
            if before_hop:
                await before_hop(url)
            host = url.host_port_subcomponent or ""
            async with self._hosts.turn(host), self._connections:
                deadline = now() + time_left
                response = await self._request(url, headers, deadline)
                time_left, status = deadline - now(), response.status
                if status == 429 or (status == 503 and "Retry-After" in response.headers):
                    raise await self._hosts.pause(host, response.headers.get("Retry-After", ""))
            if status // 100 == 2 or (status == 304 and headers):
                return response._replace(moved_to=moved_to)
            if status not in _PERMANENT + _TEMPORARY or "Location" not in response.headers:
                raise FetchError(f"the server answered {status} {responses.get(status, '')}".strip(), status)
            url = _hop(url, response.headers["Location"])
            if is_permanent := is_permanent and status in _PERMANENT:
                moved_to = str(url)
        raise FetchError(f"was redirected more than the limit of {self._limits.redirects} times")

    async def _request(self, url: URL, headers: Mapping[str, str], deadline: float) -> Response:
        refused: list[str] = []

        # The rule sees the very address that is connected to, so a name cannot resolve one way and connect another.
        def guarded_socket(target: Any) -> socket.socket:
            family, kind, protocol, _, (address, *_) = target
            if not self._rule.allows(url.host or "", address):
                refused.append(address)
                raise PermissionError(address)
            return socket.socket(family, kind, protocol)

        # A session for each hop: no connection, cookie or login passes from one to the next.
        connector = aiohttp.TCPConnector(socket_factory=guarded_socket, force_close=True)
        session = aiohttp.ClientSession(
            connector=connector, headers=_HEADERS, timeout=aiohttp.ClientTimeout(), max_field_size=65_536
        )
        try:
            async with (
                session,
                asyncio.timeout_at(deadline),
                session.get(url, headers=headers, allow_redirects=False) as answer,
            ):
                body = await self._read(answer) if answer.status // 100 == 2 else b""
                return Response(answer.status, answer.headers, body, answer.charset or "", str(url))
        except FetchError:
            raise
        except TimeoutError:
            raise FetchError(f"gave no whole answer within {self._limits.seconds:g} seconds") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if refused:
                where = url.host if url.host == refused[0] else f"{url.host} ({refused[0]})"
                raise FetchError(
                    f"{where} is a private address; to fetch from it, list it in NOVINKA_ALLOW_HOSTS "
                    "(hosts or CIDR ranges, separated by commas)"
                ) from None
            raise FetchError(_cause(error, url)) from None

    async def _read(self, answer: aiohttp.ClientResponse) -> bytes:
        body = bytearray()
        async for chunk in answer.content.iter_chunked(1 << 16):
            body += chunk
            if max(len(body), answer.content_length or 0) > self._limits.size:
                raise FetchError(f"is over the limit of {self._limits.size:,} bytes")
        return bytes(body)


def _hop(origin: URL, location: str) -> URL:
    try:
        url = origin.join(URL(location)).with_fragment(None)
        if url.scheme in ("http", "https") and url.host:
            is_upgrade = (origin.scheme, origin.port, url.scheme, url.port) == ("http", 80, "https", 443)
            if origin.user and url.host == origin.host and (is_upgrade or url.origin() == origin.origin()):
                return url.with_user(origin.user).with_password(origin.password)
            return url
    except ValueError:
        pass
    raise FetchError(f"leads to {location!r:.100}, which is not an http or https address")


def _cause(error: Exception, url: URL) -> str:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return f"the name {url.host} was not found"
        case aiohttp.ClientConnectorCertificateError():
            return f"the certificate of {url.host} is not trusted ({error.certificate_error})"
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            return f"{url.host_port_subcomponent} refused the connection"
        case aiohttp.ClientConnectorError():
            return f"cannot connect to {url.host_port_subcomponent} ({error.strerror or error.os_error})"
        case aiohttp.ClientResponseError():
            return "the answer is not valid HTTP"
        case aiohttp.ClientPayloadError():
            return "the answer was cut short, or wrongly packed"
        case aiohttp.ClientConnectionError():
            return "the server closed the connection"
    return f"cannot be fetched ({type(error).__name__})"
